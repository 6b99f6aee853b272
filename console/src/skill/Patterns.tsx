import { SkillFailurePatternRunsDocument, SkillFailurePatternsDocument } from "@living-skills/frontend-contract";
import { Fragment, useState } from "react";
import { Link } from "react-router";

import { useData } from "../data/reading";
import { counted, percent, short } from "../format";
import { to } from "../links";
import { Badge, Card, Loaded, State, Time } from "../parts";
import { RateBar, Sentence } from "./figures";
import { useSkillPlace } from "./place";

const PAGE = 5;
const ASSOCIATIONS = {
  STRONG: <Badge tone="bad">strong association</Badge>,
  LIKELY: <Badge tone="warn">likely association</Badge>,
  UNCLEAR: <Badge>unclear</Badge>,
  NONE: <Badge>no association</Badge>,
};

export function Patterns({ version }: { version?: string }) {
  const { id, asOf, tab } = useSkillPlace();
  const query = useData(SkillFailurePatternsDocument, { id, asOf, version });
  const [limit, setLimit] = useState(PAGE);
  const [opened, setOpened] = useState<string>();
  const patterns = query.data?.skill?.failurePatterns ?? [];
  return (
    <Card
      title={version ? `Failure patterns in ${version}` : "Failure patterns"}
      actions={<Link to={tab("executions", { version, result: "FAILED" })}>Failed runs</Link>}
    >
      <Loaded query={query}>
        {() =>
          patterns.length ? (
            <ul className="skill-list">
              {patterns.slice(0, limit).map((pattern) => (
                <li key={pattern.key}>
                  <div className="pattern">
                    <div>
                      <p>
                        <strong>
                          <Sentence text={pattern.summary} />
                        </strong>{" "}
                        {ASSOCIATIONS[pattern.association]}
                      </p>
                      <p className="muted">
                        {pattern.explanation} {pattern.partial && "The counts may leave out early runs."}
                      </p>
                    </div>
                    <div className="pattern-rates">
                      {Object.entries({ "Fail with it": pattern.failureRate, Without: pattern.failureRateWithout }).map(
                        ([label, rate]) => (
                          <Fragment key={label}>
                            <small>{label}</small>
                            <RateBar rate={rate} bad />
                            <small>{percent(rate.value)}</small>
                          </Fragment>
                        ),
                      )}
                    </div>
                  </div>
                  <details
                    name="pattern"
                    onToggle={({ currentTarget }) => currentTarget.open && setOpened(pattern.key)}
                  >
                    <summary>{counted(pattern.executionCount, "run")}</summary>
                    {opened === pattern.key && <Runs pattern={pattern} among={limit} version={version} />}
                  </details>
                </li>
              ))}
            </ul>
          ) : (
            <p className="muted">None so far. What failed runs have in common is listed here.</p>
          )
        }
      </Loaded>
      {patterns.length > limit && (
        <button className="more" onClick={() => setLimit(limit + PAGE)}>
          Show more
        </button>
      )}
    </Card>
  );
}

interface RunsProps {
  pattern: { key: string; executionCount: number };
  /** A pattern cannot be asked for by its key, so it is found among the first so many. */
  among: number;
  version?: string;
}

function Runs({ pattern, among, version }: RunsProps) {
  const { id, asOf, keepingTime } = useSkillPlace();
  const query = useData(SkillFailurePatternRunsDocument, { id, asOf, version, patterns: among });
  return (
    <Loaded query={query}>
      {({ skill }) => {
        const runs = skill?.failurePatterns.find(({ key }) => key === pattern.key)?.executions.nodes ?? [];
        return (
          <div className="pattern-runs">
            {runs.map((run) => (
              <div key={run.id} className="row">
                <State value={run.verdict ?? "RUNNING"} />
                <Link className="grow clamp" to={keepingTime(to.run(run.id))}>
                  {run.task || `Run ${short(run.id)}`}
                </Link>
                <small>
                  <Time value={run.startedAt} />
                </small>
              </div>
            ))}
            {runs.length < pattern.executionCount && <small>These are the latest {runs.length}.</small>}
          </div>
        );
      }}
    </Loaded>
  );
}
