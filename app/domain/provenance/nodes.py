"""The nodes of the provenance graph, as far as a view may show them."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from app.infra.store.view import View
from living_skills.excerpts import excerpt
from projections.documents import Document
from projections.evaluations import Evaluation
from projections.executions import Execution
from projections.knowledge import Knowledge
from projections.nodes import NodeKind, split_key
from projections.proposals import Proposal
from projections.skills import Skill, SkillVersion

DOCUMENTS: dict[NodeKind, type[Document]] = {
    NodeKind.SKILL: Skill,
    NodeKind.VERSION: SkillVersion,
    NodeKind.EXECUTION: Execution,
    NodeKind.KNOWLEDGE: Knowledge,
    NodeKind.PROPOSAL: Proposal,
    NodeKind.EVALUATION: Evaluation,
}
_KINDS = frozenset(NodeKind)
_ERASED = "(erased)"


@dataclass(frozen=True)
class Node:
    kind: NodeKind
    id: str
    label: str
    state: str | None = None
    at: datetime | None = None
    skill_id: str | None = None
    run: Execution | None = None

    @property
    def key(self) -> str:
        return self.kind.key(self.id)


async def visible_nodes(view: View, keys: Iterable[str]) -> dict[str, Node]:
    """Actors, capabilities and evidence have no documents: their keys must come from what the view has shown."""
    ids: dict[NodeKind, list[str]] = defaultdict(list)
    # An event may also be caused by what the graph does not hold, such as a token or a learning pass.
    for kind, id in (split_key(key) for key in keys if key.partition(":")[0] in _KINDS):
        ids[kind].append(id)
    of_kinds = await asyncio.gather(*(_visible_of_kind(view, kind, wanted) for kind, wanted in ids.items()))
    return {node.key: node for nodes in of_kinds for node in nodes}


async def _visible_of_kind(view: View, kind: NodeKind, ids: list[str]) -> list[Node]:
    if kind in DOCUMENTS:
        found = await view.get_many(DOCUMENTS[kind], ids)
        return [node_of(kind, found[id]) for id in ids if id in found]
    if kind is NodeKind.EVIDENCE:
        return await _evidence(view, ids)
    if kind is NodeKind.CAPABILITY:
        return [Node(kind, id, id.partition("#")[2], skill_id=id.partition("#")[0]) for id in ids]
    return [Node(kind, id, id) for id in ids]


async def _evidence(view: View, ids: list[str]) -> list[Node]:
    """Evidence is named `<its run or item>#<its name>`. What knowledge cites shows as its reference."""
    items = await view.get_many(Knowledge, (id.partition("#")[0] for id in ids if "#citation-" in id))
    cited = {one.id: one.ref for item in items.values() for one in item.evidence if view.audience.sees(one)}
    return [Node(NodeKind.EVIDENCE, id, excerpt(cited.get(id) or id.partition("#")[2])) for id in ids]


def node_of(kind: NodeKind, one: Document) -> Node:
    match one:
        case Skill():
            return Node(kind, one.id, one.name, "archived" if one.archived else "active", one.created_at, one.id)
        case SkillVersion():
            return Node(kind, one.id, f"{one.skill_id} {one.version}", one.vetting, one.published_at, one.skill_id)
        case Execution():
            verdict = one.verdict or "running"
            what = _ERASED if one.erased else excerpt(one.task or one.capability or one.id, 60)
            return Node(kind, one.id, f"{verdict}: {what}", verdict, one.started_at, one.skill_id, one)
        case Knowledge():
            return Node(kind, one.id, excerpt(one.content) or _ERASED, one.state, one.created_at, one.skill_id)
        case Proposal():
            label = _ERASED if one.erased else excerpt(one.problem) or f"Change to {one.skill_id}"
            return Node(kind, one.id, label, one.state, one.created_at, one.skill_id)
        case Evaluation():
            passed = sum(verdict.after == "passed" for verdict in one.verdicts)
            score = f": {passed} of {one.case_count} passed" if one.case_count else ""
            label = f"Evaluation of {one.skill_id} {one.version or 'with a change'}{score}"
            return Node(kind, one.id, label, one.state, one.started_at, one.skill_id)
    return Node(kind, one.id, one.id)
