"""Reading the edges of many nodes at a cost that does not depend on how many they have."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from app.domain.provenance.nodes import Node, node_of, visible_nodes
from app.domain.provenance.relations import Adjacency, EdgeDirection, adjacencies_with
from app.infra.store.conditions import Between, Where
from app.infra.store.log import EVERYONE
from app.infra.store.view import PageRequest, Selection, View
from projections.executions import Execution
from projections.graph import FOR_EVER, IN_RUNS, Edge, edge_of
from projections.nodes import NodeKind, split_key

# A graph holds no more nodes of one kind, so there is no use in reading many more edges.
_EDGES_AT_ONCE = 250
_FIRST_FEW = 3
_FEW_LISTS = 20
# A visible edge seldom leads to a hidden node, so a page is soon filled up again.
_REFILLS = 5


class EdgePage(NamedTuple):
    """Stored edges come in the order of their ids, and those that a run holds with the newest run first."""

    edges: Sequence[Edge] = ()
    has_more: bool = False
    end_cursor: str | None = None


Pages = dict[Adjacency, EdgePage]


class AdjacencyReader:
    """Returns only current edges whose far end is visible, so that no count or cursor reveals a hidden node."""

    def __init__(self, view: View, start: Node, kinds: Collection[NodeKind] | None = None) -> None:
        """With `kinds`, nodes of other kinds count as hidden."""
        self.kinds = frozenset(kinds or NodeKind)
        self.read: Pages = {}
        self._view = view
        self._nodes = {start.key: start}
        self._visible = {start.key}
        self._asked = {start.key}
        self._full: Collection[NodeKind] = ()

    async def nodes(self, keys: Sequence[str]) -> list[Node]:
        """The far ends of edges that were read."""
        self._nodes |= await visible_nodes(self._view, [key for key in keys if key not in self._nodes])
        return [self._nodes[key] for key in keys if key in self._nodes]

    async def load(self, lists: Iterable[Adjacency], full: Collection[NodeKind]) -> None:
        """Of long lists that lead to the `full` kinds, which have no room left, it reads only the first few."""
        self._full = full
        unread = [one for one in lists if one not in self.read]
        stored = [one for one in unread if one.relation not in IN_RUNS]
        for pages in await asyncio.gather(
            self._first_pages([one for one in unread if one.relation in IN_RUNS]),
            *(self._load_stored([one for one in stored if one.direction is way]) for way in EdgeDirection),
        ):
            self.read |= pages

    async def pages(self, lists: Sequence[Adjacency], first: int, after: str | None = None) -> Pages:
        return await self._pages(dict.fromkeys(lists, after), first)

    async def _pages(self, cursors: dict[Adjacency, str | None], first: int) -> Pages:
        stored = {one: after for one, after in cursors.items() if one.relation not in IN_RUNS}
        to_runs = {
            one: after for one, after in cursors.items() if one not in stored and one.direction is EdgeDirection.IN
        }
        of_runs = [one for one in cursors if one not in stored and one not in to_runs]
        return (
            await self._stored(stored, first)
            | await self._to_runs(to_runs, first)
            | await self._of_runs(of_runs, first)
        )

    async def _stored(self, cursors: dict[Adjacency, str | None], first: int) -> Pages:
        found: dict[Adjacency, list[Edge]] = {one: [] for one in cursors}
        for attempt in range(_REFILLS):
            size = first + 1 + 50 * attempt
            requests = [
                PageRequest(self._edges({one.near_end: one.node, "relation": one.relation}), size, cursor)
                for one, cursor in cursors.items()
            ]
            pages = dict(zip(cursors, await self._view.pages(requests), strict=True))
            await self._note_visible(one.far_end(edge) for one, page in pages.items() for edge in page.items)
            for one, page in pages.items():
                found[one] += [edge for edge in page.items if one.far_end(edge) in self._visible]
            cursors = {
                one: page.end_cursor for one, page in pages.items() if page.has_more and len(found[one]) <= first
            }
            if not cursors:
                break
        return {
            one: EdgePage(shown, len(edges) > first, shown[-1].id if shown else None)
            for one, edges in found.items()
            for shown in [edges[:first]]
        }

    async def _to_runs(self, cursors: dict[Adjacency, str | None], first: int) -> Pages:
        requests = [PageRequest(_runs_of(one.node), first, after) for one, after in cursors.items()]
        found = {}
        for one, page in zip(cursors, await self._view.pages(requests), strict=True):
            nodes = {node.key: node for run in page.items for node in [node_of(NodeKind.EXECUTION, run)]}
            self._nodes |= nodes
            self._visible.update(nodes)
            edges = [edge for run in page.items if (edge := edge_of(run, one.relation))]
            found[one] = EdgePage(edges, page.has_more, page.end_cursor)
        return found

    async def _of_runs(self, lists: Sequence[Adjacency], first: int) -> Pages:
        edges = {
            one: edge for one in lists if (run := self._nodes[one.node].run) and (edge := edge_of(run, one.relation))
        }
        await self._note_visible(edge.target for edge in edges.values())
        shown = {
            one: EdgePage([edge][:first], not first) for one, edge in edges.items() if edge.target in self._visible
        }
        return dict.fromkeys(lists, EdgePage()) | shown

    async def _load_stored(self, lists: list[Adjacency]) -> Pages:
        return (await self._load_all(lists) or await self._by_relation(lists)) if lists else {}

    async def _load_all(self, lists: list[Adjacency]) -> Pages | None:
        """Reads them all in one query, or returns None if there are too many. Most nodes have few edges."""
        where = {
            lists[0].near_end: list({one.node for one in lists}),
            "relation": list({one.relation for one in lists}),
        }
        most = _EDGES_AT_ONCE + len(lists)
        edges = await self._view.find(self._edges(where), most + 1)
        if len(edges) > most:
            return None
        wanted = set(lists)
        in_order = sorted(edges, key=lambda edge: edge.id)
        placed = [(one, edge) for edge in in_order for one in adjacencies_with(edge) if one in wanted]
        await self._note_visible(one.far_end(edge) for one, edge in placed)
        found: dict[Adjacency, list[Edge]] = {}
        for one, edge in placed:
            if one.far_end(edge) in self._visible:
                found.setdefault(one, []).append(edge)
        return dict.fromkeys(lists, EdgePage()) | {one: EdgePage(edges) for one, edges in found.items()}

    async def _by_relation(self, lists: list[Adjacency]) -> Pages:
        """Usually one or two relations have most of the edges, so each other relation can be read in one query."""
        found: Pages = {}
        for relation in dict.fromkeys(one.relation for one in lists):
            if _FEW_LISTS < len(own := [one for one in lists if one.relation is relation]) < len(lists):
                found |= await self._load_all(own) or {}
        return found | await self._first_pages([one for one in lists if one not in found])

    async def _first_pages(self, lists: list[Adjacency]) -> Pages:
        """A little of each list, and then equal shares of the room for those that have more."""
        found = await self.pages(lists, _FIRST_FEW)
        room, wanted = _EDGES_AT_ONCE - _FIRST_FEW, [one for one in lists if not one.far_kinds.issubset(self._full)]
        while 0 < len(longer := {one: found[one].end_cursor for one in wanted if found[one].has_more}) <= room:
            for one, page in (await self._pages(longer, room // len(longer))).items():
                found[one] = page._replace(edges=[*found[one].edges, *page.edges])
                room -= len(page.edges)
        return found

    async def _note_visible(self, keys: Iterable[str]) -> None:
        new = [key for key in set(keys) - self._asked if key.partition(":")[0] in self.kinds]
        # Most far ends are only counted. For a caller who sees everything, those need not be read.
        sees_all = self._view.audience == EVERYONE and self._view.position is None
        self._visible.update(new if sees_all else (node.key for node in await self.nodes(new)))
        # Only now: another read may run meanwhile, and would take them for hidden.
        self._asked.update(new)

    def _edges(self, where: Where) -> Selection[Edge]:
        now = FOR_EVER if self._view.position is None else self._view.position + 1
        return Selection(Edge, {**where, "until": Between(low=now)}, order="id")


def _runs_of(key: str) -> Selection[Execution]:
    kind, id = split_key(key)
    if kind is NodeKind.VERSION:
        skill, _, version = id.rpartition("@")
        return Selection(Execution, {"skill_id": skill, "version": version})
    if kind is NodeKind.CAPABILITY:
        skill, _, capability = id.partition("#")
        return Selection(Execution, {"skill_id": skill, "capability": capability})
    return Selection(Execution, {"agent": id})
