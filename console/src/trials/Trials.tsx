import {
  TrialsOfSkillDocument,
  TrialStopDocument,
  TrialWithholdHintsDocument,
  type TrialSideFiguresFragment,
  type TrialsOfSkillQuery,
} from "@living-skills/frontend-contract";
import { useState } from "react";
import { Link } from "react-router";

import { useAction } from "../data/acting";
import { useAsOf, usePathPart } from "../data/address";
import { useMayDecide } from "../data/deciding";
import { usePages } from "../data/reading";
import { counted, dollars, number, percent, points, words } from "../format";
import { to } from "../links";
import { Badge, Card, Empty, Loaded, More, Notice, ReasonDialog, Stat, Table, Time } from "../parts";
import { TimedLink } from "../runs/filtering";
import { IntervalChart } from "./IntervalChart";
import { StartDialog, toneOfTrial } from "./parts";

type Trial = TrialsOfSkillQuery["trials"]["nodes"][number];

export default function Trials() {
  const skillId = usePathPart("skillId");
  const asOf = useAsOf();
  const mayDecide = useMayDecide(skillId) && !asOf;
  const pages = usePages(TrialsOfSkillDocument, { skillId, asOf }, (result) => result.trials);
  return (
    <Loaded query={pages}>
      {(all) => (
        <>
          {all.map((trial) => (
            <TrialCard key={trial.id} trial={trial} mayDecide={mayDecide} />
          ))}
          {!all.length && (
            <Empty title="No trials yet">
              <p>
                A trial gives a proposal to a share of real runs, and stops by itself if it does harm. Start one from a{" "}
                <Link to="/review">proposal</Link>.
              </p>
            </Empty>
          )}
          <More pages={pages} />
          {mayDecide && !all.some(({ isLive }) => isLive) && <WithholdHints skillId={skillId} />}
        </>
      )}
    </Loaded>
  );
}

function TrialCard({ trial, mayDecide }: { trial: Trial; mayDecide: boolean }) {
  const { id, state, proposal } = trial;
  const stop = useAction(TrialStopDocument, "Stopped. New runs get the current version.");
  const [isStopping, setStopping] = useState(false);
  const isChange = trial.kind === "CHANGE";
  return (
    <Card
      title={
        <>
          {isChange ? `${trial.candidateVersion} against ${trial.baseVersion}` : "Do the hints help?"}{" "}
          {(isChange || !["BETTER", "HARMFUL"].includes(state)) && (
            <Badge tone={toneOfTrial(trial)}>{words(state)}</Badge>
          )}
        </>
      }
      actions={
        <>
          {proposal && (
            <Link className={state === "BETTER" ? "button primary" : "button"} to={to.proposal(proposal.id)}>
              {state === "BETTER" && mayDecide ? "Review and apply" : "Open the proposal"}
            </Link>
          )}
          {trial.isLive && mayDecide && <button onClick={() => setStopping(true)}>Stop</button>}
        </>
      }
    >
      <Notice tone={toneOfTrial(trial)}>
        <strong>{trial.summary}</strong> {trial.reason ?? trial.advice}
      </Notice>
      {trial.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      <Figures trial={trial} />
      <small>
        Started by {trial.startedBy.name}, <Time value={trial.startedAt} />
      </small>
      {isStopping && (
        <ReasonDialog
          title="Stop this trial"
          verb="Stop"
          onSubmit={(reason) => stop.run({ id, reason })}
          onClose={() => setStopping(false)}
        />
      )}
    </Card>
  );
}

function Figures({ trial }: { trial: Trial }) {
  const { skillId, base, candidate, difference, runsNeeded } = trial;
  if (!base || !candidate) return <p>Its figures add up all projects, so only a token that has them all sees them.</p>;
  const names = trial.kind === "CHANGE" ? ["Without the change", "With the change"] : ["With hints", "Without hints"];
  const now = difference ? [{ runs: base.runs + candidate.runs, difference }] : [];
  return (
    <>
      <div className="stats">
        {[base, candidate].map((side, index) => (
          <Stat key={index} label={names[index] ?? ""} value={percent(side.successRate)}>
            {number(side.succeeded)} of {counted(side.judged, "run")} succeeded
          </Stat>
        ))}
        <Stat label="Difference, in points" value={points(difference?.value)}>
          {difference && `between ${points(difference.low)} and ${points(difference.high)}`}
        </Stat>
        {!!runsNeeded && (
          <Stat label="Runs still needed" value={`about ${number(runsNeeded)}`}>
            if the difference stays as it is
          </Stat>
        )}
      </div>
      {trial.history.length > 1 && <IntervalChart looks={[...trial.history, ...now]} />}
      <Table columns={["Side", "Share", "Sessions", "Runs", "Verdicts", "Cost a run", "Tool errors"]}>
        <Row skillId={skillId} name={names[0]} share={1 - trial.share} side={base} />
        <Row skillId={skillId} name={names[1]} share={trial.share} side={candidate} />
      </Table>
    </>
  );
}

function Row(props: { skillId: string; name?: string; share: number; side: TrialSideFiguresFragment }) {
  const { skillId, name, share, side } = props;
  const verdicts = [
    number(side.judged),
    side.modelJudged && `${number(side.modelJudged)} model-judged`,
    side.ownWord && `${number(side.ownWord)} in the agent's own word`,
  ];
  return (
    <tr>
      <td>{name}</td>
      <td>{percent(share)}</td>
      <td>{number(side.sessions)}</td>
      <td>
        <TimedLink to={`${to.skill(skillId, "executions")}?version=${encodeURIComponent(side.version)}`}>
          {number(side.runs)}
        </TimedLink>
      </td>
      <td>{verdicts.filter(Boolean).join(", ")}</td>
      <td>{dollars(side.meanCostUsd)}</td>
      <td>{percent(side.toolErrorRate)}</td>
    </tr>
  );
}

function WithholdHints({ skillId }: { skillId: string }) {
  const start = useAction(TrialWithholdHintsDocument, "The trial has started.");
  const [isAsking, setAsking] = useState(false);
  return (
    <Card
      title="Does this skill's memory help?"
      actions={<button onClick={() => setAsking(true)}>Withhold hints</button>}
    >
      <p className="muted">Give a share of runs no hints, and compare them with the others.</p>
      {isAsking && (
        <StartDialog
          title={`Withhold the hints of ${skillId}`}
          onStart={(share) => start.run({ input: { skillId, share } })}
          onClose={() => setAsking(false)}
        >
          <p>It stops by itself as soon as it shows that the hints help.</p>
        </StartDialog>
      )}
    </Card>
  );
}
