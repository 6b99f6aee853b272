import {
  SkillArchiveDocument,
  SkillHeadingDocument,
  SkillRestoreDocument,
  VersionListDocument,
} from "@living-skills/frontend-contract";
import { Archive, ArchiveRestore, Pencil } from "lucide-react";
import { useState } from "react";
import { Link, useSearchParams } from "react-router";

import { useAction } from "../data/acting";
import { useAsOf, usePathPart } from "../data/address";
import { useMayDecide } from "../data/deciding";
import { useData, usePages } from "../data/reading";
import { useMay } from "../data/session";
import { counted } from "../format";
import { to } from "../links";
import { Badge, Loaded, More, ReasonDialog, State, Time } from "../parts";
import { causeOf, Vetted } from "./origins";
import { Version } from "./Version";
import "./versions.css";

export default function Versions() {
  const id = usePathPart("skillId");
  const asOf = useAsOf();
  const [params] = useSearchParams();
  const skill = useData(SkillHeadingDocument, { id, asOf }).data?.skill;
  const pages = usePages(VersionListDocument, { id, asOf }, (data) => data.skill?.versions);
  const mayChange = useMay("OPERATOR") && !asOf;
  const mayDecide = useMayDecide(id) && !asOf;
  if (!skill) return null;
  const current = skill.current.version;
  const selected = params.get("version") ?? current;
  function addressOf(version: string) {
    const next = new URLSearchParams(params);
    next.set("version", version);
    for (const name of ["against", "line", "from"]) next.delete(name);
    return `?${next}`;
  }
  return (
    <Loaded query={pages}>
      {(versions) => (
        <>
          <div className="row spread">
            <p className="muted">
              {counted(pages.totalCount ?? versions.length, "version")}. A published version never changes.
            </p>
            {mayChange && (
              <div className="row">
                <Shelving id={id} isArchived={skill.archived} />
                {!skill.archived && (
                  <Link className="button primary" to={to.skill(id, "versions/edit")}>
                    <Pencil /> Edit the skill
                  </Link>
                )}
              </div>
            )}
          </div>
          <div className="versions">
            <nav className="version-list" aria-label="Versions">
              {versions.map((one) => (
                <Link key={one.version} to={addressOf(one.version)} aria-current={one.version === selected}>
                  <span className="row">
                    <strong>{one.version}</strong>
                    {one.version === current && <Badge tone="info">current</Badge>}
                    {one.rolledBackBy ? <State value="ROLLED_BACK" /> : <Vetted vetting={one.vetting} />}
                  </span>
                  <span className="clamp">{causeOf(one)}</span>
                  <small>
                    <Time value={one.publishedAt} /> by {one.publishedBy.name}
                  </small>
                </Link>
              ))}
              <More pages={pages} />
            </nav>
            <Version
              key={selected}
              id={id}
              version={selected}
              others={versions.map((one) => one.version).filter((one) => one !== selected)}
              current={current}
              mayRollBack={mayDecide && !skill.archived && selected !== current}
            />
          </div>
        </>
      )}
    </Loaded>
  );
}

function Shelving({ id, isArchived }: { id: string; isArchived: boolean }) {
  // Fixed when the dialog opens, so that someone else's decision cannot turn it into its opposite.
  const [verb, setVerb] = useState<"Archive" | "Restore">();
  const archive = useAction(SkillArchiveDocument, "The skill is archived.");
  const restore = useAction(SkillRestoreDocument, "The skill is restored.");
  return (
    <>
      <button onClick={() => setVerb(isArchived ? "Restore" : "Archive")}>
        {isArchived ? <ArchiveRestore /> : <Archive />} {isArchived ? "Restore" : "Archive"}
      </button>
      {verb && (
        <ReasonDialog
          title={`${verb} ${id}?`}
          verb={verb}
          danger={verb === "Archive"}
          onSubmit={(reason) => (verb === "Archive" ? archive : restore).run({ id, reason })}
          onClose={() => setVerb(undefined)}
        >
          <p>
            {verb === "Archive"
              ? "Agents will no longer find or start it. Its versions, runs and knowledge stay, and it can be restored."
              : "Agents will find and start it again."}
          </p>
        </ReasonDialog>
      )}
    </>
  );
}
