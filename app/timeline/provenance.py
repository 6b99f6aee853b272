"""Walking the provenance graph from any node."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from app.errors import InvalidInput, NotFound
from app.store.view import Selection, View
from projections.documents import Document
from projections.events import excerpt
from projections.executions import Execution
from projections.graph import Edge, Relation
from projections.knowledge import Knowledge
from projections.nodes import NodeKind, split_key
from projections.proposals import Proposal
from projections.skills import Skill, SkillVersion

DEFAULT_DEPTH = 3
MAX_DEPTH = 10
_MAX_NODES = 1000
_EDGES_PER_LEVEL = 5000
# Followed backwards, these lead to any number of runs. They get a budget of their own, so that a busy
# skill's runs cannot crowd out the evidence behind a change.
_FANS = [Relation.RAN, Relation.EXERCISED, Relation.RUN_BY, Relation.WAS_OFFERED, Relation.USED, Relation.SUPPORTS]
_OTHERS = [relation for relation in Relation if relation not in _FANS]
_FAN_EDGES_PER_LEVEL = 200

_DOCUMENTS: dict[NodeKind, type[Document]] = {
    NodeKind.SKILL: Skill,
    NodeKind.VERSION: SkillVersion,
    NodeKind.EXECUTION: Execution,
    NodeKind.KNOWLEDGE: Knowledge,
    NodeKind.PROPOSAL: Proposal,
}


@dataclass(frozen=True)
class Node:
    key: str
    kind: NodeKind
    id: str
    label: str


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[Edge]
    truncated: bool


async def walk(view: View, kind: NodeKind, id: str, depth: int = DEFAULT_DEPTH) -> Graph:
    if not 0 <= depth <= MAX_DEPTH:
        raise InvalidInput(f"`depth` must be from 0 to {MAX_DEPTH}.")
    start = kind.key(id)
    nodes = await visible_nodes(view, [start])
    if not nodes or (kind not in _DOCUMENTS and not await view.find(Selection(Edge, {"target": start}), 1)):
        raise NotFound(f"There is no {kind} {excerpt(id)!r}. Check the kind and the id.")

    edges: dict[str, Edge] = {}
    frontier, truncated = [start], False
    for _ in range(depth):
        touching, was_cut = await _edges_at(view, frontier)
        unseen = [key for key in dict.fromkeys(_ends(touching)) if key not in nodes]
        room = _MAX_NODES - len(nodes)
        added = await visible_nodes(view, unseen[:room])
        nodes |= added
        edges |= {edge.id: edge for edge in touching if edge.source in nodes and edge.target in nodes}
        truncated = truncated or was_cut or len(unseen) > room
        # A person touches many unrelated things, so a walk that did not start there ends there.
        frontier = [key for key, node in added.items() if node.kind is not NodeKind.ACTOR]
        if not frontier:
            break
    return Graph(list(nodes.values()), list(edges.values()), truncated)


def links(source: str, relation: Relation) -> Selection[Edge]:
    return Selection(Edge, {"source": source, "relation": relation}, order="id")


def links_to(target: str, relation: Relation) -> Selection[Edge]:
    return Selection(Edge, {"target": target, "relation": relation}, order="id")


async def _edges_at(view: View, keys: list[str]) -> tuple[list[Edge], bool]:
    edges, was_cut = [], False
    for where, limit in (
        ({"source": keys}, _EDGES_PER_LEVEL),
        ({"target": keys, "relation": _OTHERS}, _EDGES_PER_LEVEL),
        ({"target": keys, "relation": _FANS}, _FAN_EDGES_PER_LEVEL),
    ):
        found = await view.find(Selection(Edge, where), limit + 1)
        edges += found[:limit]
        was_cut = was_cut or len(found) > limit
    return edges, was_cut


def _ends(edges: Iterable[Edge]) -> list[str]:
    return [key for edge in edges for key in (edge.source, edge.target)]


async def visible_nodes(view: View, keys: list[str]) -> dict[str, Node]:
    ids: dict[NodeKind, list[str]] = defaultdict(list)
    for kind, id in map(split_key, keys):
        ids[kind].append(id)
    nodes = []
    for kind, wanted in ids.items():
        if kind in _DOCUMENTS:
            found = await view.get_many(_DOCUMENTS[kind], wanted)
            nodes += [Node(kind.key(id), kind, id, _label(found[id])) for id in wanted if id in found]
        else:
            # A capability or a piece of evidence is named `<what it belongs to>#<its name>`.
            nodes += [
                Node(kind.key(id), kind, id, id if kind is NodeKind.ACTOR else id.partition("#")[2]) for id in wanted
            ]
    return {node.key: node for node in nodes}


def _label(document: Document) -> str:
    match document:
        case Skill():
            return document.name
        case SkillVersion():
            return f"{document.skill_id} {document.version}"
        case Execution():
            return f"{document.result or 'running'}: {excerpt(document.task or document.id, 60)}"
        case Knowledge():
            return excerpt(document.content) or "(erased)"
        case Proposal():
            return excerpt(document.problem)
    return document.id
