"""Reading projections: in one workspace, as one audience, now or at an earlier position."""

from asyncio import Future
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, cast

from app.infra.store import driver
from app.infra.store.blobs import Blobs
from app.infra.store.codec import read_document, sha256
from app.infra.store.conditions import Where, as_query, holds
from app.infra.store.driver import Row
from app.infra.store.log import Audience, EventFilter, Log
from app.infra.store.mongo import Mongo, row_id
from living_skills.errors import InvalidInput
from projections.catalog import fold
from projections.documents import D, Document, Key

_BATCH_ROWS = 20_000
# Each is a stage of the first one, and MongoDB may allow a pipeline only 200.
_PIPELINES_AT_ONCE = 150
_LONGEST_REFILL = 2000


@dataclass(frozen=True)
class Selection(Generic[D]):
    kind: type[D]
    where: Where = field(default_factory=dict)
    # Conditions on fields that later events can change. For the past they are tested on rewound documents.
    while_: Where = field(default_factory=dict)
    order: Literal["newest", "id"] = "newest"
    # For a list that grows with the log: how to know its length without reading it.
    counting: "Counting | None" = None
    # What still holds of any document that has ever met `while_`. It lets an index narrow the past.
    ever: Where = field(default_factory=dict)


@dataclass(frozen=True)
class Sum:
    """The numbers at these paths, added up over the selected documents. With no paths, how many those are."""

    selection: Selection[Any]
    paths: tuple[str, ...] = ()


