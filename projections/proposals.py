"""Proposals: what should change in a skill, and on what evidence."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from typing import Any

from projections.documents import Change, Document, create, record, update
from projections.events import Actor, Event, Fact, Value, excerpt
from projections.nodes import NodeKind


class ProposalState(StrEnum):
    DRAFT = "draft"
    OPEN = "open"
    APPROVED = "approved"
    APPLIED = "applied"
    REJECTED = "rejected"
    STALE = "stale"


class ProposalKind(StrEnum):
    SKILL_CHANGE = "skill_change"
    NEW_SKILL = "new_skill"
    INSTRUCTIONS = "instructions"


class Bump(StrEnum):
    MAJOR = "major"
    MINOR = "minor"
    PATCH = "patch"


class ProposalFact(Fact):
    proposal: str

    def subject(self) -> str:
        return NodeKind.PROPOSAL.key(self.proposal)


class Argument(Value):
    problem: str
    expected_effect: str


class SkillProposed(ProposalFact):
    type = "skill.proposed"

    skill: str
    kind: ProposalKind
    base_version: str
    bump: Bump
    candidate_version: str
    candidate_digest: str
    executions: tuple[str, ...]
    knowledge: tuple[str, ...]
    content: Argument | None = None

    def summary(self) -> str:
        problem = f": {excerpt(self.content.problem)}" if self.content else ""
        return f"Change to {self.skill} {self.base_version} proposed{problem}"

    def evidence(self) -> list[str]:
        return [*map(NodeKind.EXECUTION.key, self.executions), *map(NodeKind.KNOWLEDGE.key, self.knowledge)]

    def packages(self) -> list[str]:
        return [self.candidate_digest]


class Decision(Value):
    reason: str | None = None


class SkillApproved(ProposalFact):
    type = "skill.approved"

    def summary(self) -> str:
        return f"Change to {self.skill} approved"


class SkillApplied(ProposalFact):
    type = "skill.applied"

    version: str
    content: Decision | None = None

    def summary(self) -> str:
        return f"Change to {self.skill} applied as {self.version}"


class SkillRejected(ProposalFact):
    type = "skill.rejected"

    content: Decision | None = None

    def summary(self) -> str:
        reason = f": {excerpt(self.content.reason)}" if self.content and self.content.reason else ""
        return f"Change to {self.skill} rejected{reason}"


class ProposalWentStale(ProposalFact):
    type = "skill.proposal.stale"

    current_version: str

    def summary(self) -> str:
        return f"A proposal went stale: {self.skill} has moved on to {self.current_version}"


@record
class Proposal(Document):
    collection = "proposals"
    indexes = (("since",), ("state", "since"), ("skill_id", "since"))
    subject_kind = NodeKind.PROPOSAL

    kind: ProposalKind
    state: ProposalState = ProposalState.OPEN
    skill_id: str
    base_version: str
    bump: Bump
    candidate_version: str
    candidate_digest: str
    problem: str
    expected_effect: str
    created_by: Actor
    created_at: datetime
    published_version: str | None = None
    decided_by: Actor | None = None
    decided_at: datetime | None = None
    decision_reason: str | None = None


def project(event: Event) -> Iterator[Change[Any]]:
    fact = event.fact
    if isinstance(fact, SkillProposed):
        yield create(
            Proposal(
                id=fact.proposal,
                kind=fact.kind,
                skill_id=fact.skill,
                base_version=fact.base_version,
                bump=fact.bump,
                candidate_version=fact.candidate_version,
                candidate_digest=fact.candidate_digest,
                problem=fact.content.problem if fact.content else "",
                expected_effect=fact.content.expected_effect if fact.content else "",
                created_by=event.actor,
                created_at=event.recorded_at,
            )
        )
    elif isinstance(fact, ProposalFact):
        yield update(Proposal, fact.proposal, lambda proposal: _advanced(proposal, event))


def _advanced(proposal: Proposal, event: Event) -> Proposal:
    match fact := event.fact:
        case SkillApproved():
            return replace(proposal, state=ProposalState.APPROVED)
        case ProposalWentStale():
            return replace(proposal, state=ProposalState.STALE)
        case SkillApplied() | SkillRejected():
            return replace(
                proposal,
                state=ProposalState.APPLIED if isinstance(fact, SkillApplied) else ProposalState.REJECTED,
                published_version=fact.version if isinstance(fact, SkillApplied) else None,
                decided_by=event.actor,
                decided_at=event.recorded_at,
                decision_reason=fact.content.reason if fact.content else None,
            )
    return proposal
