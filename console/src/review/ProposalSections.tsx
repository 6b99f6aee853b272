import { Link } from "react-router";

import { useSession } from "../data/session";
import { counted, percent, words } from "../format";
import { to } from "../links";
import { Badge, Card, Facts, Stat, State, Table, Time } from "../parts";
import { Quoting, Runs } from "./pieces";
import type { Proposal } from "./proposal";

interface Props {
  proposal: Proposal;
}

export function Rationale({ proposal }: Props) {
  const { problem, expectedEffect, approvals } = proposal;
  return (
    <Card>
      {proposal.erased && <p className="muted">An admin has erased this proposal's text.</p>}
      <div className="columns">
        {Object.entries({ Problem: problem, "Expected effect": expectedEffect }).map(
          ([title, text]) =>
            text && (
              <div key={title}>
                <h3 className="eyebrow">{title}</h3>
                <p className="review-prose">
                  <Quoting text={text} />
                </p>
              </div>
            ),
        )}
      </div>
      <Facts
        items={{
          Affects: proposal.capabilities.join(", "),
          "Must pass": proposal.requiredEvaluations.join(", "),
          "Approved by":
            approvals.length > 0 &&
            approvals.map(({ actor, at }) => (
              <p key={actor.name}>
                {actor.name}, <Time value={at} />
              </p>
            )),
        }}
      />
    </Card>
  );
}

const ASSOCIATIONS = { STRONG: "strong link", LIKELY: "likely link", UNCLEAR: "unclear link", NONE: "no link" };

export function Evidence({ proposal: { kind, patterns, executions, knowledge, improvement } }: Props) {
  const isLimited = !!useSession().viewer.projects;
  // Its evidence is journal turns, which are shown with its change.
  if (kind === "INSTRUCTIONS") return null;
  if (improvement && !(patterns.length || executions.nodes.length || knowledge.nodes.length)) return null;
  return (
    <Card title="Evidence">
      {patterns.length > 0 && (
        <>
          <h3 className="eyebrow">{counted(patterns.length, "failure pattern")}</h3>
          <ul className="review-lines">
            {patterns.map(({ key, summary, association, explanation }) => (
              <li key={key}>
                <Badge tone={association === "STRONG" ? "bad" : "plain"}>{ASSOCIATIONS[association]}</Badge>
                <div className="grow">
                  <p>
                    <Quoting text={summary} />
                  </p>
                  <small>{explanation}</small>
                </div>
              </li>
            ))}
          </ul>
        </>
      )}
      {executions.nodes.length ? (
        <>
          <h3 className="eyebrow">{counted(executions.totalCount ?? executions.nodes.length, "run")}</h3>
          <Runs {...executions} />
        </>
      ) : (
        <p className="muted">It cites no runs{isLimited && " that you can see"}.</p>
      )}
      {knowledge.nodes.length > 0 && (
        <Card memory title={`Draws on ${counted(knowledge.totalCount ?? knowledge.nodes.length, "item")} of knowledge`}>
          <ul className="review-lines">
            {knowledge.nodes.map(({ id, content, state }) => (
              <li key={id}>
                <State value={state} />
                <Link className="grow" to={to.knowledge(id)}>
                  {content || "An erased item"}
                </Link>
              </li>
            ))}
          </ul>
        </Card>
      )}
    </Card>
  );
}

const SEVERITIES = { ERROR: "bad", WARNING: "warn", ADVICE: "plain" } as const;

export function Findings({ proposal: { findings } }: Props) {
  if (!findings.length) return null;
  return (
    <Card title="What validation found">
      <ul className="review-lines">
        {findings.map(({ file, line, message, remedy, severity }, index) => (
          <li key={index}>
            <Badge tone={SEVERITIES[severity]}>{words(severity)}</Badge>
            <div className="grow">
              <p>
                {file !== "." && <code>{line ? `${file}:${line}` : file}</code>} {message}
              </p>
              <small>{remedy}</small>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}

const SUCCESS_TRENDS = { ROSE: "good", FELL: "bad", NO_CLEAR_CHANGE: "plain", TOO_EARLY: "plain" } as const;
const PATTERN_TRENDS = { ...SUCCESS_TRENDS, ROSE: "bad", FELL: "good" } as const;

export function MeasuredEffect({ proposal: { measuredEffect } }: Props) {
  if (!measuredEffect) return null;
  const {
    comparison: { baseVersion, version, before, after, trend, summary },
    patterns,
  } = measuredEffect;
  return (
    <Card title="Measured effect" actions={<Badge tone={SUCCESS_TRENDS[trend]}>{words(trend)}</Badge>}>
      <p>
        <Quoting text={summary} />
      </p>
      <div className="stats">
        <Stat label={`Success on ${baseVersion}`} value={percent(before.successRate)}>
          {counted(before.executions, "run")}
        </Stat>
        <Stat label={`Success on ${version}`} value={percent(after.successRate)}>
          {counted(after.executions, "run")}
        </Stat>
      </div>
      {patterns.length > 0 && (
        <Table columns={["Runs with the pattern", "Before", "After", "Trend"]}>
          {patterns.map((shift) => (
            <tr key={shift.pattern.key}>
              <td>
                <Quoting text={shift.pattern.summary} />
              </td>
              <td>{percent(shift.before.value)}</td>
              <td>{percent(shift.after.value)}</td>
              <td>
                <Badge tone={PATTERN_TRENDS[shift.trend]}>{words(shift.trend)}</Badge>
              </td>
            </tr>
          ))}
        </Table>
      )}
    </Card>
  );
}
