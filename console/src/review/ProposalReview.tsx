import {
  ProposalChangesDocument,
  ProposalDetailsDocument,
  ProposalGateDocument,
  type DiffPartsFragment,
} from "@living-skills/frontend-contract";
import { useState } from "react";
import { Link } from "react-router";

import { useMayDecide } from "../data/deciding";
import { useData } from "../data/reading";
import { EvaluationResults } from "../evaluations/EvaluationResults";
import { COPIED, Evidence as Edits, Figures } from "../improvements/results";
import { ChangeDetail } from "../learning/Change";
import { to } from "../links";
import { Card, Loaded, Notice, PageHeader, State, Time } from "../parts";
import { SkillDiff } from "../parts/Diff";
import { TrialNotice } from "../trials/parts";
import { Heading, Missing } from "./pieces";
import { copiesExamples, isOpen, stateOf, titleOf, type Proposal } from "./proposal";
import { ProposalDecisions } from "./ProposalDecisions";
import { Evidence, Findings, MeasuredEffect, Rationale } from "./ProposalSections";
import { Standing } from "./Standing";

interface Props {
  isPage?: boolean;
  onDecided?(): void;
}

export function ProposalReview({ id, ...props }: Props & { id: string }) {
  const query = useData(ProposalDetailsDocument, { id });
  return (
    <Loaded query={query}>
      {({ proposal }) => (proposal ? <Review proposal={proposal} {...props} /> : <Missing what="proposal" />)}
    </Loaded>
  );
}

function Review({ proposal, isPage, onDecided }: Props & { proposal: Proposal }) {
  const { id, candidateDigest, evaluation, improvement } = proposal;
  const state = stateOf(proposal);
  const mayDecide = useMayDecide(proposal.skillId);
  const gate = useData(ProposalGateDocument, { id }, { enabled: mayDecide && isOpen(proposal) });
  const hasDiff = proposal.kind !== "INSTRUCTIONS" && !!candidateDigest;
  // The digest is only a part of the cache's key, so that a rebased candidate never shows an earlier one's diff.
  const candidate = { id, candidateDigest };
  const changes = useData(ProposalChangesDocument, candidate, { enabled: hasDiff, fixed: true });
  const [firstDigest] = useState(candidateDigest);
  const byline = <Byline proposal={proposal} isPage={isPage} />;

  return (
    <>
      {isPage ? (
        <PageHeader title={titleOf(proposal)} above={<Link to="/review">Review</Link>} beside={<State value={state} />}>
          {byline}
        </PageHeader>
      ) : (
        <Heading title={titleOf(proposal)} state={state}>
          {byline}
        </Heading>
      )}
      {firstDigest && firstDigest !== candidateDigest && isOpen(proposal) && (
        <Notice tone="warn">It was rebased since you opened it. Read the change again.</Notice>
      )}
      {mayDecide && isOpen(proposal) ? (
        <Loaded query={gate}>{({ previewApply }) => <Standing proposal={proposal} gate={previewApply} />}</Loaded>
      ) : (
        <Standing proposal={proposal} />
      )}
      {proposal.trial && <TrialNotice trial={proposal.trial} />}
      {isOpen(proposal) && copiesExamples(proposal) && (
        <Notice tone="warn">
          <strong>It has copied text, which is marked below.</strong> {COPIED}
        </Notice>
      )}
      {mayDecide && (
        <ProposalDecisions
          proposal={proposal}
          gate={gate.data?.previewApply}
          isShown={!hasDiff || !!changes.data}
          onDecided={onDecided}
        />
      )}
      <MeasuredEffect proposal={proposal} />
      {improvement && (
        <Card
          title={improvement.kind === "UNTESTED" ? "This change is untested" : "Tested on held-out examples"}
          actions={<small>Against version {improvement.baseVersion}</small>}
        >
          <Figures improvement={improvement} />
          <Edits id={improvement.id} />
        </Card>
      )}
      <Rationale proposal={proposal} />
      {(hasDiff || proposal.learningChange) && (
        <Card title="The change">
          {hasDiff ? (
            <Loaded query={changes}>{({ proposalDiff }) => <SkillDiff diff={bumpLast(proposalDiff)} />}</Loaded>
          ) : (
            <ChangeDetail id={id} />
          )}
        </Card>
      )}
      {evaluation && (
        <Card
          title="Cases, before and after"
          actions={<Link to={to.evaluation(evaluation.id)}>Open the evaluation</Link>}
        >
          <EvaluationResults id={evaluation.id} />
        </Card>
      )}
      <Evidence proposal={proposal} />
      <Findings proposal={proposal} />
    </>
  );
}

/** Every proposal raises the contract's version. If that is all it does there, the rest is read first. */
function bumpLast(diff: DiffPartsFragment): DiffPartsFragment {
  const bump = diff.groups.filter(
    ({ section, items }) => section === "CONTRACT" && items.every(({ key }) => key === "version"),
  );
  return { ...diff, groups: [...diff.groups.filter((group) => !bump.includes(group)), ...bump] };
}

function Byline({ proposal, isPage }: { proposal: Proposal; isPage?: boolean }) {
  const { id, skill, base, candidateVersion, proposedBy, learningChange } = proposal;
  return (
    <>
      {skill && (
        <>
          <Link to={to.skill(skill.id)}>{skill.id}</Link>{" "}
        </>
      )}
      {learningChange && (
        <>
          <Link to={to.agent(learningChange.agent)}>{learningChange.agent}</Link> ·{" "}
        </>
      )}
      {(base || candidateVersion) && `${[base?.version, candidateVersion].filter(Boolean).join(" → ")} · `}
      {proposedBy ? `proposed by ${proposedBy.name},` : "opened"} <Time value={proposal.createdAt} />
      {proposal.skillId && (
        <>
          {" "}
          · <Link to={to.graph("PROPOSAL", id)}>Provenance</Link>
        </>
      )}
      {!isPage && (
        <>
          {" "}
          · <Link to={to.proposal(id)}>Open as a page</Link>
        </>
      )}
    </>
  );
}
