import { SkillEvolutionDocument, SkillMetricsDocument } from "@living-skills/frontend-contract";
import { Link } from "react-router";

import { useParam } from "../data/address";
import { useData } from "../data/reading";
import { counted, number } from "../format";
import { Card, Empty, Loaded, Notice } from "../parts";
import { Choice, Fall } from "./figures";
import MetricChart from "./MetricChart";
import { isMetric, METRICS, support } from "./metrics";
import { Patterns } from "./Patterns";
import { useSkillPlace } from "./place";
import { ProposalEffects } from "./ProposalEffects";
import { VersionComparison } from "./VersionComparison";

export default function Evolution() {
  const { id, asOf, tab } = useSkillPlace();
  const [version, setVersion] = useParam("version");
  const [capability, setCapability] = useParam("capability");
  const query = useData(SkillEvolutionDocument, { id, asOf });
  return (
    <Loaded query={query}>
      {({ skill }) => {
        if (!skill) return null;
        const versions = skill.versions.nodes.map((one) => one.version);
        return (
          <>
            {skill.degradations.nodes.map((fall) => (
              <Notice
                key={fall.id}
                tone={fall.endedAt || fall.version !== skill.current.version ? "plain" : "bad"}
                action={<Link to={tab("executions", { version: fall.version, result: "FAILED" })}>Failed runs</Link>}
              >
                <Fall fall={fall} />
              </Notice>
            ))}
            <Card
              title="Metrics"
              actions={
                <>
                  <Choice label="Version" any="All versions" options={versions} value={version} onChange={setVersion} />
                  <Choice
                    label="Capability"
                    any="All capabilities"
                    options={skill.current.capabilities}
                    value={capability}
                    onChange={setCapability}
                  />
                </>
              }
            >
              <Measures version={version} capability={capability} />
            </Card>
            {versions.length > 1 && <VersionComparison versions={versions} capability={capability} />}
            <Patterns version={version} />
            <ProposalEffects />
          </>
        );
      }}
    </Loaded>
  );
}

function Measures(narrowed: { version?: string; capability?: string }) {
  const { id, asOf, tab } = useSkillPlace();
  const [chosen, setMetric] = useParam("metric");
  const [by, setBy] = useParam("by");
  const metric = isMetric(chosen) ? chosen : "SUCCESS_RATE";
  const query = useData(SkillMetricsDocument, { id, asOf, ...narrowed }, { keepPrevious: true });
  return (
    <Loaded query={query}>
      {({ skill }) =>
        skill?.metrics.estimates.some((estimate) => estimate.sampleSize) ? (
          <>
            <small>
              <Link to={tab("executions", narrowed)}>{counted(skill.metrics.executions, "run")}</Link>
              {skill.metrics.withoutVerdict > 0 && `, ${number(skill.metrics.withoutVerdict)} of them with no verdict`}.
              Each figure has its 95% interval and sample size. Choose one to chart it.
            </small>
            <div className="metric-grid">
              {skill.metrics.estimates.map((estimate) => {
                const measure = METRICS[estimate.metric];
                return (
                  <button
                    key={estimate.metric}
                    aria-pressed={estimate.metric === metric}
                    onClick={() => setMetric(estimate.metric)}
                  >
                    <span>{measure.label}</span>
                    <strong>{measure.show(estimate.value)}</strong>
                    <small>{support(measure, estimate)}</small>
                  </button>
                );
              })}
            </div>
            <div className="row spread">
              <h3>{METRICS[metric].label} over time</h3>
              <div className="row">
                <button aria-pressed={by !== "hour"} onClick={() => setBy(null)}>
                  By day
                </button>
                <button aria-pressed={by === "hour"} onClick={() => setBy("hour")}>
                  By hour
                </button>
              </div>
            </div>
            <MetricChart metric={metric} resolution={by === "hour" ? "HOUR" : "DAY"} {...narrowed} />
          </>
        ) : (
          <Empty title="Nothing to measure yet">
            {narrowed.version || narrowed.capability
              ? "No finished run fits this choice."
              : "Metrics appear once a connected agent has finished a run of this skill."}
          </Empty>
        )
      }
    </Loaded>
  );
}
