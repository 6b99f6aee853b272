import { SkillMemorySummaryDocument } from "@living-skills/frontend-contract";
import { Link } from "react-router";

import { useData } from "../data/reading";
import { counted, number } from "../format";
import { to } from "../links";
import { Card, Loaded, State, Time } from "../parts";
import { Sentence } from "./figures";
import { useSkillPlace } from "./place";

const ITEMS_SHOWN = 3;

export function MemorySummary() {
  const { id, asOf, tab, keepingTime } = useSkillPlace();
  const query = useData(SkillMemorySummaryDocument, { id, asOf });
  return (
    <Card memory title="Memory" actions={<Link to={tab("memory")}>Explore</Link>}>
      <small>Learned from runs. No part of the skill’s files.</small>
      <Loaded query={query}>
        {({ skill }) => {
          if (!skill) return null;
          const live = [...skill.confirmed.nodes, ...skill.proposed.nodes];
          const reused = live
            .filter((item) => item.lastUsedAt)
            .sort((a, b) => String(b.lastUsedAt).localeCompare(String(a.lastUsedAt)));
          const shown = (reused.length ? reused : live).slice(0, ITEMS_SHOWN);
          return (
            <>
              <div className="memory-counts">
                {(["confirmed", "proposed", "invalidated"] as const).map((state) => (
                  <Link key={state} to={tab("memory", { state: state.toUpperCase() })}>
                    <strong>{number(skill[state].totalCount)}</strong> <small>{state}</small>
                  </Link>
                ))}
              </div>
              {shown.length > 0 && (
                <>
                  <h3 className="eyebrow">{reused.length ? "Recently reused" : "Not reused yet"}</h3>
                  <ul className="skill-list">
                    {shown.map((item) => (
                      <li key={item.id}>
                        <Link className="clamp plain" to={keepingTime(to.knowledge(item.id))}>
                          <Sentence text={item.content} />
                        </Link>
                        <span className="row">
                          <State value={item.state} />
                          {item.lastUsedAt && (
                            <small>
                              used {counted(item.usageCount, "time")} · <Time value={item.lastUsedAt} />
                            </small>
                          )}
                        </span>
                      </li>
                    ))}
                  </ul>
                </>
              )}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}
