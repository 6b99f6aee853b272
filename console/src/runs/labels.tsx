import type { ReuseEffect, RunLineFragment } from "@living-skills/frontend-contract";
import type { ReactNode } from "react";

import { counted, short } from "../format";
import { to } from "../links";
import { Badge, State, Time } from "../parts";
import { TimedLink } from "./filtering";
import "./runs.css";

export const titleOf = (run: RunLineFragment) => run.task || `${run.erased ? "Erased run" : "Run"} ${short(run.id)}`;

export const tokensOf = ({ usage }: RunLineFragment) =>
  usage.inputTokens == null && usage.outputTokens == null ? null : (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0);

export const troubleOf = (run: RunLineFragment) =>
  [
    run.toolErrorCount && counted(run.toolErrorCount, "error"),
    run.retryCount && counted(run.retryCount, "retry", "retries"),
  ]
    .filter(Boolean)
    .join(", ");

export function Verdict({ run }: { run: RunLineFragment }) {
  return <State value={run.verdict ?? "RUNNING"} />;
}

/** What a run did with an item of knowledge. */
export function Outcome({ used, effect }: { used: boolean | null; effect: ReuseEffect | null }) {
  if (effect) return <State value={effect} />;
  return <Badge>{used == null ? "no answer" : used ? "used" : "ignored"}</Badge>;
}

/** A run that is mentioned on another page. */
export function RunMention({ run, children }: { run: RunLineFragment; children?: ReactNode }) {
  return (
    <div className="run-mention">
      <div className="grow">
        <TimedLink className="clamp" to={to.run(run.id)}>
          {titleOf(run)}
        </TimedLink>
        <small>
          {run.skillId} {run.version} · {run.agent} · <Time value={run.startedAt} />
        </small>
        {children}
      </div>
      <Verdict run={run} />
    </div>
  );
}
