"""The past of a running total, at a fixed cost.

Every run of a skill changes its totals, so folding one again from the start would take ever longer. Such a document
lists the events that it has folded since its last checkpoint instead. Any earlier state is then one checkpoint plus
at most `SPAN` events, found by position.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from projections.copying import replace
from projections.documents import Change, Document, record, upsert

SPAN = 64
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


@record
class Running(Document):
    # Positions of the events since the last checkpoint.
    trail: tuple[int, ...] = ()


R = TypeVar("R", bound=Running)


@record
class Checkpoint(Document):
    """A running document as the event at `since` left it. It never changes."""

    collection = "checkpoints"
    indexes = (("origin", "since"), ("origin", "_id"))

    origin: str
    trail: tuple[int, ...]
    state: str

    def restored(self, kind: type[R]) -> R:
        document: R = _adapter(kind).validate_json(self.state)
        return document


def origin_of(document: Running) -> str:
    return f"{document.collection}/{document.id}"


def checkpoint_id(origin: str, position: int) -> str:
    return f"{origin}/{position:015d}"


def advance(initial: R, position: int, fold: Callable[[R], R]) -> Iterator[Change[Any]]:
    """Like `upsert`. One event may advance a document only once."""
    due: list[Checkpoint] = []
    origin = origin_of(initial)
    id = checkpoint_id(origin, position)

    def advanced(before: R) -> R:
        trail = (*before.trail, position)
        if len(trail) < SPAN:
            return replace(fold(before), trail=trail)
        after = replace(fold(before), trail=(), since=before.since, revised=position)
        state = _adapter(type(after)).dump_json(after).decode()
        due.append(Checkpoint(id=id, project=after.project, origin=origin, trail=trail, state=state))
        return after

    # An event's changes are applied in order, which is how the second learns what the first has found.
    yield upsert(initial, advanced)
    yield Change(Checkpoint, id, lambda _: due.pop() if due else None, is_new=True)
