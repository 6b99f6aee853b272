import type { Metric, SkillEstimateFragment } from "@living-skills/frontend-contract";

import { counted, dollars, duration, number, percent } from "../format";

export interface Measure {
  label: string;
  /** What its sample is made of. */
  over: string;
  show(value: number | null | undefined): string;
  /** Left out where neither direction is good in itself. */
  better?: "ROSE" | "FELL";
}

export const METRICS: Record<Metric, Measure> = {
  SUCCESS_RATE: { label: "Success rate", over: "verdict", show: percent, better: "ROSE" },
  FAILURE_RATE: { label: "Failure rate", over: "verdict", show: percent, better: "FELL" },
  TOOL_ERROR_RATE: { label: "Tool errors", over: "step", show: percent, better: "FELL" },
  RETRY_RATE: { label: "Retries", over: "step", show: percent, better: "FELL" },
  MEAN_COST_USD: { label: "Mean cost", over: "run", show: dollars, better: "FELL" },
  MEAN_DURATION_MS: { label: "Mean duration", over: "run", show: duration, better: "FELL" },
  MEAN_STEPS: { label: "Mean steps", over: "run", show: number },
  POSTCONDITION_FAILURE_RATE: { label: "Postconditions failed", over: "check", show: percent, better: "FELL" },
  EVIDENCE_COMPLETENESS: { label: "Evidence attached", over: "item", show: percent, better: "ROSE" },
  EVALUATION_PASS_RATE: { label: "Eval cases passed", over: "case", show: percent, better: "ROSE" },
  KNOWLEDGE_REUSE_RATE: { label: "Knowledge reuse", over: "run", show: percent },
};

export const isMetric = (name: string | undefined): name is Metric => Object.keys(METRICS).includes(name ?? "");

export const isRate = (measure: Measure) => measure.show === percent;

/** "21%–57% · 24 verdicts" */
export function support({ show, over }: Measure, { low, high, sampleSize }: SkillEstimateFragment): string {
  if (!sampleSize) return "no data";
  return `${low == null || high == null ? "" : `${show(low)}–${show(high)} · `}${counted(sampleSize, over)}`;
}

/** A difference with its sign. One between rates is in percentage points. */
export function signed(measure: Measure, difference: number): string {
  const size = Math.abs(difference);
  return `${difference < 0 ? "−" : "+"}${isRate(measure) ? number(size * 100, 0) : measure.show(size)}`;
}
