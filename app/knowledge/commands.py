"""Remembering, and people's judgements of what was remembered."""

from collections.abc import Iterable
from typing import ClassVar

from app import redaction
from app.access.caller import Caller
from app.jsonvalues import check_value, measure
from app.knowledge import rules
from app.requests import Name, Request, new_id
from app.store.overlay import Overlay
from app.store.writer import Decision
from projections.events import Role
from projections.executions import Execution
from projections.graph import Edge, Relation, edge_id
from projections.knowledge import (
    Knowledge,
    KnowledgeConfirmed,
    KnowledgeInvalidated,
    KnowledgeJudged,
    KnowledgeProposed,
    KnownStatement,
    Statement,
)
from projections.nodes import NodeKind
from projections.skills import Skill


class Remember(Request):
    content: redaction.Statement
    skill_id: str | None = None
    capability: Name | None = None
    context: redaction.SafeContext | None = None
    execution_ids: tuple[str, ...] = ()
    project: Name | None = None


class Judge(Request):
    verdict: ClassVar[type[KnowledgeJudged]]

    id: str
    reason: redaction.Statement


class Confirm(Judge):
    verdict = KnowledgeConfirmed


class Invalidate(Judge):
    verdict = KnowledgeInvalidated


async def remember(caller: Caller, request: Remember) -> Knowledge:
    caller.require(Role.AGENT, "remember")
    limits, context = caller.limits, request.context or {}
    limits.check("max_knowledge_bytes", len(request.content.encode()), "The size of `content`")
    limits.check("max_knowledge_bytes", measure(context, "`context`", limits), "The size of `context`")
    limits.check("max_batch_size", len(request.execution_ids), "The number of `executionIds`")
    id = new_id("mem")

    async def decide(state: Overlay) -> Decision:
        runs = await caller.need_all(state, Execution, request.execution_ids)
        skill = request.skill_id or _shared(run.skill_id for run in runs)
        project = caller.project_for(request.project or _shared(run.project for run in runs))
        if skill:
            await caller.need(state, Skill, skill)
        fingerprint = rules.fingerprint(request.content, context, skill, request.capability, project)
        if known := await state.get(KnownStatement, fingerprint):
            item = await caller.need(state, Knowledge, known.knowledge_id)
            return Decision(rules.restate(item, await _not_yet_sources(state, item, runs)), item.id)
        proposed = KnowledgeProposed(
            knowledge=id,
            skill=skill,
            project=project,
            capability=request.capability,
            executions=tuple(run.id for run in runs),
            content=Statement(text=request.content, context=context, fingerprint=fingerprint),
        )
        return Decision([proposed], id)

    reads = [(Execution, run) for run in request.execution_ids]
    return await caller.need(caller.view, Knowledge, await caller.commit(request, decide, reads))


async def judge(caller: Caller, request: Judge) -> Knowledge:
    caller.require(Role.OPERATOR, "change the state of knowledge")
    check_value(request.reason, "`reason`", caller.limits)

    async def decide(state: Overlay) -> Decision:
        item = await caller.need(state, Knowledge, request.id)
        return Decision([rules.judge(item, request.verdict, request.reason)], item.id)

    return await caller.need(caller.view, Knowledge, await caller.commit(request, decide))


def _shared(values: Iterable[str | None]) -> str | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None


async def _not_yet_sources(state: Overlay, item: Knowledge, runs: list[Execution]) -> list[Execution]:
    source = NodeKind.KNOWLEDGE.key(item.id)
    edges = {edge_id(source, Relation.LEARNED_FROM, NodeKind.EXECUTION.key(run.id)): run for run in runs}
    present = await state.get_many(Edge, edges)
    return [run for id, run in edges.items() if id not in present]
