"""Reporting a run as it happens: start, steps, finish."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from app.domain.access.caller import Caller
from app.domain.access.policy import policy_in
from app.domain.executions import rules
from app.domain.executions.recording import Recording
from app.domain.executions.requests import (
    FinishExecution,
    Opening,
    RecordExecution,
    RecordSteps,
    ReportedStep,
    StartExecution,
)
from app.domain.executions.steps import Chunk, chunks_of, in_blobs, need_blobs
from app.domain.knowledge.recall import DEFAULT_COUNT, DEFAULT_TOKEN_BUDGET, Situation, recall
from app.infra.event_loop import off_loop
from app.infra.inputs.base import Request
from app.infra.store.conditions import Between
from app.infra.store.overlay import Overlay
from app.infra.store.view import Selection
from app.infra.store.writer import Decide, Decision
from living_skills.enums import Role
from living_skills.errors import Conflict
from living_skills.ids import derived_id, new_id
from living_skills.learned_ids import name_of, namesakes
from living_skills.projects import canonical_project
from living_skills.secrets import redact
from projections.executions import Execution, Hint, MemoryRead
from projections.knowledge import Knowledge

_JOIN_WITHIN = timedelta(minutes=10)


async def start_execution(caller: Caller, request: StartExecution) -> Execution:
    caller.require(Role.AGENT, "report runs")
    await off_loop(lambda: request.check_opening(caller.limits), on=request)
    project = await project_of(caller, request)
    id = id_for(caller, request)
    hints = await recall(caller, _situation(request, project))

    async def decide(state: Overlay) -> Decision:
        if request.external_id and (known := await state.get(Execution, id)):
            if request.must_be_new:
                raise Conflict("A run has this `externalId` already. Choose another.", externalId=True)
            rules.check_same_project(known, project)
            return Decision([], id)
        observed = request.observed
        recording = await Recording.start(caller, state, id, request, project, enforce=not observed, observed=observed)
        await recording.offer(hints)
        return await recording.decision()

    reads = [(Knowledge, hint.knowledge_id) for hint in hints]
    return await caller.written(Execution, await caller.commit(request, decide, reads, early=True))


async def join_or_start(caller: Caller, request: StartExecution) -> Execution:
    """For MCP: if a hook has just started a run of this skill for this agent, joins it instead of starting one."""
    caller.require(Role.AGENT, "report runs")
    where = {
        "skill_id": namesakes(caller.actor.name, request.skill_id),
        "version": request.version,
        "project": request.project and canonical_project(request.project),
        "agent": caller.actor.name,
        "observed": True,
        "result": [None],
        "recorded_at": Between(low=datetime.now(UTC) - _JOIN_WITHIN),
    }
    begun = await caller.view.first(Selection(Execution, where), 1)
    return await _join(caller, begun[0], request) if begun else await start_execution(caller, request)


async def _join(caller: Caller, run: Execution, request: StartExecution) -> Execution:
    """A hook knows no context. If the request has one, the run stores it and returns only the hints that fit it."""
    await off_loop(lambda: request.check_opening(caller.limits), on=request)
    situation = replace(_situation(request, run.project), task=request.task or run.task or "")
    hints = await recall(caller, situation) if request.context else None

    async def decide(state: Overlay) -> Decision:
        recording = await Recording.of(caller, state, await caller.need(state, Execution, run.id))
        if recording.run.result is None:
            await recording.describe(request)
            await recording.offer(hints or ())
        return await recording.decision()

    joined = await _commit_to_run(caller, request, run.id, decide)
    return joined if hints is None or not rules.gets_hints(joined) else replace(joined, hints=tuple(hints))


async def record_steps(caller: Caller, request: RecordSteps) -> Execution:
    caller.require(Role.AGENT, "report runs")
    chunks = await _chunks_for(caller, request, request.execution_id, request.steps)

    async def decide(state: Overlay) -> Decision:
        recording = await Recording.of_open(caller, state, request.execution_id)
        await recording.progress(chunks)
        return await recording.decision()

    return await _commit_to_run(caller, request, request.execution_id, decide)


async def finish_execution(caller: Caller, request: FinishExecution, *, own_word: bool = False) -> Execution:
    caller.require(Role.AGENT, "report runs")
    await off_loop(lambda: request.check_closing(caller.limits), on=request)
    chunks = await _chunks_for(caller, request, request.execution_id, request.steps)

    async def decide(state: Overlay) -> Decision:
        recording = await Recording.of_open(caller, state, request.execution_id)
        rules.check_times(recording.run.started_at, request)
        await recording.progress(chunks)
        await recording.finish(request, own_word=own_word)
        return await recording.decision()

    return await _commit_to_run(caller, request, request.execution_id, decide)


async def finish_or_settle(caller: Caller, request: FinishExecution) -> Execution:
    """For MCP: a transcript ends a run after one turn, but the job may take more. So accept a late verdict."""
    caller.require(Role.AGENT, "report runs")
    await off_loop(lambda: request.check_closing(caller.limits), on=request)

    async def decide(state: Overlay) -> Decision:
        run = await caller.need(state, Execution, request.execution_id)
        if not rules.awaits_verdict(run, caller.actor):
            rules.check_open(run, caller.actor)
        recording = await Recording.of(caller, state, run)
        await recording.settle(request, own_word=True)
        return await recording.decision()

    try:
        return await finish_execution(caller, request, own_word=True)
    except Conflict:
        if not rules.awaits_verdict(await caller.need(caller.view, Execution, request.execution_id), caller.actor):
            raise
    return await _commit_to_run(caller, request, request.execution_id, decide)


async def look_up(
    caller: Caller, execution_id: str, task: str, first: int = DEFAULT_COUNT, token_budget: int = DEFAULT_TOKEN_BUDGET
) -> list[Hint]:
    """Recall inside a run, in that run's context. The run keeps what it read."""
    caller.require(Role.AGENT, "report runs")
    run = await caller.need(caller.view, Execution, execution_id)
    situation = Situation(
        task=redact(task),
        skill_id=run.skill_id,
        capability=run.capability,
        context=run.context or {},
        project=run.project,
    )
    hints = await recall(caller, situation, first, token_budget) if rules.gets_hints(run) else []

    async def decide(state: Overlay) -> Decision:
        recording = await Recording.of_open(caller, state, run.id)
        await recording.offer(hints, MemoryRead)
        return await recording.decision()

    await caller.commit(Request(), decide)
    return hints


