import { useState, type ReactNode } from "react";

import { Dialog } from "../parts";
import { useKeys } from "./keys";

export interface Decision {
  key: string;
  label: string;
  look?: "primary" | "danger";
  run(): unknown;
}

/** A button and a key for each decision on offer, one decision at a time. */
export function Decisions({ offered }: { offered: (Decision | false)[] }) {
  const [isBusy, setBusy] = useState(false);
  const decisions = offered.filter((decision) => decision !== false);
  async function decide({ run }: Decision) {
    if (isBusy) return;
    setBusy(true);
    await run();
    setBusy(false);
  }
  useKeys(Object.fromEntries(decisions.map((decision) => [decision.key, () => decide(decision)])));
  if (!decisions.length) return null;
  return (
    <div className="row review-decisions" role="group" aria-label="Decisions">
      {decisions.map((decision) => (
        <button
          key={decision.key}
          className={decision.look}
          disabled={isBusy}
          aria-keyshortcuts={decision.key}
          onClick={() => decide(decision)}
        >
          {decision.label} <kbd aria-hidden>{decision.key}</kbd>
        </button>
      ))}
    </div>
  );
}

interface ConfirmProps {
  title: string;
  verb: string;
  /** The dialog stays unless this gives a value. */
  onConfirm(): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

/** For what cannot be taken back. Its button comes first, so that it has the focus and Enter agrees. */
export function ConfirmDialog({ title, verb, onConfirm, onClose, children }: ConfirmProps) {
  const [isSending, setSending] = useState(false);
  async function confirm() {
    setSending(true);
    if (await onConfirm()) onClose();
    setSending(false);
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="stack">
        {children}
        <div className="row review-confirm">
          <button className="primary" disabled={isSending} onClick={confirm}>
            {verb}
          </button>
          <button onClick={onClose}>Cancel</button>
        </div>
      </div>
    </Dialog>
  );
}
