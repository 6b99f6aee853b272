"""What may happen to knowledge, and who may see it. Pure."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, TypedDict

from app.domain.knowledge.similarity import fingerprints_for
from app.infra.store.log import Placed
from living_skills.enums import KnowledgeScope, KnowledgeState
from living_skills.errors import Conflict, InvalidInput
from projections import knowledge as stored
from projections.events import Reason
from projections.knowledge import Classification, Knowledge


class KnowledgeVerdict(StrEnum):
    """The judgements that need nothing but a reason."""

    CONFIRM = "confirm"
    CHALLENGE = "challenge"
    INVALIDATE = "invalidate"
    DISPROVE = "disprove"
    DEPRECATE = "deprecate"


OFFERED_STATES = [KnowledgeState.CONFIRMED, KnowledgeState.PROPOSED]
# Every other state is retired.
LIVE_STATES = [*OFFERED_STATES, KnowledgeState.CHALLENGED]
_NOT_SUPERSEDED: list[KnowledgeState] = [state for state in KnowledgeState if state is not KnowledgeState.SUPERSEDED]

# What a person may do, and to an item in which states.
ALLOWED: dict[str, list[KnowledgeState]] = {
    KnowledgeVerdict.CONFIRM: _NOT_SUPERSEDED,
    KnowledgeVerdict.CHALLENGE: OFFERED_STATES,
    KnowledgeVerdict.INVALIDATE: [*LIVE_STATES, KnowledgeState.DEPRECATED],
    KnowledgeVerdict.DISPROVE: [*LIVE_STATES, KnowledgeState.DEPRECATED, KnowledgeState.INVALIDATED],
    KnowledgeVerdict.DEPRECATE: LIVE_STATES,
    "correct": _NOT_SUPERSEDED,
    "supersede": _NOT_SUPERSEDED,
    "promote": LIVE_STATES,
}
_FACTS: dict[str, type[stored.KnowledgeJudged]] = {
    KnowledgeVerdict.CONFIRM: stored.KnowledgeConfirmed,
    KnowledgeVerdict.CHALLENGE: stored.KnowledgeChallenged,
    KnowledgeVerdict.INVALIDATE: stored.KnowledgeInvalidated,
    KnowledgeVerdict.DISPROVE: stored.KnowledgeDisproved,
    KnowledgeVerdict.DEPRECATE: stored.KnowledgeDeprecated,
}


class Reclassified(TypedDict):
    knowledge: str
    skill: str | None
    project: str | None
    owner: str | None
    before: Classification


def allowed_actions(item: Knowledge) -> list[str]:
    return [] if item.erased else [str(action) for action, states in ALLOWED.items() if item.state in states]


def check_allowed(item: Knowledge, action: str) -> None:
    if item.erased:
        raise Conflict(f"{item.id} was erased, and nothing more can happen to it.")
    if item.state is KnowledgeState.SUPERSEDED:
        raise Conflict(f"{item.id} is superseded already. Judge its successor, {item.successor_id}.")
    if item.state not in ALLOWED[action]:
        raise Conflict(
            f"{item.id} is {item.state} already, so you cannot {action} it. You can {', '.join(allowed_actions(item))}."
        )


def check_unmodified(item: Knowledge, since: datetime | None) -> None:
    """A judgement, a promotion and a new source are changes. Being used by a run is none."""
    if since and item.updated_at > since:
        raise Conflict(f"{item.id} has changed since you looked, and is now {item.state}. Look at it again first.")


def judge(
    item: Knowledge, verdict: KnowledgeVerdict, reason: str, since: datetime | None = None
) -> stored.KnowledgeJudged:
    check_allowed(item, verdict)
    return _FACTS[verdict](**reclassified(item), occurred_at=since, content=Reason(text=reason))


def supersede(item: Knowledge, successor: Knowledge, reason: str) -> stored.KnowledgeSuperseded:
    """The successor must be live and the item stops being so, which prevents cycles."""
    check_allowed(item, "supersede")
    if successor.id == item.id:
        raise InvalidInput("An item cannot supersede itself. Name another.")
    if successor.erased or successor.state not in LIVE_STATES:
        state = "erased" if successor.erased else successor.state
        raise Conflict(f"{successor.id} is {state}, so it cannot take another's place. Name one that holds.")
    if not Visibility.of(successor).covers(Visibility.of(item)):
        raise Conflict(f"Not everyone who sees {item.id} can see {successor.id}. Promote {successor.id} first.")
    return stored.KnowledgeSuperseded(**reclassified(item), successor=successor.id, content=Reason(text=reason))


def promote(item: Knowledge, scope: KnowledgeScope | None, reason: str) -> stored.KnowledgePromoted:
    """Promotion only widens who sees an item. Reads of the past rely on that."""
    check_allowed(item, "promote")
    wider = {place.scope: place for place in Visibility.of(item).and_wider()[1:] if place.owner is None}
    if not wider:
        raise Conflict(f"{item.id} is known to the whole workspace already.")
    if scope and scope not in wider:
        has = f"has {item.scope} scope" + ("" if item.project else " and no project")
        raise InvalidInput(f"{item.id} {has}. Promote it to the {' or the '.join(wider)}.")
    place = wider[scope or next(iter(wider))]
    return stored.KnowledgePromoted(
        knowledge=item.id,
        skill=item.skill_id,
        project=place.project,
        owner=None,
        before=reclassified(item)["before"],
        content=stored.Promotion(text=reason, fingerprint=fingerprints_for(item)[0]),
    )


def reclassified(item: Knowledge) -> Reclassified:
    before = Classification(
        capability=item.capability, kind=item.kind, state=item.state, project=item.project, owner=item.owner
    )
    return {
        "knowledge": item.id,
        "skill": item.skill_id,
        "project": item.project,
        "owner": item.owner,
        "before": before,
    }


class Visibility(NamedTuple):
    project: str | None = None
    owner: str | None = None

    @classmethod
    def of(cls, thing: Placed) -> "Visibility":
        return cls(thing.project, thing.owner)

    @property
    def scope(self) -> KnowledgeScope:
        return KnowledgeScope.of(*self)

    def and_wider(self) -> list["Visibility"]:
        """The places whose knowledge reaches this one, nearest first."""
        return list(dict.fromkeys([self, Visibility(self.project), Visibility(None, self.owner), Visibility()]))

    def covers(self, other: "Visibility") -> bool:
        """Whoever sees the other sees this."""
        return self in other.and_wider()

    def shared_with(self, other: "Visibility") -> "Visibility | None":
        """Visible only to those who see both. None for two projects or two agents, which share no audience."""
        both = Visibility(self.project or other.project, self.owner or other.owner)
        return both if self.covers(both) and other.covers(both) else None
