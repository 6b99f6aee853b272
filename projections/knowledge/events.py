"""The events of an item of knowledge, and of the links between items."""

from typing import ClassVar

from living_skills.enums import Generality, KnowledgeKind, KnowledgeScope, KnowledgeState
from living_skills.excerpts import excerpt
from projections.events import PrivateFact, Reason, because
from projections.knowledge.values import (
    Citations,
    Classification,
    LinkCue,
    LinkKind,
    LinkState,
    Promotion,
    ReuseEffect,
    Statement,
)
from projections.nodes import NodeKind

LINK = "link"


class KnowledgeFact(PrivateFact):
    knowledge: str

    def subject(self) -> str:
        return NodeKind.KNOWLEDGE.key(self.knowledge)


class SourcedFact(KnowledgeFact):
    """Its `project` and `owner` are those of its sources, which can be narrower than the item's."""

    hidden = frozenset({"running", "ended"})

    executions: tuple[str, ...] = ()
    # Those of them that count as support: they found it by themselves, and have not been counted.
    supporting: tuple[str, ...] = ()
    # Changes to the item's `running_sources`.
    running: tuple[str, ...] = ()
    ended: tuple[str, ...] = ()
    # How many citations the content holds.
    citations: int = 0
    content: Citations | None = None

    def evidence(self) -> list[str]:
        return [NodeKind.EXECUTION.key(id) for id in self.executions]

    def citation_ids(self, position: int) -> list[str]:
        return [f"{self.knowledge}#citation-{position}-{index + 1}" for index in range(self.citations)]


class KnowledgeProposed(SourcedFact):
    type = "knowledge.proposed"

    capability: str | None = None
    # The skill's contract had that capability then.
    capability_declared: bool = False
    kind: KnowledgeKind = KnowledgeKind.OBSERVATION
    generality: Generality | None = None
    # The agent that learned it, when another actor remembers on its behalf.
    agent: str | None = None
    content: Statement | None = None

    def summary(self) -> str:
        return f"Remembered: {excerpt(self.content.text)}" if self.content else "Knowledge remembered"


class KnowledgeRestated(SourcedFact):
    type = "knowledge.restated"

    def summary(self) -> str:
        runs = f" in {len(self.executions)} more run(s)" if self.executions else ", with new evidence"
        return f"Known knowledge was found again{runs}"


class ReclassifiedFact(KnowledgeFact):
    # After a promotion it names a project or agent that the event's audience may not see.
    hidden = frozenset({"before"})

    before: Classification


class KnowledgeJudged(ReclassifiedFact):
    """A person changed an item's state."""

    state: ClassVar[KnowledgeState]

    content: Reason | None = None

    def summary(self) -> str:
        return f"Knowledge {self.type.partition('.')[2]}{because(self.content)}"


class KnowledgeConfirmed(KnowledgeJudged):
    type = "knowledge.confirmed"
    state = KnowledgeState.CONFIRMED


class KnowledgeChallenged(KnowledgeJudged):
    type = "knowledge.challenged"
    state = KnowledgeState.CHALLENGED


class KnowledgeInvalidated(KnowledgeJudged):
    """It was true until `occurred_at`."""

    type = "knowledge.invalidated"
    state = KnowledgeState.INVALIDATED


class KnowledgeDisproved(KnowledgeJudged):
    """It never was true."""

    type = "knowledge.disproved"
    state = KnowledgeState.DISPROVED


class KnowledgeDeprecated(KnowledgeJudged):
    """It may be true, but no longer matters."""

    type = "knowledge.deprecated"
    state = KnowledgeState.DEPRECATED


class KnowledgeSuperseded(KnowledgeJudged):
    type = "knowledge.superseded"
    state = KnowledgeState.SUPERSEDED

    successor: str

    def cause(self) -> str:
        return NodeKind.KNOWLEDGE.key(self.successor)


class KnowledgeCorrected(KnowledgeSuperseded):
    """Superseded by words that the person wrote."""

    type = "knowledge.corrected"


class KnowledgePromoted(ReclassifiedFact):
    """`project` and `owner` are the item's from now on. Its earlier events keep theirs."""

    type = "knowledge.promoted"

    content: Promotion | None = None

    def summary(self) -> str:
        return f"Knowledge promoted to the {KnowledgeScope.of(self.project, self.owner)}{because(self.content)}"


class KnowledgeErased(ReclassifiedFact):
    type = "knowledge.erased"
    erases_subject = True

    reason: str

    def summary(self) -> str:
        return f"The content of an item of knowledge was erased: {excerpt(self.reason)}"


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


class LinkFact(PrivateFact):
    """Seen only by those who see both items. It holds no free text."""

    link: str
    knowledge: str
    other: str

    def subject(self) -> str:
        return f"{LINK}:{self.link}"

    def evidence(self) -> list[str]:
        return [NodeKind.KNOWLEDGE.key(id) for id in (self.knowledge, self.other)]


class KnowledgeLinked(LinkFact):
    type = "knowledge.linked"

    kind: LinkKind
    cue: LinkCue
    overlap: float

    def summary(self) -> str:
        if self.kind is LinkKind.RESTATEMENT:
            return "An item of knowledge was linked to the one that it restates"
        return f"Two items of knowledge were linked for review: likely a {self.kind.replace('_', '-')}"


class KnowledgeLinkClosed(LinkFact):
    type = "knowledge.link_closed"

    state: LinkState

    def summary(self) -> str:
        return f"A link between two items of knowledge was {self.state}"
