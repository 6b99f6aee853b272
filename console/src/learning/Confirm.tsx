import { useState, type ReactNode } from "react";

import { Dialog } from "../parts";

interface Props {
  /** On the button that asks. */
  label: ReactNode;
  title: string;
  /** On the button that acts. */
  verb: string;
  onConfirm(): Promise<unknown>;
  children: ReactNode;
}

/** A button for a step that takes something away, and records no reason. */
export function Confirm({ label, title, verb, onConfirm, children }: Props) {
  const [step, setStep] = useState<"closed" | "asking" | "sending">("closed");
  async function confirm() {
    setStep("sending");
    await onConfirm();
    setStep("closed");
  }
  return (
    <>
      <button onClick={() => setStep("asking")}>{label}</button>
      {step !== "closed" && (
        <Dialog title={title} onClose={() => setStep("closed")}>
          <div className="stack">
            <p>{children}</p>
            <div className="row end">
              <button onClick={() => setStep("closed")}>Cancel</button>
              <button className="danger" disabled={step === "sending"} onClick={confirm}>
                {verb}
              </button>
            </div>
          </div>
        </Dialog>
      )}
    </>
  );
}
