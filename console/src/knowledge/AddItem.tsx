import { RememberDocument } from "@living-skills/frontend-contract";
import { useState } from "react";
import { useNavigate } from "react-router";

import { useAction } from "../data/acting";
import { to } from "../links";
import { Dialog, Notice } from "../parts";
import { readContext, StatementFields, type Statement } from "./Statement";

export function AddItem({ skillId, onClose }: { skillId: string | undefined; onClose(): void }) {
  const navigate = useNavigate();
  const remember = useAction(RememberDocument, "Remembered");
  const [statement, setStatement] = useState<Statement>({ content: "", kind: "OBSERVATION", context: "" });
  async function submit(form: FormData) {
    const field = (name: string) => String(form.get(name) ?? "").trim() || undefined;
    const ref = field("evidence");
    const answer = await remember.run({
      input: {
        ...statement,
        context: readContext(statement.context),
        skillId: skillId ?? field("skill"),
        capability: field("capability"),
        project: field("project"),
        evidence: ref ? [{ ref }] : undefined,
      },
    });
    if (answer) void navigate(to.knowledge(answer.remember.id));
  }
  return (
    <Dialog title="Add knowledge" onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          void submit(new FormData(event.currentTarget));
        }}
      >
        <p className="muted">It starts as proposed, and changes no skill's files.</p>
        <StatementFields value={statement} onChange={setStatement} />
        <div className="knowledge-fields">
          {!skillId && (
            <label>
              Skill id <input name="skill" placeholder="Optional" />
            </label>
          )}
          <label>
            Capability <input name="capability" placeholder="Optional" />
          </label>
          <label>
            Project <input name="project" placeholder="Optional" />
          </label>
          <label>
            Evidence <input name="evidence" placeholder="A URL or a ticket, if any" />
          </label>
        </div>
        {remember.error && <Notice tone="bad">{remember.error.message}</Notice>}
        <div className="row end">
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button className="primary" disabled={remember.isRunning || !statement.content.trim()}>
            Remember
          </button>
        </div>
      </form>
    </Dialog>
  );
}
