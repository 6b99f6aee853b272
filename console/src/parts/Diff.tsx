import type { DiffPartsFragment } from "@living-skills/frontend-contract";
import { useMemo } from "react";
import { Decoration, Diff, Hunk, markEdits, parseDiff, tokenize } from "react-diff-view";
import "react-diff-view/style/index.css";

import { words } from "../format";
import { State } from "./labels";
import { Table } from "./layout";

type Group = DiffPartsFragment["groups"][number];
export type ChangedFile = Pick<Group["files"][number], "path" | "patch"> & Partial<Group["files"][number]>;

const MARKED_CHARACTERS = 20_000;

export function SkillDiff({ diff }: { diff: DiffPartsFragment }) {
  if (!diff.groups.length) return <p className="muted">Nothing differs.</p>;
  return (
    <div className="stack">
      {diff.groups.map((group) => (
        <section key={group.section} className="stack tight">
          <h3 className="eyebrow">{words(group.section)}</h3>
          {group.items.length > 0 && <Items items={group.items} />}
          {group.files.map((file) => (
            <FileDiff key={file.path} file={file} />
          ))}
        </section>
      ))}
    </div>
  );
}

function Items({ items }: { items: Group["items"] }) {
  const shown = (value: unknown) =>
    value != null && <code>{typeof value === "string" ? value : JSON.stringify(value)}</code>;
  return (
    <Table columns={["Key", "Change", "Before", "After"]}>
      {items.map((item) => (
        <tr key={item.key}>
          <td>{item.key}</td>
          <td>
            <State value={item.kind} />
          </td>
          <td>{shown(item.before)}</td>
          <td>{shown(item.after)}</td>
        </tr>
      ))}
    </Table>
  );
}

export function FileDiff({ file }: { file: ChangedFile }) {
  const remarks = [
    file.binary && "A binary file.",
    file.encodingOnly && "Only its encoding or line endings changed.",
    file.executableAfter && !file.executableBefore && "It becomes executable.",
    file.executableBefore && file.executableAfter === false && "It is no longer executable.",
    file.truncated && "The change is too large to show in full.",
  ].filter(Boolean);
  return (
    <details className="file-diff" open>
      <summary>
        <code>{file.path}</code>
        {file.kind && file.kind !== "CHANGED" && <State value={file.kind} />}
        {!!file.linesAdded && <span className="added">+{file.linesAdded}</span>}
        {!!file.linesRemoved && <span className="removed">−{file.linesRemoved}</span>}
      </summary>
      {remarks.length > 0 && <p className="muted">{remarks.join(" ")}</p>}
      {file.patch && <Patch patch={file.patch} />}
    </details>
  );
}

function Patch({ patch }: { patch: string }) {
  const { hunks, tokens } = useMemo(() => {
    // The parser is given a plain name, since it would misread a path with odd characters.
    const body = patch.slice(Math.max(0, patch.search(/^@@ /m)));
    const hunks = parseDiff(`diff --git a/f b/f\n--- a/f\n+++ b/f\n${body}`)[0]?.hunks ?? [];
    const isSmall = patch.length < MARKED_CHARACTERS;
    return { hunks, tokens: isSmall ? tokenize(hunks, { enhancers: [markEdits(hunks, { type: "line" })] }) : null };
  }, [patch]);
  return (
    <Diff viewType="unified" diffType="modify" hunks={hunks} tokens={tokens}>
      {(all) =>
        all.flatMap((hunk, index) => [
          ...(index ? [<Decoration key={`gap ${hunk.content}`}>⋯</Decoration>] : []),
          <Hunk key={hunk.content} hunk={hunk} />,
        ])
      }
    </Diff>
  );
}
