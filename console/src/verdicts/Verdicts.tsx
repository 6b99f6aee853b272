import {
  VerdictFiguresDocument,
  VerdictJudgingDocument,
  VerdictSetJudgingDocument,
  type SkillEstimateFragment,
  type VerdictJudgingQuery,
} from "@living-skills/frontend-contract";
import { useState } from "react";
import { Link } from "react-router";

import { useAction } from "../data/acting";
import { useParam } from "../data/address";
import { useMayDecide } from "../data/deciding";
import { useData } from "../data/reading";
import { useMay } from "../data/session";
import { counted, moment, number, percent, words } from "../format";
import { Card, Facts, Loaded, Notice, Stat } from "../parts";
import { Choice } from "../skill/figures";
import { useSkillPlace } from "../skill/place";

export default function Verdicts() {
  const { id, asOf } = useSkillPlace();
  const query = useData(VerdictJudgingDocument, { id, asOf });
  const [chosen, setChosen] = useParam("version");
  return (
    <Loaded query={query}>
      {({ judging, skill }) => {
        if (!skill) return null;
        const version = chosen ?? skill.current.version;
        const versions = skill.versions.nodes.map((one) => one.version);
        return (
          <div className="stack">
            <Card
              title="Checking the judge"
              actions={<Choice label="Version" value={version} options={versions} onChange={setChosen} />}
            >
              <Figures version={version} />
            </Card>
            {!asOf && <Judge key={`${judging.share} ${judging.rubric}`} judging={judging} />}
          </div>
        );
      }}
    </Loaded>
  );
}

function Rate({ label, rate }: { label: string; rate: SkillEstimateFragment }) {
  return (
    <Stat label={label} value={percent(rate.value)}>
      {rate.value == null
        ? "no runs yet"
        : `${percent(rate.low)}–${percent(rate.high)}, ${counted(rate.sampleSize, "run")}`}
    </Stat>
  );
}

function Figures({ version }: { version: string }) {
  const { id, asOf, tab } = useSkillPlace();
  const query = useData(VerdictFiguresDocument, { id, asOf, version });
  const mayLabel = useMay("OPERATOR") && !asOf;
  return (
    <Loaded query={query}>
      {({ skill }) => {
        if (!skill) return null;
        const { success, ownWord, judged } = skill.metrics;
        const unsure = judged.executions - judged.succeeded - judged.failed;
        return (
          <div className="stack">
            <div className="stats">
              <Rate label={judged.isCorrected ? "Success, corrected" : "Success, without the judge"} rate={success} />
              <Rate label="Success, model-judged" rate={judged.successRate} />
              <Rate label="Agreement with people" rate={judged.agreement} />
            </div>
            <p className="muted">
              The ranges are 95% intervals.
              {ownWord > 0 && ` The agent's own word is the verdict of ${counted(ownWord, "run")}.`}
              {unsure > 0 && ` The judge cannot tell for ${counted(unsure, "run")}.`}
              {judged.isCorrected &&
                ` The success rate includes model-judged runs, corrected by ${counted(judged.labels, "label")}.`}
              {judged.labelsNeeded > 0 &&
                ` Model-judged runs join the success rate once people have labelled ${judged.labelsNeeded} more.`}
            </p>
            {mayLabel && judged.executions > 0 && (
              <div className="row">
                <Link className="button primary" to={tab("verdicts/label", { version })}>
                  Label runs
                </Link>
              </div>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

function Judge({ judging }: { judging: VerdictJudgingQuery["judging"] }) {
  const { id } = useSkillPlace();
  const maySet = useMayDecide(id);
  const set = useAction(VerdictSetJudgingDocument, "Saved");
  const [share, setShare] = useState(String(Number((100 * (judging.share || 1)).toPrecision(6))));
  const [rubric, setRubric] = useState(judging.rubric ?? "");
  const { model, pause } = judging;
  const isOn = judging.share > 0;
  return (
    <Card title="The judge of runs">
      <div className="stack">
        <p className="muted">
          A model reads finished runs that have no verdict, past ones included, within the spending limit. It never
          outranks a person or a reported result.
        </p>
        {!model && <Notice>The server has no judge model. Set LIVING_SKILLS_JUDGE_MODEL there.</Notice>}
        {pause && (
          <Notice tone="warn">
            Paused ({words(pause.reason)}) until {pause.until ? moment(pause.until) : "the spending limit has room"}.
            The server's log says more.
          </Notice>
        )}
        <Facts
          items={{
            Reads: isOn ? `${percent(judging.share)} of the runs with no verdict` : "nothing: it is off",
            Model: model,
            Waiting: isOn && number(judging.waiting),
            "Nothing to read": judging.withoutContent > 0 && number(judging.withoutContent),
            "No usable answer": judging.unanswered > 0 && `${number(judging.unanswered)}. Saving tries them again.`,
            Rubric: !maySet && judging.rubric,
          }}
        />
        {maySet && (
          <form
            className="stack tight"
            onSubmit={(event) => {
              event.preventDefault();
              void set.run({ id, share: Number(share) / 100, rubric });
            }}
          >
            <label className="row">
              Percent of runs
              <input
                type="number"
                required
                min={0}
                max={100}
                step="any"
                value={share}
                onChange={(event) => setShare(event.target.value)}
              />
            </label>
            <textarea
              aria-label="Rubric"
              placeholder="Rubric (optional): what counts as success?"
              rows={4}
              value={rubric}
              onChange={(event) => setRubric(event.target.value)}
            />
            <div className="row">
              <button className="primary" disabled={!model || set.isRunning}>
                {isOn ? "Save" : "Turn on"}
              </button>
              {isOn && (
                <button type="button" disabled={set.isRunning} onClick={() => set.run({ id, share: 0 })}>
                  Turn off
                </button>
              )}
            </div>
          </form>
        )}
      </div>
    </Card>
  );
}
