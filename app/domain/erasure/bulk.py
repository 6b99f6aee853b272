"""Erasing every run that a filter matches."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from app.domain.access.caller import Caller
from app.domain.erasure.commands import erase_record, erase_traces
from app.domain.erasure.requests import EraseExecutions
from app.domain.erasure.traces import Trace, TraceKind, TraceReach, traces_of, with_held_files
from app.domain.executions.queries import ExecutionFilter
from app.domain.executions.search import RUNS_AT_ONCE, find_runs, with_exact_skill
from app.infra.store.view import View
from living_skills.enums import Role
from living_skills.errors import InvalidInput
from living_skills.jsonvalues import check_value

ERASED_AT_ONCE = 25


@dataclass(frozen=True)
class BulkErasure:
    # Newest first. Those that were erased before are left out.
    run_ids: list[str]
    # Of the other records.
    traces: list[Trace]
    up_to: int


async def erase_matching(caller: Caller, request: EraseExecutions) -> BulkErasure:
    """The filter is never stored: its text is what has to go."""
    caller.require(Role.ADMIN, "erase content")
    conditions = request.filter.model_dump(exclude_none=True)
    if not conditions or "" in conditions.values():
        raise InvalidInput("Say which runs to erase: the filter needs a condition, and none may be empty.")
    if not (request.reason or request.dry_run):
        raise InvalidInput("Give a `reason` for the erasure, or make it a dry run.")
    check_value(request.reason, "`reason`", caller.limits)
    up_to = await caller.position() if request.up_to is None else request.up_to
    is_erased = await _matching(caller.view, await with_exact_skill(caller.view, request.filter), up_to)
    # An earlier erasure may have left what was derived from its runs.
    ids = [id for id, erased in is_erased.items() if request.derived or not erased]
    traces: list[Trace] = []
    for start in range(0, len(ids), ERASED_AT_ONCE):
        some = ids[start : start + ERASED_AT_ONCE]
        if request.reason and not request.dry_run:
            traces += await erase_records(caller, TraceKind.EXECUTION, some, request.reason, derived=request.derived)
        else:
            traces += await _traces_of_all(caller, TraceKind.EXECUTION, some)
    others = _distinct(traces, set(ids))
    new = [id for id in ids if not is_erased[id]]
    return BulkErasure(new, await with_held_files(caller, others) if request.dry_run else others, up_to)


async def erase_records(
    caller: Caller, kind: TraceKind, ids: Sequence[str], reason: str, *, derived: bool = False
) -> list[Trace]:
    """Their traces go first: after an interruption, no filter would find an erased record again to follow them."""
    traces = await _traces_of_all(caller, kind, ids)
    await erase_traces(caller, traces, reason, derived=derived)
    await asyncio.gather(*(erase_record(caller, kind, id, reason) for id in ids))
    # Whatever was made from them meanwhile.
    await erase_traces(caller, await _traces_of_all(caller, kind, ids), reason, derived=derived)
    return traces


async def _matching(view: View, only: ExecutionFilter, up_to: int) -> dict[str, bool]:
    """By id, whether each is erased already."""
    ids: dict[str, bool] = {}
    # A cursor is a position, and the page after it holds what was recorded before.
    after, has_more = str(up_to + 1), True
    while has_more:
        page = await find_runs(view, only, RUNS_AT_ONCE, after)
        ids |= {run.id: run.erased for run in page.items}
        after, has_more = str(page.end_cursor), page.has_more
    return ids


async def _traces_of_all(caller: Caller, kind: TraceKind, ids: Sequence[str]) -> list[Trace]:
    found = await asyncio.gather(*(traces_of(caller, kind, id) for id in ids))
    return _distinct([trace for traces in found for trace in traces], ids)


def _distinct(traces: list[Trace], without: Collection[str]) -> list[Trace]:
    """Each record once, by the way that reaches it most surely."""
    kept: dict[tuple[TraceKind, str], Trace] = {}
    for trace in sorted(traces, key=lambda one: list(TraceReach).index(one.reach)):
        if trace.id not in without:
            kept.setdefault((trace.kind, trace.id), trace)
    return list(kept.values())
