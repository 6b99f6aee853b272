import { LibraryArchiveDocument, LibraryRestoreDocument } from "@living-skills/frontend-contract";
import { Archive, ArchiveRestore } from "lucide-react";
import { useState } from "react";

import { useAction } from "../data/acting";
import { useMayDecide } from "../data/deciding";
import { ReasonDialog } from "../parts";
import { useSkillPlace } from "./place";

export function Archiving({ archived }: { archived?: boolean }) {
  const { id, asOf } = useSkillPlace();
  // Fixed when the dialog opens, so that a live update cannot turn it into its opposite.
  const [asked, setAsked] = useState<"Archive" | "Restore">();
  const archive = useAction(LibraryArchiveDocument, "Archived.");
  const restore = useAction(LibraryRestoreDocument, "Restored.");
  if (!useMayDecide(id) || asOf) return null;
  const verb = archived ? "Restore" : "Archive";
  return (
    <span className="row end">
      <button className={archived ? "" : "quiet"} onClick={() => setAsked(verb)}>
        {archived ? <ArchiveRestore /> : <Archive />} {verb} skill
      </button>
      {asked && (
        <ReasonDialog
          title={`${asked} this skill`}
          verb={asked}
          danger={asked === "Archive"}
          onSubmit={(reason) => (asked === "Archive" ? archive : restore).run({ id, reason })}
          onClose={() => setAsked(undefined)}
        >
          {asked === "Restore"
            ? "Agents will find it and get it again."
            : "Agents will no longer get it. Nothing is deleted."}
        </ReasonDialog>
      )}
    </span>
  );
}
