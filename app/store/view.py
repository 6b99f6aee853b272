"""Reading projections: in one workspace, as one audience, now or at an earlier position."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal

from app.errors import InvalidInput
from app.store.blobs import Blobs
from app.store.codec import read_document
from app.store.log import Audience, EventFilter, Log
from app.store.mongo import Mongo, Row, row_id
from projections.catalog import fold
from projections.documents import D


@dataclass(frozen=True)
class Between:
    """Matches values from `low` to `high`, both included. None leaves that side open."""

    low: Any = None
    high: Any = None


# Field → a value, a list of values, or a range. A field given as None is not filtered on.
Where = Mapping[str, Any]


@dataclass(frozen=True)
class Selection(Generic[D]):
    kind: type[D]
    where: Where = field(default_factory=dict)
    # Conditions on fields that later events can change. For the past they are tested on rewound documents.
    while_: Where = field(default_factory=dict)
    order: Literal["newest", "id"] = "newest"


@dataclass(frozen=True)
class Page(Generic[D]):
    items: list[D]
    has_more: bool
    end_cursor: str | None


@dataclass(frozen=True)
class View:
    """Every read of a projection goes through here, so no interface can show what its caller may not see."""

    mongo: Mongo
    workspace: str
    log: Log
    blobs: Blobs
    audience: Audience
    # None is the present.
    position: int | None = None

    def at(self, position: int | None) -> "View":
        return replace(self, position=position)

    async def get(self, kind: type[D], id: str) -> D | None:
        return (await self.get_many(kind, [id])).get(id)

    async def get_many(self, kind: type[D], ids: Iterable[str]) -> dict[str, D]:
        """Those of the documents that exist and are visible."""
        wanted = [row_id(self.workspace, id) for id in set(ids)]
        found = await self._find(kind, {**self._scope(), "_id": {"$in": wanted}}) if wanted else []
        return {document.id: document for document in await self._rewound(kind, found)}

    async def find(self, selection: Selection[D], limit: int = 0) -> list[D]:
        """In no particular order."""
        found = await self._find(selection.kind, await self._query(selection), limit=limit)
        return await self._rewound(selection.kind, found)

    async def page(self, selection: Selection[D], first: int, after: str | None = None) -> Page[D]:
        query = await self._query(selection)
        if after is not None:
            query = {"$and": [query, self._past_cursor(selection, after)]}
        order = ("since", -1) if selection.order == "newest" else ("_id", 1)
        found = await self._find(selection.kind, query, sort=[order], limit=first + 1)
        items = found[:first]
        cursor = None if not items else str(items[-1].since) if selection.order == "newest" else items[-1].id
        return Page(await self._rewound(selection.kind, items), len(found) > first, cursor)

    async def count(self, selection: Selection[D]) -> int:
        return await self.mongo[selection.kind.collection].count_documents(await self._query(selection))

    async def refold(self, kind: type[D], events: EventFilter) -> dict[str, D]:
        """Documents computed from the log alone. `events` must match every event that changes them."""
        documents: dict[str, D] = {}
        async for page in self.log.pages(events, up_to=self.position):
            fold(kind, page, into=documents)
        return {id: document for id, document in documents.items() if self.audience.sees(document)}

    def _scope(self) -> Row:
        scope = {"workspace": self.workspace, **self.audience.where()}
        return scope if self.position is None else {**scope, "since": {"$lte": self.position}}

    async def _query(self, selection: Selection[D]) -> Row:
        fixed = {**_conditions(selection.where), **self._scope()}
        changing = _conditions(selection.while_)
        if self.position is None or not changing:
            return fixed | changing
        changed_since = await self._find(selection.kind, {**fixed, "revised": {"$gt": self.position}})
        matched_then = [
            row_id(self.workspace, document.id)
            for document in await self._rewound(selection.kind, changed_since)
            if all(_holds(getattr(document, name), wanted) for name, wanted in selection.while_.items())
        ]
        unchanged = {**changing, "revised": {"$lte": self.position}}
        return {**fixed, "$or": [unchanged, {"_id": {"$in": matched_then}}]}

    async def _find(self, kind: type[D], query: Row, **options: Any) -> list[D]:
        rows = await self.mongo[kind.collection].find(query, batch_size=5000, **options).to_list()
        return [read_document(kind, row) for row in rows]

    async def _rewound(self, kind: type[D], documents: Sequence[D]) -> list[D]:
        position = self.position
        if position is None:
            return list(documents)
        subjects = [f"{kind.subject_kind}:{item.id}" for item in documents if item.revised > position]
        earlier = await self.refold(kind, EventFilter(subjects=subjects)) if subjects else {}
        then = (earlier.get(item.id) if item.revised > position else item for item in documents)
        return [item for item in then if item]

    def _past_cursor(self, selection: Selection[D], cursor: str) -> Row:
        if selection.order == "id":
            return {"_id": {"$gt": row_id(self.workspace, cursor)}}
        return {"since": {"$lt": number_cursor(cursor)}}


def number_cursor(cursor: str) -> int:
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) < 19):
        raise InvalidInput("`after` is not a cursor of this list. Pass the `endCursor` of the page before.")
    return int(cursor)


def _conditions(where: Where) -> Row:
    conditions: Row = {}
    for name, wanted in where.items():
        if isinstance(wanted, list):
            conditions[name] = {"$in": wanted}
        elif isinstance(wanted, Between):
            bounds = {"$gte": wanted.low, "$lte": wanted.high}
            if stated := {operator: bound for operator, bound in bounds.items() if bound is not None}:
                conditions[name] = stated
        elif wanted is not None:
            conditions[name] = {"$eq": wanted}
    return conditions


def _holds(value: Any, wanted: Any) -> bool:
    """What `_conditions` asks of MongoDB, for one value in memory."""
    if isinstance(value, tuple) and wanted is not None:
        return any(_holds(item, wanted) for item in value)
    if isinstance(wanted, list):
        return value in wanted
    if isinstance(wanted, Between):
        above = wanted.low is None or (value is not None and value >= wanted.low)
        return above and (wanted.high is None or (value is not None and value <= wanted.high))
    return wanted is None or bool(value == wanted)
