"""Finding runs by their text.

It reads the runs' own events and blobs. There is no index, so no copy of a run's words has to be erased with it, and
a caller searches only the runs that their view lists.
"""

import asyncio
import json
import re
import time
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum

from app.domain.executions.queries import ExecutionFilter, executions
from app.infra.event_loop import give_way
from app.infra.store.conditions import Mentions
from app.infra.store.log import EventFilter
from app.infra.store.view import Page, View
from projections import executions as stored
from projections.events import Fact, Value
from projections.executions import Execution, MessageBatch, StepBatch
from projections.nodes import NodeKind
from projections.skills import Skill

RUNS_AT_ONCE = 500
# Then a request answers with what it has found, and with a cursor to go on from.
SEARCH_SECONDS = 2.0

# Fields that the service fills in, or that only place and time a step.
_NOT_TEXT = {"blob", "count", "error_kinds", "operations", "steps_before", "step_index", "duration_ms", "line"}
_NAMES_A_BLOB = Mentions('"blob":"sha256:')


async def with_exact_skill(view: View, only: ExecutionFilter) -> ExecutionFilter:
    """If `skill` is a whole id, it means that skill, and not also those whose ids hold it."""
    if only.skill and not only.skill_id and await view.get(Skill, only.skill):
        return only.model_copy(update={"skill": None, "skill_id": only.skill})
    return only


async def find_runs(view: View, only: ExecutionFilter, first: int, after: str | None = None) -> Page[Execution]:
    """Newest first. A search for text may give fewer than `first`, or none, and still have more."""
    selection = executions(only)
    if only.text is None or not first:
        return await view.page(selection, first, after)
    found: list[Execution] = []
    stop_at = time.monotonic() + SEARCH_SECONDS
    while True:
        page = await view.page(selection, RUNS_AT_ONCE, after)
        found += await _mentioning(view, page.items, only.text, first + 1 - len(found))
        if len(found) > first:
            return Page(found[:first], True, str(found[first - 1].since))
        if not page.has_more or time.monotonic() >= stop_at:
            return replace(page, items=found)
        after = page.end_cursor


async def _mentioning(view: View, runs: Sequence[Execution], text: str, most: int) -> list[Execution]:
    """MongoDB picks the events whose JSON holds the text. Each is then checked, since JSON has words of its own."""
    only = EventFilter(subjects=[NodeKind.EXECUTION.key(run.id) for run in runs])
    spellings = _spellings(text)
    in_json = [Mentions(json.dumps(one, ensure_ascii=False)[1:-1]) for one in spellings]
    positions = await view.log.positions_mentioning(only, [*in_json, _NAMES_A_BLOB], view.position) if runs else {}
    pattern = re.compile("|".join(Mentions(one).pattern for one in spellings), re.IGNORECASE)
    found = []
    for run in runs:
        for position in positions.get(NodeKind.EXECUTION.key(run.id), ()):
            if await _says(view, (await view.log.at([position]))[position].fact, pattern):
                found.append(run)
                break
        if len(found) == most:
            break
    return found


def _spellings(text: str) -> list[str]:
    """A tool's result is often JSON as text, in which many programs write `ë` as an escape."""
    if text.isascii():
        return [text]
    cases = (text, text.lower(), text.upper(), text.title())
    escaped = (json.dumps(unicodedata.normalize(form, one))[1:-1] for one in cases for form in ("NFC", "NFD"))
    return [text, *{one.lower() for one in escaped}]


async def _says(view: View, fact: Fact, pattern: re.Pattern[str]) -> bool:
    def holds(value: object) -> bool:
        return any(map(pattern.search, _texts(value)))

    def blob_holds(blob: bytes) -> bool:
        return holds(
            (StepBatch if isinstance(fact, stored.ExecutionProgressed) else MessageBatch).model_validate_json(blob)
        )

    await give_way()
    # Why a hint was offered is the service's word, and may be an agent's alone to see.
    if isinstance(fact, stored.HintFact):
        return False
    if holds(getattr(fact, "content", None)):
        return True
    # One at a time, since a run may be very long. One that was erased meanwhile is not found.
    for digest in fact.blobs():
        for blob in (await view.blobs.find([digest])).values():
            if await asyncio.to_thread(blob_holds, blob):
                return True
    return False


def _texts(value: object) -> Iterator[str]:
    """What was reported, the keys of the reporter's own JSON included."""
    if isinstance(value, Value):
        value = [part for name, part in value if name not in _NOT_TEXT]
    elif isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        for part in value:
            yield from _texts(part)
    elif not (value is None or isinstance(value, bool | Enum)):
        yield str(value)
