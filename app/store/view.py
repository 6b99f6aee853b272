"""Reading projections: in one workspace, as one audience, now or at an earlier position."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal

from app.errors import InvalidInput
from app.store.blobs import Blobs
from app.store.codec import read_document
from app.store.conditions import Where, as_query, holds
from app.store.log import Audience, EventFilter, Log
from app.store.mongo import Mongo, Row, row_id
from projections.catalog import fold
from projections.documents import D
from projections.nodes import NodeKind

_BATCH_ROWS = 20_000
# Each is a stage of the first one, and MongoDB may allow a pipeline only 200.
_PIPELINES_AT_ONCE = 150


@dataclass(frozen=True)
class Selection(Generic[D]):
    kind: type[D]
    where: Where = field(default_factory=dict)
    # Conditions on fields that later events can change. For the past they are tested on rewound documents.
    while_: Where = field(default_factory=dict)
    order: Literal["newest", "id"] = "newest"


@dataclass(frozen=True)
class PageRequest(Generic[D]):
    selection: Selection[D]
    first: int
    after: str | None = None

    def __post_init__(self) -> None:
        # Refused here, so that one bad cursor does not fail the pages that are read with it.
        if self.after is not None and self.selection.order == "newest":
            number_cursor(self.after)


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
        return (await self.pages([PageRequest(selection, first, after)]))[0]

    async def pages(self, requests: Sequence[PageRequest[D]]) -> list[Page[D]]:
        """Many pages in one round trip, such as the runs of each skill in a list."""
        pipelines: list[tuple[type[D], list[Row]]] = []
        for request in requests:
            query = await self._query(request.selection)
            if request.after is not None:
                query = {"$and": [query, self._past_cursor(request)]}
            order = {"since": -1} if request.selection.order == "newest" else {"_id": 1}
            pipelines.append(
                (request.selection.kind, [{"$match": query}, {"$sort": order}, {"$limit": request.first + 1}])
            )
        pages = []
        for request, rows in zip(requests, await self._run_all(pipelines), strict=True):
            kind, is_by_id = request.selection.kind, request.selection.order == "id"
            items = [read_document(kind, row) for row in rows[: request.first]]
            cursor = None if not items else items[-1].id if is_by_id else str(items[-1].since)
            pages.append(Page(await self._rewound(kind, items), len(rows) > request.first, cursor))
        return pages

    async def counts(self, selections: Sequence[Selection[Any]]) -> list[int]:
        pipelines: list[tuple[type[Any], list[Row]]] = [
            (one.kind, [{"$match": await self._query(one)}, {"$count": "count"}]) for one in selections
        ]
        return [rows[0]["count"] if rows else 0 for rows in await self._run_all(pipelines)]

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
        fixed = [self._scope(), *as_query(selection.where)]
        changing = as_query(selection.while_)
        if self.position is not None and selection.kind.subject_kind == NodeKind.KNOWLEDGE:
            # Promotion widens an item's audience, so what the caller sees now it may not have seen then.
            changing += [{name: test} for name, test in self.audience.where().items()]
        if self.position is None or not changing:
            return {"$and": fixed + changing}
        changed_since = await self._find(selection.kind, {"$and": fixed, "revised": {"$gt": self.position}})
        matched_then = [
            row_id(self.workspace, document.id)
            for document in await self._rewound(selection.kind, changed_since)
            if holds(document, selection.while_)
        ]
        unchanged = {"$and": changing, "revised": {"$lte": self.position}}
        return {"$and": fixed, "$or": [unchanged, {"_id": {"$in": matched_then}}]}

    async def _run_all(self, pipelines: Sequence[tuple[type[D], Sequence[Row]]]) -> list[list[Row]]:
        results: list[list[Row]] = [[] for _ in pipelines]
        tagged: list[Row] = [
            {"coll": kind.collection, "pipeline": [*stages, {"$addFields": {"_of": index}}]}
            for index, (kind, stages) in enumerate(pipelines)
        ]
        for start in range(0, len(tagged), _PIPELINES_AT_ONCE):
            first, *others = tagged[start : start + _PIPELINES_AT_ONCE]
            stages = [*first["pipeline"], *({"$unionWith": other} for other in others)]
            for row in await self.mongo[first["coll"]].aggregate(stages, batchSize=_BATCH_ROWS).to_list():
                results[row["_of"]].append(row)
        return results

    async def _find(self, kind: type[D], query: Row, **options: Any) -> list[D]:
        rows = await self.mongo[kind.collection].find(query, batch_size=_BATCH_ROWS, **options).to_list()
        return [read_document(kind, row) for row in rows]

    async def _rewound(self, kind: type[D], documents: Sequence[D]) -> list[D]:
        position = self.position
        if position is None:
            return list(documents)
        subjects = [f"{kind.subject_kind}:{item.id}" for item in documents if item.revised > position]
        earlier = await self.refold(kind, EventFilter(subjects=subjects)) if subjects else {}
        then = (earlier.get(item.id) if item.revised > position else item for item in documents)
        return [item for item in then if item]

    def _past_cursor(self, request: PageRequest[D]) -> Row:
        if request.selection.order == "id":
            return {"_id": {"$gt": row_id(self.workspace, request.after or "")}}
        return {"since": {"$lt": number_cursor(request.after or "")}}


def number_cursor(cursor: str) -> int:
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) < 19):
        raise InvalidInput("`after` is not a cursor of this list. Pass the `endCursor` of the page before.")
    return int(cursor)