@dataclass(frozen=True)
class Counting:
    # The conditions that an index serves. A count has to read every document that meets them.
    indexed: tuple[str, ...]
    # Running totals that add up to the list's present length, where some are kept.
    kept: tuple[Sum, ...] = ()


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
    # A head's. With it, the kinds that change rarely are read through the cache, and may be no newer than that head.
    cache_mark: str | None = None
    # What has been worked out about that position. The past never changes, and a view lasts for one request.
    worked_out: dict[Key, Future[Any]] = field(default_factory=dict, init=False, compare=False)

    def at(self, position: int | None) -> "View":
        return replace(self, position=position)

    async def get(self, kind: type[D], id: str) -> D | None:
        return (await self.get_many(kind, [id])).get(id)

    async def get_many(self, kind: type[D], ids: Iterable[str]) -> dict[str, D]:
        """Those of the documents that exist and are visible."""
        known = {id: self.at_hand(kind, id) for id in ids}
        wanted = [row_id(self.workspace, id) for id, document in known.items() if document is None]
        rows = await self.mongo.rows_by_id(kind.collection, self.workspace, wanted)
        read = [read_document(kind, row) for row in rows]
        if cached := self._cache_key(kind):
            keep, pairs = self.mongo.read_cache.keep, zip(read, rows, strict=True)
            read = [keep((cached, document.id), [document], [row])[0] for document, row in pairs]
        found = list(filter(self._is_in_scope, read))
        return {document.id: document for document in (*filter(None, known.values()), *await self._rewound(found))}

    def at_hand(self, kind: type[D], id: str) -> D | None:
        """A visible document that needs no reading, because it was read before and has not changed."""
        cached = self._cache_key(kind)
        kept = self.mongo.read_cache.get((cached, id)) if cached else None
        return cast(D, kept[0]) if kept and self._is_in_scope(kept[0]) else None

    async def find(self, selection: Selection[D], limit: int = 0, without: Sequence[str] = ()) -> list[D]:
        """In no particular order. The fields in `without` are not read, and get their defaults."""
        left_out = dict.fromkeys(without, False) or None
        query, kind = await self._query(selection), selection.kind
        rows = await self.mongo[kind.collection].find(query, left_out, limit=limit, batch_size=_BATCH_ROWS).to_list()
        return await self._rewound([read_document(kind, row) for row in rows])

    async def first(self, selection: Selection[D], count: int) -> list[D]:
        """In the selection's order."""
        return (await self.page(selection, count)).items

    async def page(self, selection: Selection[D], first: int, after: str | None = None) -> Page[D]:
        return (await self.pages([PageRequest(selection, first, after)]))[0]

    async def pages(self, requests: Sequence[PageRequest[D]]) -> list[Page[D]]:
        """Many pages in one round trip, such as the runs of each skill in a list."""
        found: list[list[D]] = [[] for _ in requests]
        cursors = {index: request.after for index, request in enumerate(requests)}
        more = 1
        while cursors:
            sizes = {index: requests[index].first + more for index in cursors}
            pipelines = [self._page_of(requests[index].selection, sizes[index], cursors[index]) for index in cursors]
            read = dict(zip(cursors, await self._documents(pipelines), strict=True))
            then = await self._as_they_were([document for documents in read.values() for document in documents])
            cursors = {}
            for index, documents in read.items():
                selection = requests[index].selection
                found[index] += self._matching(selection, documents, then)
                # In the past, some turn out not to have matched then. The next batch is larger.
                if len(found[index]) <= requests[index].first and len(documents) == sizes[index]:
                    cursors[index] = _cursor_at(selection, documents[-1])
            more = min(4 * more + 20, _LONGEST_REFILL)
        return [
            Page(items, len(documents) > request.first, _cursor_at(request.selection, items[-1]) if items else None)
            for request, documents in zip(requests, found, strict=True)
            for items in [documents[: request.first]]
        ]

    async def counts(self, selections: Sequence[Selection[Any]]) -> list[int]:
        return await self.sums([Sum(selection) for selection in selections])

    async def sums(self, sums: Sequence[Sum]) -> list[int]:
        """Paths are read as they are now, so only a view of the present may name any."""
        pipelines: list[tuple[type[Any], list[Row]]] = []
        for one, query in zip(sums, await self._queries([one.selection for one in sums]), strict=True):
            each = {"$sum": [f"${path}" for path in one.paths]} if one.paths else 1
            stages = [{"$match": query}, {"$group": {"_id": None, "sum": {"$sum": each}}}]
            pipelines.append((one.selection.kind, stages))
        return [rows[0]["sum"] if rows else 0 for rows in await self._run_all(pipelines)]

    async def exceed(self, selections: Sequence[Selection[Any]], most: int) -> list[bool]:
        """Whether each has more documents than that, by its `where` alone."""
        enough: list[Row] = [{"$skip": most}, {"$limit": 1}, {"$count": "count"}]
        pipelines = [(one.kind, [{"$match": {"$and": self._fixed(one)}}, *enough]) for one in selections]
        return [bool(rows) for rows in await self._run_all(pipelines)]

    async def greatest(self, selection: Selection[Any], names: Sequence[str], by: str) -> dict[Any, Any]:
        """For each value of the field `by`, the greatest that the named fields now hold."""
        group = {"_id": f"${by}", "greatest": {"$max": {"$max": [f"${name}" for name in names]}}}
        (rows,) = await self._run_all([(selection.kind, [{"$match": await self._query(selection)}, {"$group": group}])])
        return {row["_id"]: row["greatest"] for row in rows}

    async def refold(self, kind: type[D], events: EventFilter) -> dict[str, D]:
        """Documents computed from the log alone. `events` must match every event that changes them."""
        documents: dict[str, D] = {}
        async for page in self.log.pages(events, up_to=self.position):
            fold(kind, page, into=documents)
        return {id: document for id, document in documents.items() if self.audience.sees(document)}

    def _cache_key(self, kind: type[Document]) -> tuple[object, ...] | None:
        """Names the state of the kind's documents, or is None if they are not cached."""
        if kind.is_constant:
            return self.workspace, kind
        is_cached = kind.changes_rarely and self.position is None and self.cache_mark is not None
        return (self.workspace, kind, self.cache_mark) if is_cached else None

    def _page_key(self, kind: type[Document], stages: Sequence[Row]) -> tuple[object, ...] | None:
        # A list of constant documents still grows. A cursor may be of any length, and so is hashed.
        cached = self._cache_key(kind) if kind.changes_rarely else None
        return cached and (cached, "page", sha256(repr(stages)))

    async def _documents(self, pipelines: Sequence[tuple[type[D], Sequence[Row]]]) -> list[Sequence[D]]:
        keys = [self._page_key(kind, stages) for kind, stages in pipelines]
        cache = self.mongo.read_cache
        found = {index: kept for index, key in enumerate(keys) if key and (kept := cache.get(key)) is not None}
        unread = {index: pipeline for index, pipeline in enumerate(pipelines) if index not in found}
        for (index, (kind, _)), rows in zip(unread.items(), await self._run_all([*unread.values()]), strict=True):
            documents = [read_document(kind, row) for row in rows]
            found[index] = cache.keep(keys[index], documents, rows) if keys[index] else documents
        return [found[index] for index in range(len(pipelines))]

    def _scope(self) -> Row:
        scope = {"workspace": self.workspace, **self.audience.where()}
        return scope if self.position is None else {**scope, "since": {"$lte": self.position}}

    def _is_in_scope(self, document: Document) -> bool:
        return (self.position is None or document.since <= self.position) and self.audience.sees(document)

    def _fixed(self, selection: Selection[D]) -> list[Row]:
        return [self._scope(), *as_query(selection.where), *as_query({} if self.position is None else selection.ever)]

    def _page_of(self, selection: Selection[D], size: int, after: str | None) -> tuple[type[D], list[Row]]:
        """For the past, a document that has changed since is a candidate whatever it holds now."""
        conditions, changing = self._fixed(selection), as_query(selection.while_)
        if self.position is None or not changing:
            conditions += changing
        else:
            conditions.append({"$or": [{"$and": changing}, {"revised": {"$gt": self.position}}]})
        if after is not None and selection.order == "id":
            conditions.append({"_id": {"$gt": row_id(self.workspace, after)}})
        elif after is not None:
            conditions.append({"since": {"$lt": number_cursor(after)}})
        order = {"since": -1} if selection.order == "newest" else {"_id": 1}
        return selection.kind, [{"$match": {"$and": conditions}}, {"$sort": order}, {"$limit": size}]

    def _matching(self, selection: Selection[D], documents: Sequence[D], then: dict[Key, D | None]) -> list[D]:
        matching = []
        for document in documents:
            if (key := (selection.kind, document.id)) not in then:
                matching.append(document)
            elif (earlier := then[key]) and holds(earlier, selection.while_):
                matching.append(earlier)
        return matching

    async def _query(self, selection: Selection[D]) -> Row:
        return (await self._queries([selection]))[0]

    async def _queries(self, selections: Sequence[Selection[Any]]) -> list[Row]:
        """Exact for the past too, at the cost of folding again each selected document that has changed since."""
        queries = [{"$and": self._fixed(one) + as_query(one.while_)} for one in selections]
        doubtful = {
            index: one
            for index, one in enumerate(selections)
            if self.position is not None
            and (as_query(one.while_) or (one.kind.changes_audience and self.audience.where()))
        }
        later: Row = {"revised": {"$gt": self.position}}
        found = await self._run_all(
            [(one.kind, [{"$match": {"$and": [*self._fixed(one), later]}}]) for one in doubtful.values()]
        )
        changed = {
            index: [read_document(doubtful[index].kind, row) for row in rows]
            for index, rows in zip(doubtful, found, strict=True)
        }
        then = await self._as_they_were([document for documents in changed.values() for document in documents])
        exact: dict[int, Row] = {}
        for index, one in doubtful.items():
            matched = [row_id(self.workspace, document.id) for document in self._matching(one, changed[index], then)]
            unchanged = {"$and": [*as_query(one.while_), {"revised": {"$lte": self.position}}]}
            exact[index] = {"$and": self._fixed(one), "$or": [unchanged, {"_id": {"$in": matched}}]}
        return [exact.get(index, query) for index, query in enumerate(queries)]

    async def _run_all(self, pipelines: Sequence[tuple[type[D], Sequence[Row]]]) -> list[list[Row]]:
        if len(pipelines) == 1:
            # With no tag to add, MongoDB passes the stored documents on as they are.
            kind, stages = pipelines[0]
            return [await self._aggregate(kind.collection, stages)]
        results: list[list[Row]] = [[] for _ in pipelines]
        tagged: list[Row] = [
            {"coll": kind.collection, "pipeline": [*stages, {"$addFields": {"_of": index}}]}
            for index, (kind, stages) in enumerate(pipelines)
        ]
        for start in range(0, len(tagged), _PIPELINES_AT_ONCE):
            first, *others = tagged[start : start + _PIPELINES_AT_ONCE]
            stages = [*first["pipeline"], *({"$unionWith": other} for other in others)]
            for row in await self._aggregate(first["coll"], stages):
                results[row["_of"]].append(row)
        return results

    async def _aggregate(self, collection: str, stages: Sequence[Row]) -> list[Row]:
        cursor = await driver.aggregate(self.mongo[collection], stages, batchSize=_BATCH_ROWS)
        return cast(list[Row], await cursor.to_list())

    async def _rewound(self, documents: Sequence[D]) -> list[D]:
        then = await self._as_they_were(documents)
        return [earlier for document in documents if (earlier := then.get((type(document), document.id), document))]

    async def _as_they_were(self, documents: Sequence[D]) -> dict[Key, D | None]:
        """Only those that have changed since the position. None for one that the audience could not see then."""
        changed: dict[type[D], set[str]] = defaultdict(set)
        for document in documents:
            if self.position is not None and document.revised > self.position:
                changed[type(document)].add(document.id)
        then: dict[Key, D | None] = {}
        for kind, ids in changed.items():
            earlier = await self.refold(kind, EventFilter(subjects=[f"{kind.subject_kind}:{id}" for id in ids]))
            then |= {(kind, id): earlier.get(id) for id in ids}
        return then


def _cursor_at(selection: Selection[D], document: D) -> str:
    return document.id if selection.order == "id" else str(document.since)


def number_cursor(cursor: str) -> int:
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) < 19):
        raise InvalidInput("`after` is not a cursor of this list. Pass the `endCursor` of the page before.")
    return int(cursor)
