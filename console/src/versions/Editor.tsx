import { EditorProposalDocument, SkillHeadingDocument, VersionFilesDocument } from "@living-skills/frontend-contract";
import { useState } from "react";
import { Link } from "react-router";

import { useAsOf, useParam, usePathPart } from "../data/address";
import { useData } from "../data/reading";
import { useMay } from "../data/session";
import { words } from "../format";
import { to } from "../links";
import { Dialog, Empty, Loaded, Notice } from "../parts";
import { Collision } from "./Collision";
import { FileEditor } from "./FileEditor";
import { Proposing } from "./Proposing";
import { Publishing } from "./Publishing";
import "./versions.css";
import { useWork } from "./work";

export default function Editor() {
  const id = usePathPart("skillId");
  const asOf = useAsOf();
  const [draftId] = useParam("draft");
  const mayEdit = useMay("OPERATOR");
  const skill = useData(SkillHeadingDocument, { id, asOf }).data?.skill;
  if (asOf) return <Empty title="The past cannot be edited">Go back to now to edit this skill.</Empty>;
  if (!mayEdit) return <Empty title="Your role cannot edit skills">Ask an admin for an operator's invitation.</Empty>;
  return skill && <Editing key={draftId} id={id} current={skill.current.version} draftId={draftId} />;
}

function Editing({ id, current, draftId }: { id: string; current: string; draftId?: string }) {
  const { work, change, clear, isKept } = useWork(id, draftId);
  // The last version stays while a new one loads, so that nobody's typing is interrupted.
  const query = useData(VersionFilesDocument, { id, version: current }, { fixed: true, keepPrevious: true });
  const earlierId = work.proposalId ?? draftId;
  const earlier = useData(EditorProposalDocument, { id: earlierId ?? "" }, { enabled: !!earlierId });
  const proposal = earlier.data?.proposal;

  if (work.isProposed && work.proposalId) {
    return (
      <Loaded query={earlier}>
        {() => (
          <Publishing skillId={id} proposal={proposal} onBack={() => change({ isProposed: false })} onDone={clear} />
        )}
      </Loaded>
    );
  }
  return (
    <Loaded query={query}>
      {({ skill }) => {
        if (!skill?.version) return null;
        const { version, files } = skill.version;
        const digestOf = (path: string) => files.find((file) => file.path === path)?.digest;
        const collisions = work.edits.filter((edit) => edit.digest !== digestOf(edit.path));
        return (
          <>
            <div className="row spread">
              <div>
                <h2>Editing {version}</h2>
                <small>Edit, validate, evaluate, read the diff, publish. Your text is kept in this browser.</small>
              </div>
              {work.edits.length > 0 && <Discard onDiscard={clear} />}
            </div>
            {!isKept && <Notice tone="bad">This browser has no room to keep your text. A reload would lose it.</Notice>}
            {earlier.data && !proposal && (
              <Notice tone="warn">That proposal was not found. This edit makes a new one.</Notice>
            )}
            {proposal && (
              <Notice>
                {proposal.state === "DRAFT" ? "This edit gives a change to " : "This edit makes a new proposal, after "}
                <Link to={to.proposal(proposal.id)}>the {words(proposal.state)} proposal</Link>, and cites its evidence.
              </Notice>
            )}
            {!collisions.length && work.edits.some((edit) => edit.version !== version) && (
              <Notice>
                {version} was published meanwhile. It left your files alone, so your edit now builds on it.
              </Notice>
            )}
            {collisions.map((edit) => (
              <Collision
                key={edit.path}
                id={id}
                version={version}
                edit={edit}
                onKeep={() =>
                  change({
                    edits: work.edits.map((one) =>
                      one === edit ? { ...one, version, digest: digestOf(one.path) } : one,
                    ),
                  })
                }
              />
            ))}
            <FileEditor id={id} version={version} files={files} edits={work.edits} change={change} />
            <Proposing
              id={id}
              version={version}
              work={work}
              change={change}
              earlier={proposal}
              isReady={work.edits.length > 0 && !collisions.length && (!earlierId || !!earlier.data)}
            />
          </>
        );
      }}
    </Loaded>
  );
}

function Discard({ onDiscard }: { onDiscard(): void }) {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <button className="danger" onClick={() => setAsking(true)}>
        Discard the edit
      </button>
      {isAsking && (
        <Dialog title="Discard what you typed?" onClose={() => setAsking(false)}>
          <div className="row end">
            <button onClick={() => setAsking(false)}>Keep it</button>
            <button className="danger" onClick={onDiscard}>
              Discard
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}
