import { SkillVersionComparisonDocument, type SkillEstimateFragment } from "@living-skills/frontend-contract";

import { useParam } from "../data/address";
import { useData } from "../data/reading";
import { Card, Loaded, Table } from "../parts";
import { Choice, TrendBadge } from "./figures";
import { isRate, METRICS, signed, support, type Measure } from "./metrics";
import { useSkillPlace } from "./place";

export function VersionComparison({ versions, capability }: { versions: string[]; capability?: string }) {
  const { id, asOf } = useSkillPlace();
  const [base, setBase] = useParam("from");
  const [version, setVersion] = useParam("to");
  const query = useData(
    SkillVersionComparisonDocument,
    { id, asOf, base, version, capability },
    { keepPrevious: true },
  );
  const comparison = query.data?.skill?.comparison;
  return (
    <Card
      title={capability ? `Compare versions in ${capability}` : "Compare versions"}
      actions={
        <>
          <Choice label="Compare from" any="The one before" options={versions} value={base} onChange={setBase} />
          to
          <Choice label="Compare to" options={versions} value={version ?? comparison?.version} onChange={setVersion} />
        </>
      }
    >
      <Loaded query={query}>
        {() => {
          if (!comparison)
            return <p className="muted">No version came before this one. Choose one to compare it with.</p>;
          const shifts = comparison.shifts.filter(({ before, after }) => before.sampleSize || after.sampleSize);
          return (
            <>
              <p>{comparison.summary}</p>
              {shifts.length > 0 && (
                <div className="version-shifts">
                  <Table columns={["Metric", comparison.baseVersion, comparison.version, "Difference", "Trend"]}>
                    {shifts.map(({ metric, before, after, difference, trend }) => {
                      const measure = METRICS[metric];
                      return (
                        <tr key={metric}>
                          <td>{measure.label}</td>
                          {[before, after].map((side, index) => (
                            <td key={index}>
                              <strong>{measure.show(side.value)}</strong> <small>{support(measure, side)}</small>
                            </td>
                          ))}
                          <td>
                            <Difference measure={measure} estimate={difference} />
                          </td>
                          <td>
                            <TrendBadge trend={trend} better={measure.better} />
                          </td>
                        </tr>
                      );
                    })}
                  </Table>
                </div>
              )}
              <small>Intervals are 95%. The versions may have met different tasks, so this is no experiment.</small>
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

function Difference({
  measure,
  estimate: { value, low, high },
}: {
  measure: Measure;
  estimate: SkillEstimateFragment;
}) {
  if (value == null) return "–";
  return (
    <>
      <strong>
        {signed(measure, value)}
        {isRate(measure) && " points"}
      </strong>{" "}
      {low != null && high != null && (
        <small>
          {signed(measure, low)} to {signed(measure, high)}
        </small>
      )}
    </>
  );
}
