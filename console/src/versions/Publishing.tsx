import {
  EditorPreviewDocument,
  EditorPublishDocument,
  EvaluationStartDocument,
  ProposalChangesDocument,
  type EditorProposalQuery,
} from "@living-skills/frontend-contract";
import { ArrowLeft } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import { decided, useAction, useFollow } from "../data/acting";
import { useMayDecide } from "../data/deciding";
import { useData } from "../data/reading";
import { EvaluationResults } from "../evaluations/EvaluationResults";
import { to } from "../links";
import { Card, Empty, Loaded, Message, Notice, ReasonDialog, State } from "../parts";
import { SkillDiff } from "../parts/Diff";

interface Props {
  skillId: string;
  proposal: EditorProposalQuery["proposal"] | undefined;
  onBack(): void;
  onDone(): void;
}

/** The edit as a proposal: its evaluation, its diff, and the decision. */
export function Publishing({ skillId, proposal, onBack, onDone }: Props) {
  const id = proposal?.id ?? "";
  const isWaiting = proposal?.state === "OPEN" || proposal?.state === "APPROVED";
  const mayDecide = useMayDecide(skillId);
  const preview = useData(EditorPreviewDocument, { id }, { enabled: isWaiting && mayDecide });
  const evaluate = useAction(EvaluationStartDocument);
  const publish = useAction(EditorPublishDocument, "The new version is published.");
  // The digest of what was on the screen when the override was asked for.
  const [overriding, setOverriding] = useState<string | null>();
  const follow = useFollow();

  const apply = (candidateDigest: string | null | undefined, overrideReason?: string) =>
    follow(decided(publish.run({ id, candidateDigest, overrideReason }), onDone), ({ applyProposal: { published } }) =>
      published ? to.version(skillId, published.version) : undefined,
    );

  const back = (
    <button disabled={publish.isRunning} onClick={onBack}>
      <ArrowLeft /> Back to editing
    </button>
  );
  if (proposal?.published) {
    return (
      <Empty title={`Your edit was published as ${proposal.published.version}`}>
        <Link to={to.version(skillId, proposal.published.version)}>See the version</Link>
        <button onClick={onDone}>Start another edit</button>
      </Empty>
    );
  }
  if (!proposal || !isWaiting) {
    return (
      <Notice tone="warn" action={back}>
        {proposal?.state === "STALE" ? "A new version no longer fits your proposal." : "Your proposal is closed."}{" "}
        {proposal?.decisionReason} {proposal?.conflicts.map((conflict) => conflict.message).join(" ")} Your text is
        kept.
      </Notice>
    );
  }

  const { evaluation } = proposal;
  const isBusy = evaluation?.state === "RUNNING" || evaluate.isRunning || publish.isRunning;
  return (
    <>
      <div className="row spread">
        <div className="row">
          <h2>
            Your edit is <Link to={to.proposal(id)}>a proposal</Link>
          </h2>
          <State value={proposal.state} />
        </div>
        {back}
      </div>
      <Card
        title="Evaluation"
        actions={
          proposal.hasCases && (
            <button disabled={isBusy} onClick={() => evaluate.run({ input: { proposalId: id } })}>
              {evaluation ? "Evaluate again" : "Evaluate"}
            </button>
          )
        }
      >
        {evaluation ? (
          <EvaluationResults id={evaluation.id} />
        ) : (
          <Notice tone="warn">This change has not been evaluated against the current version.</Notice>
        )}
      </Card>
      {!mayDecide && <ForAnOwner id={id} />}
      {mayDecide && (
        <Loaded query={preview}>
          {({ proposalDiff, overridden, previewApply: { ok, blockers, proposal: candidate } }) => (
            <>
              <Card title={`From ${proposalDiff.fromVersion} to ${proposalDiff.toVersion}`}>
                <SkillDiff diff={proposalDiff} />
              </Card>
              {!ok && !isBusy && (
                <Notice tone="warn">
                  It cannot be published yet.{" "}
                  <Message text={(overridden.ok ? blockers : overridden.blockers).join(" ")} />
                </Notice>
              )}
              <div className="row end">
                {!ok && overridden.ok && !isBusy && (
                  <button className="danger" onClick={() => setOverriding(candidate.candidateDigest)}>
                    Override and publish
                  </button>
                )}
                <button className="primary" disabled={!ok || isBusy} onClick={() => apply(candidate.candidateDigest)}>
                  Publish {candidate.candidateVersion}
                </button>
              </div>
            </>
          )}
        </Loaded>
      )}
      {overriding && (
        <ReasonDialog
          title="Publish in spite of the evaluation?"
          verb="Publish"
          danger
          onSubmit={(reason) => apply(overriding, reason)}
          onClose={() => setOverriding(undefined)}
        >
          <p>The version will be recorded as overridden, with your name and reason.</p>
        </ReasonDialog>
      )}
    </>
  );
}

function ForAnOwner({ id }: { id: string }) {
  const changes = useData(ProposalChangesDocument, { id });
  return (
    <>
      <Card title="The change">
        <Loaded query={changes}>{({ proposalDiff }) => <SkillDiff diff={proposalDiff} />}</Loaded>
      </Card>
      <Notice>It waits for an owner of this skill, who can publish it from Review.</Notice>
    </>
  );
}
