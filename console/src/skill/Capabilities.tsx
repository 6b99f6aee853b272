import { SkillCapabilitiesDocument, SkillMetricsDocument, type Metric } from "@living-skills/frontend-contract";
import { useState } from "react";
import { Link } from "react-router";

import { useData } from "../data/reading";
import { number } from "../format";
import { Card, Empty, Loaded, Stat } from "../parts";
import { Gaps, Inferred } from "./figures";
import { METRICS, support } from "./metrics";
import { useSkillPlace } from "./place";
import { termsOf } from "./terms";

const SHOWN: Metric[] = ["SUCCESS_RATE", "TOOL_ERROR_RATE", "MEAN_DURATION_MS", "MEAN_COST_USD"];
const PAGE = 10;

export default function Capabilities() {
  const { id, asOf, tab } = useSkillPlace();
  const query = useData(SkillCapabilitiesDocument, { id, asOf });
  const [limit, setLimit] = useState(PAGE);
  return (
    <Loaded query={query}>
      {({ skill }) => {
        if (!skill) return null;
        const { capabilities, inferred } = termsOf(skill.current);
        return (
          <>
            {!capabilities.length && (
              <Empty title="No capabilities are declared">Name them in skill.yaml to measure each by itself.</Empty>
            )}
            {capabilities.slice(0, limit).map(({ id: capability, name, description }) => (
              <Card
                key={capability}
                title={
                  <>
                    {name || capability} {inferred.includes("capabilities") && <Inferred />}
                  </>
                }
                actions={
                  <>
                    <Link className="button" to={tab("executions", { capability })}>
                      Runs
                    </Link>
                    <Link className="button" to={tab("memory", { capability })}>
                      Memory
                    </Link>
                    <Link className="button" to={tab("evolution", { capability })}>
                      All metrics
                    </Link>
                  </>
                }
              >
                {description && <p className="muted">{description}</p>}
                <Figures capability={capability} />
              </Card>
            ))}
            {capabilities.length > limit && (
              <button className="more" onClick={() => setLimit(limit + PAGE)}>
                Show more
              </button>
            )}
            <Card title="Recurring operations with no capability">
              {skill.uncoveredOperations.length ? (
                <>
                  <p className="muted">
                    Three or more runs of this version did each of these. Name one in <code>skill.yaml</code> to measure
                    it by itself.
                  </p>
                  <Gaps noun="Operation" gaps={skill.uncoveredOperations} />
                </>
              ) : (
                <p className="muted">None. What three or more runs do outside every capability is listed here.</p>
              )}
            </Card>
          </>
        );
      }}
    </Loaded>
  );
}

function Figures({ capability }: { capability: string }) {
  const { id, asOf } = useSkillPlace();
  const query = useData(SkillMetricsDocument, { id, asOf, capability });
  return (
    <Loaded query={query}>
      {({ skill }) =>
        skill?.metrics.executions ? (
          <div className="stats">
            <Stat label="Executions" value={number(skill.metrics.executions)}>
              of all versions
            </Stat>
            {skill.metrics.estimates
              .filter(({ metric }) => SHOWN.includes(metric))
              .map((estimate) => {
                const measure = METRICS[estimate.metric];
                return (
                  <Stat key={estimate.metric} label={measure.label} value={measure.show(estimate.value)}>
                    {support(measure, estimate)}
                  </Stat>
                );
              })}
          </div>
        ) : (
          <small>No run has named this capability yet.</small>
        )
      }
    </Loaded>
  );
}
