"""Read-model documents, and the changes that events make to them."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from json.encoder import encode_basestring
from typing import Annotated, Any, ClassVar, Generic, TypeVar, dataclass_transform

from pydantic import BeforeValidator, PlainSerializer

from projections.copying import replace
from projections.events import Event, Fact

T = TypeVar("T")


def _from_json(text: str) -> Any:
    return None if text == "null" else json.loads(text)


def _to_json(value: Any) -> str:
    """Most are None, and the library takes ten times as long to say so."""
    return "null" if value is None else json.dumps(value)


# Callers' JSON is stored as text: BSON refuses some keys and numbers, and gives others a meaning.
Opaque = Annotated[Any, BeforeValidator(_from_json), PlainSerializer(_to_json)]


@dataclass_transform(frozen_default=True, kw_only_default=True)
def record(cls: type[T]) -> type[T]:
    return dataclass(frozen=True, kw_only=True)(cls)


@record
class Document:
    collection: ClassVar[str]
    # Raise it when the stored fields change, or what the folds make of events that a release could write. The next
    # start then rebuilds the collection from the log, as it builds a new one. It is 2 wherever there may be a
    # `project`, which format 1 kept as it was spelled.
    projection_version: ClassVar[int] = 2
    # The store puts the workspace in front of each.
    indexes: ClassVar[tuple[tuple[str, ...], ...]] = ()
    # More indexes, of only the documents whose first field has at least this value. The others cost them nothing.
    partial_indexes: ClassVar[Mapping[tuple[str, ...], object]] = {}
    # For a document that only the events of one subject change, `<subject_kind>:<id>`. Folding those
    # events gives its state at any earlier position.
    subject_kind: ClassVar[str | None] = None
    # Made by one event, and neither changed nor removed by any other.
    is_constant: ClassVar[bool] = False
    # Read far more often than any of its kind changes. Queries may then read it from memory until the next change.
    changes_rarely: ClassVar[bool] = False
    # A later event can change its `project` or `owner`, so who sees it now may not have seen it then.
    changes_audience: ClassVar[bool] = False

    id: str
    # Who may see it, as on a fact.
    project: str | None = None
    owner: str | None = None
    # Positions of the events that made it and last changed it.
    since: int = 0
    revised: int = 0


D = TypeVar("D", bound=Document)
Key = tuple[type[Document], str]
# From a stored document before and after a change: other documents to store with it, or with None to remove.
Consequences = Callable[[D, D], Mapping[Key, Document | None]]


@dataclass(slots=True)
class Change(Generic[D]):
    kind: type[D]
    id: str
    fold: Callable[[D | None], D | None]
    # The document cannot exist yet, so the store need not look for it.
    is_new: bool = False
    consequences: Consequences[D] | None = None

    @property
    def key(self) -> Key:
        return self.kind, self.id

    def apply(self, before: D | None, position: int) -> D | None:
        after = self.fold(before)
        if after is None or after is before:
            return after
        return replace(after, since=before.since if before else position, revised=position)


AreaFold = Callable[[Event], Iterator[Change[Any]]]
FOLDED: dict[AreaFold, tuple[type[Fact], ...]] = {}


def folds(*kinds: type[Fact]) -> Callable[[AreaFold], AreaFold]:
    """Names the facts that an area's `project` is given, with their subclasses. Without it, it is given all."""

    def note(project: AreaFold) -> AreaFold:
        FOLDED[project] = kinds
        return project

    return note


def create(document: D) -> Change[D]:
    return Change(type(document), document.id, lambda _: document, is_new=True)


def ensure(document: D) -> Change[D]:
    """Create the document unless it is there."""
    return Change(type(document), document.id, lambda before: before or document)


def update(kind: type[D], id: str, fold: Callable[[D], D], consequences: Consequences[D] | None = None) -> Change[D]:
    return Change(kind, id, lambda before: before and fold(before), consequences=consequences)


def upsert(initial: D, fold: Callable[[D], D], consequences: Consequences[D] | None = None) -> Change[D]:
    return Change(type(initial), initial.id, lambda before: fold(before or initial), consequences=consequences)


def remove(kind: type[D], id: str) -> Change[D]:
    return Change(kind, id, lambda _: None)


def compound_id(*parts: str | None) -> str:
    """One id from several texts, whatever characters they hold: their JSON array."""
    return f"[{','.join(['null' if part is None else encode_basestring(part) for part in parts])}]"
