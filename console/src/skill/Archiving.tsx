import { LibraryArchiveDocument, LibraryRestoreDocument } from "@living-skills/frontend-contract";
import { Archive, ArchiveRestore } from "lucide-react";
import { useState } from "react";

import { useAction } from "../data/acting";
import { useMay } from "../data/session";
import { ReasonDialog } from "../parts";
import { useSkillPlace } from "./place";

export function Archiving({ archived }: { archived?: boolean }) {
  const { id, asOf } = useSkillPlace();
  const [isAsking, setAsking] = useState(false);
  const archive = useAction(LibraryArchiveDocument, "Archived.");
  const restore = useAction(LibraryRestoreDocument, "Restored.");
  if (!useMay("OPERATOR") || asOf) return null;
  const verb = archived ? "Restore" : "Archive";
  return (
    <span className="row end">
      <button className={archived ? "" : "quiet"} onClick={() => setAsking(true)}>
        {archived ? <ArchiveRestore /> : <Archive />} {verb} skill
      </button>
      {isAsking && (
        <ReasonDialog
          title={`${verb} this skill`}
          verb={verb}
          danger={!archived}
          onSubmit={(reason) => (archived ? restore : archive).run({ id, reason })}
          onClose={() => setAsking(false)}
        >
          {archived ? "Agents will find it and get it again." : "Agents will no longer get it. Nothing is deleted."}
        </ReasonDialog>
      )}
    </span>
  );
}