async def project_of(caller: Caller, opening: Opening) -> str | None:
    """A child run is in its parent's project unless it says otherwise."""
    asks_parent = opening.project is None and opening.parent_id is not None
    parent = await caller.view.get(Execution, opening.parent_id or "") if asks_parent else None
    return caller.project_for(parent.project if parent else opening.project)


async def keeps_only_metadata(caller: Caller, project: str | None, execution_id: str | None) -> bool:
    """Tells a client whether to leave out text that it would send for this project, run or a child of the run."""
    run = await caller.view.get(Execution, execution_id) if execution_id else None
    projects = [project, *([run.project] if run and caller.audience.sees(run) else [])]
    # A token that has one project writes there, whatever the folder is.
    projects += caller.projects if caller.projects and len(caller.projects) == 1 else ()
    return any(map((await policy_in(caller.view)).keeps_only_metadata, projects))


def id_for(caller: Caller, request: StartExecution | RecordExecution) -> str:
    """An external id gives the same run id whoever reports it. A retry gets the same id, and so the same blobs."""
    if request.external_id is not None:
        return derived_id("run", name_of(request.skill_id), request.external_id)
    if request.idempotency_key is not None:
        return derived_id("run", caller.workspace.name, caller.actor.name, request.idempotency_key)
    return new_id("run")


async def stored_apart(caller: Caller, id: str, project: str | None, chunks: list[Chunk]) -> list[Chunk]:
    is_bare = (await policy_in(caller.view)).keeps_only_metadata(project)
    kept = await off_loop(lambda: [chunk.bare() for chunk in chunks], on=chunks) if is_bare else chunks
    return await in_blobs(caller.workspace.blobs, id, kept)


async def _chunks_for(caller: Caller, request: Request, id: str, steps: Sequence[ReportedStep]) -> list[Chunk]:
    chunks = await off_loop(lambda: chunks_of(steps, caller.limits), on=steps)
    if not need_blobs(chunks) or await caller.earlier_result(request):
        return chunks
    # A report that will be refused must leave no blob behind.
    run = await caller.need(caller.view, Execution, id)
    rules.check_open(run, caller.actor)
    return await stored_apart(caller, run.id, run.project, chunks)


async def _commit_to_run(caller: Caller, request: Request, id: str, decide: Decide) -> Execution:
    return await caller.written(Execution, await caller.commit(request, decide, [(Execution, id)], early=True))


def _situation(opening: Opening, project: str | None) -> Situation:
    inputs = opening.inputs if isinstance(opening.inputs, dict) else {}
    named = {key: value for key, value in inputs.items() if isinstance(value, str)}
    return Situation(
        task=opening.task or "",
        skill_id=opening.skill_id,
        capability=opening.capability,
        context=named | (opening.environment.features or {}) | (opening.context or {}),
        project=project,
    )
