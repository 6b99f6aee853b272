/** The fields that say what an item is, for adding one and for correcting one. */
import type { KnowledgeKind } from "@living-skills/frontend-contract";

import { words } from "../format";

export const KINDS = ["OBSERVATION", "CLAIM", "PATTERN", "RULE", "CONSTRAINT"] as const;

export interface Statement {
  content: string;
  kind: KnowledgeKind;
  /** A `name=value` on each line. */
  context: string;
}

const PAIR = /^([^=]+)=(.+)$/;
const linesOf = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export function readContext(text: string): Record<string, string> {
  const pairs = linesOf(text).map((line) => PAIR.exec(line) ?? []);
  return Object.fromEntries(pairs.flatMap(([, name, value]) => (name && value ? [[name.trim(), value.trim()]] : [])));
}

export function StatementFields({ value, onChange }: { value: Statement; onChange(value: Statement): void }) {
  function setContext(box: HTMLTextAreaElement) {
    const unread = linesOf(box.value).find((line) => !PAIR.test(line));
    box.setCustomValidity(unread ? `Write “${unread}” as name=value.` : "");
    onChange({ ...value, context: box.value });
  }
  return (
    <>
      <label>
        What was learned
        <textarea
          required
          rows={3}
          value={value.content}
          onChange={(event) => onChange({ ...value, content: event.target.value })}
        />
      </label>
      <label>
        Where it holds <small>One name=value on each line. Leave it empty if it holds anywhere.</small>
        <textarea
          rows={2}
          placeholder="service=billing"
          value={value.context}
          onChange={(event) => setContext(event.target)}
        />
      </label>
      <label>
        Kind
        <select
          value={value.kind}
          onChange={(event) => onChange({ ...value, kind: event.target.value as KnowledgeKind })}
        >
          {KINDS.map((kind) => (
            <option key={kind} value={kind}>
              {words(kind)}
            </option>
          ))}
        </select>
      </label>
    </>
  );
}
