"""Proposals: what should change in a skill, and on what evidence."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from typing import Any

from projections.documents import Change, Document, compound_id, create, record, update, upsert
from projections.events import Actor, Event, Fact, Reason, Value, because, excerpt
from projections.nodes import NodeKind
from projections.skills import Vetting

_APPROVALS_KEPT = 20
_PROPOSERS_KEPT = 20


class ProposalState(StrEnum):
    DRAFT = "draft"
    OPEN = "open"
    APPROVED = "approved"
    APPLIED = "applied"
    REJECTED = "rejected"
    STALE = "stale"


# With a change, and ready for a decision.
WAITING = (ProposalState.OPEN, ProposalState.APPROVED)


class ProposalKind(StrEnum):
    SKILL_CHANGE = "skill_change"
    NEW_SKILL = "new_skill"
    INSTRUCTIONS = "instructions"


class Bump(StrEnum):
    MAJOR = "major"
    MINOR = "minor"
    PATCH = "patch"


class KeptFinding(Value):
    severity: str
    code: str
    file: str
    line: int | None = None
    message: str
    remedy: str


class Argument(Value):
    problem: str
    expected_effect: str = ""
    findings: tuple[KeptFinding, ...] = ()


class Findings(Value):
    findings: tuple[KeptFinding, ...] = ()


class Clash(Value):
    """Why a change does not fit the current version. No `path` is the package as a whole."""

    path: str | None = None
    message: str


class Clashes(Value):
    conflicts: tuple[Clash, ...]


class Approver(Value):
    actor: Actor
    at: datetime


class ProposalFact(Fact):
    proposal: str
    kind: ProposalKind

    def subject(self) -> str:
        return NodeKind.PROPOSAL.key(self.proposal)


class CitingFact(ProposalFact):
    """It names only what everyone who sees the event may see. The rest has events of its own."""

    executions: tuple[str, ...] = ()
    knowledge: tuple[str, ...] = ()
    # Evidence outside the log, such as the turns of a journal.
    references: tuple[str, ...] = ()

    def evidence(self) -> list[str]:
        return [*map(NodeKind.EXECUTION.key, self.executions), *map(NodeKind.KNOWLEDGE.key, self.knowledge)]


class CandidateFact(ProposalFact):
    """A package that would replace a base. A new skill has no base."""

    base_version: str | None = None
    base_digest: str | None = None
    candidate_version: str
    candidate_digest: str
    # Of the candidate with its version number left aside.
    unversioned_digest: str
    # In the base or in the candidate.
    has_cases: bool = False

    def packages(self) -> list[str]:
        return [self.candidate_digest]


class ProposalDrafted(CitingFact):
    type = "skill.proposal.drafted"

    skill: str
    base_version: str
    patterns: tuple[str, ...] = ()
    content: Argument | None = None

    def summary(self) -> str:
        problem = f": {excerpt(self.content.problem)}" if self.content else ""
        return f"A draft proposal for {self.skill} {self.base_version} was opened{problem}"


class SkillProposed(CitingFact, CandidateFact):
    """It opens a proposal, or gives a draft its change."""

    type = "skill.proposed"

    skill: str
    bump: Bump
    capabilities: tuple[str, ...] = ()
    required_evaluations: tuple[str, ...] = ()
    content: Argument | None = None

    def summary(self) -> str:
        problem = f": {excerpt(self.content.problem)}" if self.content and self.content.problem else ""
        what = f"Change to {self.skill} {self.base_version}" if self.base_version else f"New skill {self.skill}"
        return f"{what} proposed{problem}"


class EvidenceCited(CitingFact):
    type = "skill.proposal.cited"

    def summary(self) -> str:
        return f"Evidence was cited for a change to {self.skill}"

    def cause(self) -> str:
        return self.subject()


class ProposalRebased(CandidateFact):
    type = "skill.proposal.rebased"

    content: Findings | None = None

    def summary(self) -> str:
        return f"A proposal was rebased on {self.skill} {self.base_version}"


class ProposalWentStale(ProposalFact):
    type = "skill.proposal.stale"

    current_version: str
    content: Clashes | None = None

    def summary(self) -> str:
        return f"A proposal went stale: {self.skill} has moved on to {self.current_version}"


class SkillApproved(ProposalFact):
    type = "skill.approved"

    candidate_digest: str

    def summary(self) -> str:
        return f"Change to {self.skill} approved"


class SkillApplied(ProposalFact):
    type = "skill.applied"

    version: str
    vetting: Vetting
    evaluation: str | None = None
    # Why the gate was overridden.
    content: Reason | None = None

    def summary(self) -> str:
        how = "" if self.vetting is Vetting.EVALUATED else f", {self.vetting.replace('_', ' ')}"
        return f"Change to {self.skill} applied as {self.version}{how}{because(self.content)}"

    def evidence(self) -> list[str]:
        return [NodeKind.EVALUATION.key(self.evaluation)] if self.evaluation else []


class SkillRejected(ProposalFact):
    type = "skill.rejected"

    content: Reason | None = None

    def summary(self) -> str:
        return f"Change to {self.skill} rejected{because(self.content)}"


class ProposalErased(ProposalFact):
    type = "skill.proposal.erased"
    erases_subject = True

    reason: str

    def summary(self) -> str:
        return f"The text of a proposal was erased: {excerpt(self.reason)}"


@record
class Proposal(Document):
    collection = "proposals"
    indexes = (("since",), ("state", "since"), ("skill_id", "since"), ("skill_id", "state", "since"))
    subject_kind = NodeKind.PROPOSAL

    kind: ProposalKind
    state: ProposalState
    skill_id: str
    problem: str = ""
    expected_effect: str = ""
    # The failure patterns that opened it as a draft.
    pattern_ids: tuple[str, ...] = ()
    created_by: Actor
    created_at: datetime
    # None for a new skill.
    base_version: str | None = None
    # From here to `findings`, a draft has none.
    base_digest: str | None = None
    proposed_by: Actor | None = None
    bump: Bump = Bump.MINOR
    candidate_version: str | None = None
    candidate_digest: str | None = None
    has_cases: bool = False
    capabilities: tuple[str, ...] = ()
    required_evaluations: tuple[str, ...] = ()
    findings: tuple[KeptFinding, ...] = ()
    # Of the present candidate.
    approvals: tuple[Approver, ...] = ()
    # While it is stale: the version that it does not fit, and why.
    stale_at_version: str | None = None
    conflicts: tuple[Clash, ...] = ()
    published_version: str | None = None
    vetting: Vetting | None = None
    # The evaluation that it was applied on, or in spite of.
    evaluation_id: str | None = None
    decided_by: Actor | None = None
    decided_at: datetime | None = None
    decision_reason: str | None = None
    erased: bool = False


@record
class ProposalQueue(Document):
    """What waits for a person, so that a transaction can hold the cap."""

    collection = "proposal_queues"

    draft_ids: tuple[str, ...] = ()
    open_ids: tuple[str, ...] = ()


@record
class KnownCandidate(Document):
    """The latest proposals that have had these bytes, whatever their version number."""

    collection = "known_candidates"

    proposal_ids: tuple[str, ...] = ()


def about(proposal: Proposal) -> dict[str, Any]:
    """The fields that every fact about it has."""
    place = {"project": proposal.project, "owner": proposal.owner}
    return {"proposal": proposal.id, "kind": proposal.kind, "skill": proposal.skill_id, **place}


def queue_id(kind: ProposalKind, skill: str | None, project: str | None, owner: str | None = None) -> str:
    """New skills share a queue, or a new name would get round the cap. Each audience has its own."""
    return compound_id(kind, None if kind is ProposalKind.NEW_SKILL else skill, project, owner)


def known_candidate_id(skill: str | None, unversioned_digest: str) -> str:
    return compound_id(skill, unversioned_digest)


def project(event: Event) -> Iterator[Change[Any]]:
    fact = event.fact
    if not isinstance(fact, ProposalFact) or isinstance(fact, EvidenceCited):
        return
    if isinstance(fact, ProposalDrafted | SkillProposed):
        blank = Proposal(
            id=fact.proposal,
            project=fact.project,
            owner=fact.owner,
            kind=fact.kind,
            state=ProposalState.DRAFT,
            skill_id=fact.skill,
            created_by=event.actor,
            created_at=event.recorded_at,
        )
        is_draft = isinstance(fact, ProposalDrafted)
        yield create(_advanced(blank, event)) if is_draft else upsert(blank, lambda old: _advanced(old, event))
    else:
        yield update(Proposal, fact.proposal, lambda proposal: _advanced(proposal, event))

    if not isinstance(fact, SkillApproved | ProposalErased):
        queue = ProposalQueue(id=queue_id(fact.kind, fact.skill, fact.project, fact.owner))
        yield upsert(queue, lambda old: _queued(old, fact))
    if isinstance(fact, CandidateFact):
        yield upsert(
            KnownCandidate(id=known_candidate_id(fact.skill, fact.unversioned_digest)),
            lambda old: replace(old, proposal_ids=_listing(old.proposal_ids, fact.proposal, True)[-_PROPOSERS_KEPT:]),
        )


def _queued(queue: ProposalQueue, fact: ProposalFact) -> ProposalQueue:
    return replace(
        queue,
        draft_ids=_listing(queue.draft_ids, fact.proposal, isinstance(fact, ProposalDrafted)),
        open_ids=_listing(queue.open_ids, fact.proposal, isinstance(fact, CandidateFact)),
    )


def _listing(ids: tuple[str, ...], id: str, is_listed: bool) -> tuple[str, ...]:
    others = tuple(other for other in ids if other != id)
    return (*others, id) if is_listed else others


def _advanced(proposal: Proposal, event: Event) -> Proposal:
    match fact := event.fact:
        case ProposalDrafted():
            problem = fact.content.problem if fact.content else ""
            return replace(proposal, base_version=fact.base_version, pattern_ids=fact.patterns, problem=problem)
        case SkillProposed():
            said = fact.content or Argument(problem="")
            return replace(
                _with_candidate(proposal, fact, said.findings),
                problem=said.problem or proposal.problem,
                expected_effect=said.expected_effect,
                proposed_by=event.actor,
                erased=False,
                bump=fact.bump,
                capabilities=fact.capabilities,
                required_evaluations=fact.required_evaluations,
            )
        case ProposalRebased():
            return _with_candidate(proposal, fact, fact.content.findings if fact.content else ())
        case SkillApproved():
            approvals = (*proposal.approvals, Approver(actor=event.actor, at=event.recorded_at))
            return replace(proposal, state=ProposalState.APPROVED, approvals=approvals[-_APPROVALS_KEPT:])
        case ProposalWentStale():
            return replace(
                proposal,
                state=ProposalState.STALE,
                approvals=(),
                stale_at_version=fact.current_version,
                conflicts=fact.content.conflicts if fact.content else (),
            )
        case SkillApplied():
            return replace(
                _decided(proposal, ProposalState.APPLIED, event, fact.content),
                published_version=fact.version,
                vetting=fact.vetting,
                evaluation_id=fact.evaluation,
            )
        case SkillRejected():
            return _decided(proposal, ProposalState.REJECTED, event, fact.content)
        case ProposalErased():
            return replace(
                proposal, problem="", expected_effect="", findings=(), conflicts=(), decision_reason=None, erased=True
            )
    return proposal


def _with_candidate(proposal: Proposal, fact: CandidateFact, findings: tuple[KeptFinding, ...]) -> Proposal:
    return replace(
        proposal,
        state=ProposalState.OPEN,
        base_version=fact.base_version,
        base_digest=fact.base_digest,
        candidate_version=fact.candidate_version,
        candidate_digest=fact.candidate_digest,
        has_cases=fact.has_cases,
        findings=findings,
        approvals=(),
        stale_at_version=None,
        conflicts=(),
    )


def _decided(proposal: Proposal, state: ProposalState, event: Event, reason: Reason | None) -> Proposal:
    return replace(
        proposal,
        state=state,
        stale_at_version=None,
        conflicts=(),
        decided_by=event.actor,
        decided_at=event.recorded_at,
        decision_reason=reason.text if reason else None,
    )
