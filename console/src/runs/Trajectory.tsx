import { RunStepsDocument, type RunLineFragment, type RunStepFragment } from "@living-skills/frontend-contract";
import { useState } from "react";

import { useAsOf, useParam } from "../data/address";
import { usePages } from "../data/reading";
import { duration, number } from "../format";
import { Badge, Card, Code, Loaded, More } from "../parts";
import { troubleOf } from "./labels";
import { gist, Reference } from "./values";

/** The service's rule: unless a step says otherwise, a call of the tool that has just failed is a retry. */
export function retriesAmong(steps: RunStepFragment[]): Set<number> {
  const isRetry = (step: RunStepFragment, before?: RunStepFragment) =>
    step.retry ?? (!!before?.error && before.tool === step.tool);
  return new Set(steps.filter((step, at) => isRetry(step, steps[at - 1])).map((step) => step.index));
}

export function Trajectory({ run }: { run: RunLineFragment }) {
  const pages = usePages(RunStepsDocument, { id: run.id, asOf: useAsOf() }, (data) => data.execution?.steps);
  const [only, setOnly] = useParam("steps");
  const retries = retriesAmong(pages.data ?? []);
  const isShown = (step: RunStepFragment) => !only || step.error || retries.has(step.index);
  return (
    <Card
      title="Trajectory"
      actions={
        (troubleOf(run) || only) && (
          <label>
            <input type="checkbox" checked={!!only} onChange={() => setOnly(only ? null : "errors")} />
            Only errors and retries
          </label>
        )
      }
    >
      <Loaded query={pages}>
        {(steps) =>
          steps.length ? (
            <div className="run-steps">
              {steps.filter(isShown).map((step) => (
                <Step key={step.index} step={step} isRetry={retries.has(step.index)} />
              ))}
            </div>
          ) : (
            <p className="muted">
              {run.erased ? "Its steps were erased." : run.result ? "No tool calls were reported." : "No steps yet."}
            </p>
          )
        }
      </Loaded>
      {pages.hasMore && (
        <small>
          From the first {number(pages.data?.length)} of {number(run.stepCount)} steps.
        </small>
      )}
      <More pages={pages} />
    </Card>
  );
}

interface StepProps {
  step: RunStepFragment;
  isRetry: boolean;
  /** For steps that open together. Without these, a step opens by itself. */
  isOpen?: boolean;
  onToggle?(isOpen: boolean): void;
}

export function Step({ step, isRetry, isOpen, onToggle }: StepProps) {
  const [isOwnOpen, setOwnOpen] = useState(false);
  const open = isOpen ?? isOwnOpen;
  return (
    <details
      className={`run-step ${step.error ? "failed" : isRetry ? "retried" : ""}`}
      open={open}
      onToggle={(event) => (onToggle ?? setOwnOpen)(event.currentTarget.open)}
    >
      <summary>
        <small className="run-step-number">{step.index + 1}</small>
        <strong>{step.tool}</strong>
        {isRetry && <Badge tone="warn">retry</Badge>}
        {step.error && <Badge tone="bad">error</Badge>}
        <span className="run-step-gist">{gist(step.error) || gist(step.input) || step.operation}</span>
        {step.durationMs != null && <small>{duration(step.durationMs)}</small>}
      </summary>
      {open && (
        <div className="stack tight">
          {step.operation && <small>Part of {step.operation}</small>}
          {Object.entries({ Input: step.input, Output: step.output, Error: step.error }).map(
            ([name, value]) =>
              value != null && (
                <div key={name}>
                  <div className="eyebrow">{name}</div>
                  <Code value={value} />
                </div>
              ),
          )}
          {!!step.artifacts?.length && <div className="eyebrow">Artifacts</div>}
          {step.artifacts?.map((artifact, index) => (
            <Reference key={index} value={artifact} />
          ))}
          {step.input == null && step.output == null && <small>No input or output is on record.</small>}
        </div>
      )}
    </details>
  );
}
