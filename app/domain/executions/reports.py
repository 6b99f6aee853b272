"""Records a whole run after it has ended. If a hook or an MCP call began that run, completes it instead."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from app.domain.access.caller import Caller
from app.domain.access.policy import policy_in
from app.domain.executions import messages, rules
from app.domain.executions.commands import id_for, project_of, stored_apart
from app.domain.executions.recording import Recording
from app.domain.executions.requests import RecordExecution
from app.domain.executions.steps import Chunk, chunks_of, need_blobs
from app.infra.event_loop import off_loop
from app.infra.store.overlay import Overlay
from app.infra.store.view import View
from app.infra.store.writer import Decision
from living_skills.enums import Role
from living_skills.errors import Conflict, Refusal
from living_skills.jsonvalues import check_value
from living_skills.learned_ids import name_of
from projections.documents import Key
from projections.executions import AwaitedRuns, Execution, ExecutionMatched, MessageBatch, RunAlias, Usage

# Appended to the run's id in a command's result, if the run already existed.
_DUPLICATE, _UPDATED = " duplicate", " updated"


@dataclass(frozen=True)
class Recorded:
    id: str | None = None
    # The run was there already, and the report added nothing to it.
    duplicate: bool = False
    # The run had been recorded whole, and the report filled in what it lacked.
    updated: bool = False
    error: Refusal | None = None


class _Parts(NamedTuple):
    """What may be too long for a transaction."""

    steps: list[Chunk]
    messages: list[MessageBatch]


async def record_execution(caller: Caller, request: RecordExecution) -> Execution:
    recorded = await _record(caller, request, await _checked_parts(caller, request))
    return await caller.written(Execution, str(recorded.id))


async def record_executions(caller: Caller, requests: Sequence[RecordExecution | Refusal]) -> list[Recorded]:
    """Each run is stored or refused by itself. One that could not be parsed comes in as its refusal."""
    caller.require(Role.AGENT, "report runs")
    caller.limits.check("max_batch_size", len(requests), "The number of runs in one request")
    # A session's runs are matched with those that its hooks began in order, so they must commit in order.
    session_locks = {request.session: asyncio.Lock() for request in requests if isinstance(request, RecordExecution)}
    checking = asyncio.Lock()

    async def record(request: RecordExecution | Refusal) -> Recorded:
        if isinstance(request, Refusal):
            return Recorded(error=request)
        try:
            async with session_locks[request.session] if request.session else asyncio.Lock():
                # One at a time, or the whole batch would be checked before anyone else is served.
                async with checking:
                    parts = await _checked_parts(caller, request)
                return await _record(caller, request, parts)
        except Refusal as refusal:
            return Recorded(error=refusal)

    return await asyncio.gather(*map(record, requests))


async def _checked_parts(caller: Caller, request: RecordExecution) -> _Parts:
    caller.require(Role.AGENT, "report runs")

    def checked() -> _Parts:
        request.check_opening(caller.limits)
        request.check_closing(caller.limits)
        rules.check_times(request.started_at, request)
        check_value(request.late_reason, "`lateReason`", caller.limits)
        check_value(request.source and vars(request.source), "`source`", caller.limits)
        return _Parts(chunks_of(request.steps, caller.limits), messages.batches_of(request.messages, caller.limits))

    return await off_loop(checked, on=request)


async def _record(caller: Caller, request: RecordExecution, parts: _Parts) -> Recorded:
    project = await project_of(caller, request)
    id = id_for(caller, request)
    blobs_for = None
    if need_blobs(parts.steps) or messages.are_long(request.messages):
        known = await _known_run(caller, caller.view, id, request)
        blobs_for = known.id if known else id
        parts = await _store_in_blobs(caller, parts, blobs_for, known.project if known else project, known)

    async def decide(state: Overlay) -> Decision:
        known = await _known_run(caller, state, id, request)
        if blobs_for not in (None, known.id if known else id):
            raise Conflict("Another report of this run came in at the same moment. Send this one again.")
        if known:
            decision = await _complete(caller, state, known, id, request, parts)
            # The same log or trace tells of the same run, whatever project it is now said to be in.
            is_same_record = request.source or (request.trace_id and request.trace_id == known.trace_id)
            if known.id == id and not is_same_record and (known.project or decision.facts):
                rules.check_same_project(known, project)
            return decision
        recording = await Recording.start(caller, state, id, request, project, enforce=False)
        await recording.progress(parts.steps)
        recording.transcribe(parts.messages, request.source)
        await recording.finish(_with_end(request), is_live=bool(request.started_at and request.finished_at))
        return await recording.decision()

    reads: list[Key] = [(Execution, id), (RunAlias, id)] if request.external_id else []
    result = await caller.commit(request, decide, reads, early=True)
    return Recorded(result.partition(" ")[0], result.endswith(_DUPLICATE), result.endswith(_UPDATED))


def _with_end(request: RecordExecution) -> RecordExecution:
    """A run of last month did not end just now."""
    if request.finished_at or request.started_at is None or request.duration_ms is None:
        return request
    since_start = max(datetime.now(UTC) - request.started_at, timedelta(0))
    took = min(request.duration_ms, since_start // timedelta(milliseconds=1))
    return request.model_copy(update={"finished_at": request.started_at + timedelta(milliseconds=took)})


async def _store_in_blobs(
    caller: Caller, parts: _Parts, id: str, project: str | None, known: Execution | None
) -> _Parts:
    """Only what the run will take is stored, so that no blob is left behind."""
    if known and not _accepts_report(caller, known):
        return _Parts([], [])
    steps = [] if known and known.step_count else await stored_apart(caller, id, project, parts.steps)
    if (known and known.message_count) or (await policy_in(caller.view)).keeps_only_metadata(project):
        return _Parts(steps, [])
    return _Parts(steps, await messages.in_blobs(caller.workspace.blobs, id, parts.messages))


async def _known_run(caller: Caller, state: Overlay | View, id: str, request: RecordExecution) -> Execution | None:
    if request.external_id:
        alias = await state.get(RunAlias, id)
        if run := await state.get(Execution, alias.execution_id if alias else id):
            if not caller.audience.sees(run):
                raise Conflict("A run in another project has this `externalId`. Choose another.")
            return run
    queue_id = rules.queue_of(request) if request.external_id else None
    queue = await state.get(AwaitedRuns, queue_id) if queue_id else None
    begun = request.execution_id or next(iter(queue.execution_ids if queue else ()), None)
    # A transcript may name a run of another installation.
    run = await state.get(Execution, begun) if begun else None
    if run and request.external_id and run.source and not _began_live(run):
        return None  # It is the run of another record, which has the same messages.
    return run if run and name_of(run.skill_id) == name_of(request.skill_id) and caller.audience.sees(run) else None


def _began_live(run: Execution) -> bool:
    return run.observed or run.external_id is None


def _accepts_report(caller: Caller, run: Execution) -> bool:
    return rules.may_report(run, caller.actor) and not run.erased


async def _complete(
    caller: Caller, state: Overlay, run: Execution, id: str, request: RecordExecution, parts: _Parts
) -> Decision:
    if not _accepts_report(caller, run):
        return Decision([], run.id + _DUPLICATE)
    recording = await Recording.of(caller, state, run)
    if request.external_id and run.id != id and not await state.get(RunAlias, id):
        recording.add([ExecutionMatched(**rules.about(run), alias=id, awaited_in=run.awaited_in)])
    await recording.describe(request, missed_start=request.missed_start)
    # A run whose steps were reported live keeps those.
    if not run.step_count:
        await recording.progress(parts.steps)
    recording.transcribe(parts.messages, request.source)
    if run.result is None:
        await recording.finish(request)
    else:
        recording.add(rules.supplement(recording.run, Usage(**vars(request.usage))))
        if rules.lacks_verdict(run):
            await recording.settle(request, request.late_reason)
    decision = await recording.decision()
    if not decision.facts:
        return Decision([], run.id + _DUPLICATE)
    # A transcript that adds the steps to a run begun by a hook or an MCP call counts as a new record.
    was_recorded = run.result is not None and not (_began_live(run) and recording.run.step_count > run.step_count)
    return await recording.decision(run.id + _UPDATED) if was_recorded else decision
