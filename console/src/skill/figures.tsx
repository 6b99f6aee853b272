/** Small pieces that several of a skill's tabs show. */
import type {
  SkillContractGapFragment,
  SkillDegradationFragment,
  SkillEstimateFragment,
  Trend,
} from "@living-skills/frontend-contract";
import { Link } from "react-router";

import { counted, number, percent, short, words } from "../format";
import { to } from "../links";
import { Badge, Table, Time } from "../parts";
import type { Measure } from "./metrics";
import { useSkillPlace } from "./place";
import "./skill.css";

/** A rate on a scale of 0 to 100%, over its interval. The figures always stand beside it in words. */
export function RateBar({ rate: { value, low, high }, bad }: { rate: SkillEstimateFragment; bad?: boolean }) {
  const at = (share: number) => `${share * 100}%`;
  return (
    <span
      className={bad ? "rate-bar bad" : "rate-bar"}
      title={`95% interval: ${percent(low)}–${percent(high)}`}
      aria-hidden
    >
      {low != null && high != null && <i style={{ left: at(low), width: at(high - low) }} />}
      {value != null && <b style={{ left: at(value) }} />}
    </span>
  );
}

export function TrendBadge({ trend, better }: { trend: Trend; better: Measure["better"] }) {
  const moved = trend === "ROSE" || trend === "FELL";
  return <Badge tone={!moved ? "plain" : !better ? "info" : trend === better ? "good" : "bad"}>{words(trend)}</Badge>;
}

export function Inferred() {
  return (
    <Badge tone="warn" title="Worked out from the skill’s files. It never blocks a run.">
      inferred
    </Badge>
  );
}

export function Chips({ names }: { names: string[] }) {
  return (
    <span className="skill-chips">
      {names.map((name, index) => (
        <code key={index}>{name}</code>
      ))}
    </span>
  );
}

/** The service's sentences put names in backticks. The rest may come from a run, so it is not read as Markdown. */
export function Sentence({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

export function Fall({ fall }: { fall: SkillDegradationFragment }) {
  return (
    <>
      Success fell from {percent(fall.before.value)} of {counted(fall.before.sampleSize, "run")}
      {fall.earlierVersion && ` in ${fall.earlierVersion}`} to {percent(fall.after.value)} of{" "}
      {counted(fall.after.sampleSize, "run")} in {fall.version}
      {fall.project && (fall.project === "*" ? ", across projects" : `, in ${fall.project}`)}. Noticed{" "}
      <Time value={fall.detectedAt} />
      {fall.endedAt && (
        <>
          ; recovered <Time value={fall.endedAt} />
        </>
      )}
      .
    </>
  );
}

export function Gaps({ noun, gaps }: { noun: string; gaps: SkillContractGapFragment[] }) {
  const { keepingTime } = useSkillPlace();
  return (
    <Table columns={[noun, "Runs", "Latest run"]}>
      {gaps.map((gap) => (
        <tr key={gap.name}>
          <td>
            <code>{gap.name}</code>
          </td>
          <td>{number(gap.executionCount)}</td>
          <td>
            {gap.executions.nodes.map((run) => (
              <Link key={run.id} className="gap-run" to={keepingTime(to.run(run.id))}>
                {run.task || `Run ${short(run.id)}`}
              </Link>
            ))}
          </td>
        </tr>
      ))}
    </Table>
  );
}

interface ChoiceProps {
  label: string;
  value: string | undefined;
  options: string[];
  /** The words for choosing none. */
  any?: string;
  onChange(value: string): void;
}

export function Choice({ label, value = "", options, any, onChange }: ChoiceProps) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      {any && <option value="">{any}</option>}
      {[...new Set([...options, value])].filter(Boolean).map((option) => (
        <option key={option}>{option}</option>
      ))}
    </select>
  );
}
