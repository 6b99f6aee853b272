import { VersionDiffDocument } from "@living-skills/frontend-contract";

import { useData } from "../data/reading";
import { Loaded, Notice } from "../parts";
import { FileDiff } from "../parts/Diff";
import type { Edit } from "./work";

/** A new version changed a file that is being edited. Going on unasked would undo that change. */
export function Collision({ id, version, edit, onKeep }: { id: string; version: string; edit: Edit; onKeep(): void }) {
  const query = useData(VersionDiffDocument, { id, from: edit.version, to: version }, { fixed: true });
  return (
    <div className="stack tight">
      <Notice tone="warn" action={<button onClick={onKeep}>Go on with my text</button>}>
        {version} was published meanwhile, and changed <code>{edit.path}</code> as below. Your text will replace that
        file, so first copy into it what should stay, or revert the file.
      </Notice>
      <Loaded query={query}>
        {({ skillDiff }) => {
          const file = skillDiff.groups.flatMap((group) => group.files).find(({ path }) => path === edit.path);
          return file && <FileDiff file={file} />;
        }}
      </Loaded>
    </div>
  );
}
