import { LearnedSkillSettleDocument, type LearnedSkillStandingQuery } from "@living-skills/frontend-contract";
import { useState } from "react";

import { decided, useAction } from "../data/acting";
import { useMay } from "../data/session";
import { Badge } from "../parts";

export type Learned = NonNullable<LearnedSkillStandingQuery["learnedSkill"]>;

interface Props {
  skill: Learned;
  conflict: Learned["conflicts"][number];
  onSettled?(): void;
}

/** A file that the fork and the original both changed. */
export function Conflict({ skill, conflict, onSettled }: Props) {
  const maySettle = useMay("OPERATOR");
  const settle = useAction(LearnedSkillSettleDocument, `Settled ${conflict.path}.`);
  // A draft keeps the version that it began from, so that the server refuses it if the fork has moved.
  const [draft, setDraft] = useState<{ text: string; version: string }>();
  const file = { agent: skill.agent, name: skill.name, path: conflict.path, version: skill.version };
  const sides = [
    { side: "FORK", title: "The agent's fork", verb: "Keep the fork's", text: conflict.forkText },
    { side: "UPSTREAM", title: "The original, now", verb: "Take the original's", text: conflict.upstreamText },
  ] as const;
  const start = conflict.forkText ?? conflict.upstreamText;
  return (
    <section className="conflict stack tight" aria-label={`Conflict in ${conflict.path}`}>
      <div className="row">
        <Badge tone="warn">conflict</Badge>
        <code>{conflict.path}</code>
        <span className="muted">{conflict.message}</span>
      </div>
      <div className="columns">
        {sides.map(({ side, title, verb, text }) => (
          <div key={side} className="stack tight">
            <div className="row spread">
              <h3>{title}</h3>
              {maySettle && (
                <button
                  disabled={settle.isRunning}
                  onClick={() => decided(settle.run({ input: { ...file, side } }), onSettled)}
                >
                  {verb}
                </button>
              )}
            </div>
            {text == null ? (
              <p className="muted">The file is absent here, or is not text.</p>
            ) : (
              <Marked text={text} base={conflict.baseText} />
            )}
          </div>
        ))}
      </div>
      {draft ? (
        <form
          className="stack tight"
          onSubmit={(event) => {
            event.preventDefault();
            void decided(settle.run({ input: { ...file, ...draft } }), onSettled);
          }}
        >
          <label>
            Merged text
            <textarea
              rows={14}
              autoFocus
              spellCheck={false}
              value={draft.text}
              onChange={(event) => setDraft({ ...draft, text: event.target.value })}
            />
          </label>
          <div className="row end">
            <button type="button" onClick={() => setDraft(undefined)}>
              Cancel
            </button>
            <button className="primary" disabled={settle.isRunning}>
              Settle with this text
            </button>
          </div>
        </form>
      ) : (
        <div className="row spread">
          <small>Marked lines are new since the version that both began from.</small>
          {maySettle && start != null && (
            <button onClick={() => setDraft({ text: start, version: skill.version })}>Merge by hand</button>
          )}
        </div>
      )}
    </section>
  );
}

/** Opens at the first line that is new. */
function showFirstMark(box: HTMLPreElement | null) {
  const mark = box?.querySelector("mark");
  if (box && mark) box.scrollTop = mark.offsetTop - box.clientHeight / 3;
}

function Marked({ text, base }: { text: string; base: string | null }) {
  const known = new Set(base?.split(/\r?\n/));
  return (
    <pre tabIndex={0} ref={showFirstMark}>
      {text
        .split(/\r?\n/)
        .map((line, index) => (!line || known.has(line) ? `${line}\n` : <mark key={index}>{line}</mark>))}
    </pre>
  );
}
