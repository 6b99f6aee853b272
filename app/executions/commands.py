"""Reporting runs: live (start, steps, finish) or whole."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from app.access.caller import Caller
from app.access.policy import policy_in
from app.errors import Refusal
from app.executions import rules
from app.executions.requests import (
    Closing,
    FinishExecution,
    Opening,
    RecordExecution,
    RecordSteps,
    StartExecution,
)
from app.executions.steps import Chunk, prepare_steps
from app.knowledge.recall import Situation, recall
from app.requests import derived_id, new_id
from app.skills.preflight import approved_for, preflight
from app.store.overlay import Overlay
from app.store.writer import Decision
from projections.events import Fact, Role
from projections.executions import Execution
from projections.knowledge import Knowledge

_DUPLICATE = " duplicate"


@dataclass(frozen=True)
class Recorded:
    id: str | None = None
    # A run with this external id was there already.
    duplicate: bool = False
    error: Refusal | None = None


async def start_execution(caller: Caller, request: StartExecution) -> Execution:
    caller.require(Role.AGENT, "report runs")
    request.check_opening(caller.limits)
    project = await _project_of(caller, request)
    id = _id_for(request, project)
    hints = await recall(caller.view, _situation(request, project))

    async def decide(state: Overlay) -> Decision:
        if request.external_id and await state.get(Execution, id):
            return Decision([], id)
        run, started = await _start(caller, state, id, request, project, enforce=not request.observed)
        items = await state.get_many(Knowledge, [hint.knowledge_id for hint in hints])
        return Decision([started, *rules.offer(run, hints, items)], id)

    reads = [(Knowledge, hint.knowledge_id) for hint in hints]
    return await caller.need(caller.view, Execution, await caller.commit(request, decide, reads))


async def record_steps(caller: Caller, request: RecordSteps) -> Execution:
    caller.require(Role.AGENT, "report runs")
    chunks = await prepare_steps(caller.workspace.blobs, request.steps, caller.limits)

    async def decide(state: Overlay) -> Decision:
        run = rules.resume(await caller.need(state, Execution, request.execution_id), caller.actor)
        return Decision((await _progress(caller, state, run, chunks))[1], run.id)

    id = await caller.commit(request, decide, [(Execution, request.execution_id)])
    return await caller.need(caller.view, Execution, id)


async def finish_execution(caller: Caller, request: FinishExecution) -> Execution:
    caller.require(Role.AGENT, "report runs")
    request.check_closing(caller.limits)

    async def decide(state: Overlay) -> Decision:
        run = rules.resume(await caller.need(state, Execution, request.execution_id), caller.actor)
        return Decision(await _finish(caller, state, run, request), run.id)

    id = await caller.commit(request, decide, [(Execution, request.execution_id)])
    return await caller.need(caller.view, Execution, id)


async def record_execution(caller: Caller, request: RecordExecution) -> Execution:
    id, _ = await _record(caller, request)
    return await caller.need(caller.view, Execution, id)


async def record_executions(caller: Caller, requests: Sequence[RecordExecution | Refusal]) -> list[Recorded]:
    """Each run is stored or refused by itself. One that could not be parsed comes in as its refusal."""
    caller.require(Role.AGENT, "report runs")
    caller.limits.check("max_batch_size", len(requests), "The number of runs in one request")

    async def record(request: RecordExecution | Refusal) -> Recorded:
        try:
            return (
                Recorded(error=request) if isinstance(request, Refusal) else Recorded(*await _record(caller, request))
            )
        except Refusal as refusal:
            return Recorded(error=refusal)

    return await asyncio.gather(*map(record, requests))


async def _record(caller: Caller, request: RecordExecution) -> tuple[str, bool]:
    caller.require(Role.AGENT, "report runs")
    request.check_opening(caller.limits)
    request.check_closing(caller.limits)
    project = await _project_of(caller, request)
    id = _id_for(request, project)
    chunks = await prepare_steps(caller.workspace.blobs, request.steps, caller.limits)

    async def decide(state: Overlay) -> Decision:
        if request.external_id and await state.get(Execution, id):
            return Decision([], id + _DUPLICATE)
        run, started = await _start(caller, state, id, request, project, enforce=False)
        run, progressed = await _progress(caller, state, run, chunks)
        return Decision([started, *progressed, *await _finish(caller, state, run, request)], id)

    result = await caller.commit(request, decide, [(Execution, id)] if request.external_id else [])
    return result.removesuffix(_DUPLICATE), result.endswith(_DUPLICATE)


async def _start(
    caller: Caller, state: Overlay, id: str, opening: Opening, project: str | None, *, enforce: bool
) -> tuple[rules.Running, Fact]:
    parent = None if opening.parent_id is None else await caller.need(state, Execution, opening.parent_id)
    checked = await preflight(caller, state, opening, caller.actor.name, parent.uses if parent else None)
    if enforce and not checked.ok:
        raise checked.refusal()
    return rules.start(id, caller.actor.name, opening, checked, project)


async def _progress(
    caller: Caller, state: Overlay, run: rules.Running, chunks: Sequence[Chunk]
) -> tuple[rules.Running, list[Fact]]:
    policy = (await policy_in(state)).rules_for(run.agent)
    return rules.progress(run, chunks, policy, await approved_for(state, run.skill, run.agent), caller.limits)


async def _project_of(caller: Caller, opening: Opening) -> str | None:
    """A child run is in its parent's project unless it says otherwise."""
    asks_parent = opening.project is None and opening.parent_id is not None
    parent = await caller.view.get(Execution, opening.parent_id or "") if asks_parent else None
    return caller.project_for(parent.project if parent else opening.project)


async def _finish(caller: Caller, state: Overlay, run: rules.Running, closing: Closing) -> list[Fact]:
    items = await caller.need_all(state, Knowledge, [hint.knowledge_id for hint in closing.hints])
    return rules.finish(run, closing, items)


def _id_for(opening: Opening, project: str | None) -> str:
    """An external id gives the same run whoever reports it, and however often."""
    if opening.external_id is None:
        return new_id("run")
    return derived_id("run", opening.skill_id, project, opening.external_id)


def _situation(opening: Opening, project: str | None) -> Situation:
    inputs = opening.inputs if isinstance(opening.inputs, dict) else {}
    named = {key: value for key, value in inputs.items() if isinstance(value, str)}
    return Situation(
        task=opening.task or "",
        skill_id=opening.skill_id,
        capability=opening.capability,
        context=named | (opening.context or {}),
        project=project,
    )
