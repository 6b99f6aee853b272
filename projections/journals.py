"""Agents' journals: how far each was shipped and distilled, and its turns.

A turn's words stay in its event, and no document copies them. So erasing a journal of any length is one change.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from living_skills.enums import EntryKind
from living_skills.excerpts import excerpt
from projections.copying import replace
from projections.documents import Change, Document, create, folds, record, update, upsert
from projections.events import Event, PrivateFact, Value


class TurnEntry(Value):
    kind: EntryKind
    text: str


class TurnMark(Value):
    id: str
    # The byte of the file at which the turn ends.
    offset: int
    at: datetime | None = None


class Shipment(Value):
    name: str
    bookmark: str
    # In the order of the fact's `turns`.
    entries: tuple[tuple[TurnEntry, ...], ...] = ()


class JournalFact(PrivateFact):
    journal: str
    owner: str

    def subject(self) -> str:
        return f"journal:{self.journal}"


class JournalShipped(JournalFact):
    type = "journal.shipped"
    # Readers may follow the log, and may not read journals.
    hidden = frozenset({"content"})

    offset: int
    # How many turns the journal had before these.
    earlier_turns: int
    turns: tuple[TurnMark, ...] = ()
    content: Shipment | None = None

    def summary(self) -> str:
        return f"{self.owner} shipped {len(self.turns)} turn(s) of a journal"


class JournalDistilled(JournalFact):
    type = "journal.distilled"

    pass_id: str
    turns: int
    offset: int

    def summary(self) -> str:
        return f"The distiller read {self.turns} turn(s) of a journal of {self.owner}"


class JournalErased(JournalFact):
    type = "journal.erased"
    erases_subject = True

    unread_turns: int
    reason: str

    def summary(self) -> str:
        return f"A journal of {self.owner} was erased: {excerpt(self.reason)}"


@record
class Journal(Document):
    collection = "journals"
    indexes = (("since",), ("owner", "since"), ("owner", "has_unread", "since"), ("erased", "shipped_at"))
    subject_kind = "journal"

    agent: str
    shipped_at: datetime
    name: str = ""
    bookmark: str | None = None
    # Counts shipments, so that of two from the same place only the first is taken.
    revision: int = 0
    offset: int = 0
    turn_count: int = 0
    distilled_turns: int = 0
    distilled_offset: int = 0
    has_unread: bool = False
    erased: bool = False

    @property
    def unread_turns(self) -> int:
        return 0 if self.erased else self.turn_count - self.distilled_turns


@record
class JournalTurn(Document):
    """Its words are at `index` in the event at `since`."""

    collection = "journal_turns"
    indexes = (("journal", "number"), ("owner", "since"))

    journal: str
    # From 1, in its journal.
    number: int
    index: int
    offset: int
    at: datetime


@record
class Backlog(Document):
    """The id is the agent's name."""

    collection = "journal_backlogs"
    indexes = (("unread_turns",),)

    unread_turns: int = 0


@folds(JournalFact)
def project(event: Event) -> Iterator[Change[Any]]:
    fact = event.fact
    if isinstance(fact, JournalShipped):
        new = Journal(id=fact.journal, owner=fact.owner, agent=fact.owner, shipped_at=event.recorded_at)
        yield upsert(new, lambda old: _shipped(old, fact, event.recorded_at))
        for index, turn in enumerate(fact.turns):
            yield create(
                JournalTurn(
                    id=turn.id,
                    project=fact.project,
                    owner=fact.owner,
                    journal=fact.journal,
                    number=fact.earlier_turns + index + 1,
                    index=index,
                    offset=turn.offset,
                    at=turn.at or event.recorded_at,
                )
            )
        yield _backlog(fact.owner, len(fact.turns))
    elif isinstance(fact, JournalDistilled):
        yield update(Journal, fact.journal, lambda old: _distilled(old, fact))
        yield _backlog(fact.owner, -fact.turns)
    elif isinstance(fact, JournalErased):
        yield update(Journal, fact.journal, _erased)
        yield _backlog(fact.owner, -fact.unread_turns)


def _shipped(old: Journal, fact: JournalShipped, at: datetime) -> Journal:
    return replace(
        old,
        project=old.project or fact.project,
        name=fact.content.name if fact.content else "",
        bookmark=fact.content.bookmark if fact.content else None,
        shipped_at=at,
        revision=old.revision + 1,
        offset=fact.offset,
        turn_count=old.turn_count + len(fact.turns),
        has_unread=old.has_unread or bool(fact.turns),
    )


def _distilled(old: Journal, fact: JournalDistilled) -> Journal:
    read = old.distilled_turns + fact.turns
    return replace(old, distilled_turns=read, distilled_offset=fact.offset, has_unread=read < old.turn_count)


def _erased(old: Journal) -> Journal:
    return replace(old, name="", bookmark=None, has_unread=False, erased=True)


def _backlog(agent: str, change: int) -> Change[Backlog]:
    return upsert(Backlog(id=agent, owner=agent), lambda old: replace(old, unread_turns=old.unread_turns + change))
