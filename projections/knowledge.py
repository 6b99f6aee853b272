"""Knowledge: what was learned, kept apart from every skill's files."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from typing import Any, ClassVar

from projections.documents import Change, Document, Opaque, create, record, update
from projections.events import Actor, Event, Fact, Reason, Value, because, excerpt
from projections.nodes import NodeKind


class KnowledgeState(StrEnum):
    PROPOSED = "proposed"
    CONFIRMED = "confirmed"
    CHALLENGED = "challenged"
    INVALIDATED = "invalidated"
    DISPROVED = "disproved"
    DEPRECATED = "deprecated"
    SUPERSEDED = "superseded"


class ReuseEffect(StrEnum):
    HELPED = "helped"
    NO_EFFECT = "no_effect"
    CONTRADICTED = "contradicted"


class KnowledgeFact(Fact):
    knowledge: str

    def subject(self) -> str:
        return NodeKind.KNOWLEDGE.key(self.knowledge)


class Statement(Value):
    text: str
    context: dict[str, str]
    # Equal for the same statement in the same context.
    fingerprint: str


class SourcedFact(KnowledgeFact):
    executions: tuple[str, ...] = ()

    def evidence(self) -> list[str]:
        return [NodeKind.EXECUTION.key(id) for id in self.executions]


class KnowledgeProposed(SourcedFact):
    type = "knowledge.proposed"

    capability: str | None = None
    content: Statement | None = None

    def summary(self) -> str:
        return f"Remembered: {excerpt(self.content.text)}" if self.content else "Knowledge remembered"


class KnowledgeRestated(SourcedFact):
    """More runs led to a statement that is already known."""

    type = "knowledge.restated"

    # How many of them had not been given it as a hint.
    independent: int

    def summary(self) -> str:
        return f"Known knowledge was found again in {len(self.executions)} more run(s)"


class KnowledgeJudged(KnowledgeFact):
    """A person changed an item's state."""

    state: ClassVar[KnowledgeState]

    content: Reason | None = None

    def summary(self) -> str:
        return f"Knowledge {self.state}{because(self.content)}"


class KnowledgeConfirmed(KnowledgeJudged):
    type = "knowledge.confirmed"
    state = KnowledgeState.CONFIRMED


class KnowledgeInvalidated(KnowledgeJudged):
    type = "knowledge.invalidated"
    state = KnowledgeState.INVALIDATED


class ReuseFact(KnowledgeFact):
    execution: str

    def cause(self) -> str:
        return NodeKind.EXECUTION.key(self.execution)


class KnowledgeUsed(ReuseFact):
    type = "knowledge.used"

    def summary(self) -> str:
        return "Knowledge was reused"


class KnowledgeOutcome(ReuseFact):
    type = "hint.outcome"

    effect: ReuseEffect

    def summary(self) -> str:
        return f"A run reported a hint's effect: {self.effect.replace('_', ' ')}"


class KnowledgeErased(KnowledgeFact):
    type = "knowledge.erased"
    erases_subject = True

    reason: str

    def summary(self) -> str:
        return f"The content of an item of knowledge was erased: {excerpt(self.reason)}"


@record
class Knowledge(Document):
    collection = "knowledge"
    indexes = (("since",), ("skill_id", "since"), ("skill_id", "state", "since"))
    subject_kind = NodeKind.KNOWLEDGE

    content: str
    context: Opaque
    skill_id: str | None
    capability: str | None
    state: KnowledgeState = KnowledgeState.PROPOSED
    state_reason: str | None = None
    source_count: int
    support_count: int
    contradiction_count: int = 0
    usage_count: int = 0
    created_by: Actor
    created_at: datetime
    updated_at: datetime
    last_used_at: datetime | None = None
    erased: bool = False
    # The `KnownStatement`s that lead here.
    statement_ids: tuple[str, ...] = ()

    @property
    def confidence(self) -> float:
        """Laplace's rule of succession: 0.5 with no evidence, and never quite 0 or 1."""
        return (self.support_count + 1) / (self.support_count + self.contradiction_count + 2)


@record
class KnownStatement(Document):
    """The item that holds a statement, by the statement's fingerprint."""

    collection = "known_statements"

    knowledge_id: str


def project(event: Event) -> Iterator[Change[Any]]:
    fact = event.fact
    if isinstance(fact, KnowledgeProposed):
        yield create(_proposed(fact, event))
        if fact.content:
            yield create(KnownStatement(id=fact.content.fingerprint, knowledge_id=fact.knowledge))
    elif isinstance(fact, KnowledgeFact):
        yield update(Knowledge, fact.knowledge, lambda item: _advanced(item, event))


def _proposed(fact: KnowledgeProposed, event: Event) -> Knowledge:
    return Knowledge(
        id=fact.knowledge,
        project=fact.project,
        owner=fact.owner,
        content=fact.content.text if fact.content else "",
        context=fact.content.context if fact.content else {},
        statement_ids=(fact.content.fingerprint,) if fact.content else (),
        skill_id=fact.skill,
        capability=fact.capability,
        source_count=len(fact.executions),
        support_count=len(fact.executions),
        created_by=event.actor,
        created_at=event.recorded_at,
        updated_at=event.recorded_at,
    )


def _advanced(item: Knowledge, event: Event) -> Knowledge:
    match fact := event.fact:
        case KnowledgeRestated():
            return replace(
                item,
                source_count=item.source_count + len(fact.executions),
                support_count=item.support_count + fact.independent,
                updated_at=event.recorded_at,
            )
        case KnowledgeJudged():
            reason = fact.content.text if fact.content else None
            return replace(item, state=fact.state, state_reason=reason, updated_at=event.recorded_at)
        case KnowledgeUsed():
            return replace(item, usage_count=item.usage_count + 1, last_used_at=event.recorded_at)
        case KnowledgeOutcome():
            return replace(
                item,
                support_count=item.support_count + (fact.effect is ReuseEffect.HELPED),
                contradiction_count=item.contradiction_count + (fact.effect is ReuseEffect.CONTRADICTED),
            )
        case KnowledgeErased():
            return replace(item, erased=True, content="", context={}, state_reason=None, statement_ids=())
    return item
