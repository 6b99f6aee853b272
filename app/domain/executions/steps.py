"""How steps are stored, and read back.

A few small steps go into their event. Anything larger goes into blobs before the transaction, which then
stays small, so that even the longest run is recorded whole or not at all.
"""

import asyncio
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, TypeVar

from app.domain.executions.features import error_gist, masked
from app.domain.executions.metadata_only import bare_step
from app.domain.executions.requests import ReportedStep
from app.infra.store.blobs import Blobs, digest_of
from app.infra.store.conditions import Between
from app.infra.store.view import Selection, View
from living_skills.jsonvalues import measure
from living_skills.limits import KIB, MIB, Limits
from projections.events import Value
from projections.executions import Execution, ExecutionProgressed, Step, StepBatch, StepChunk, ToolError
from projections.nodes import NodeKind

T = TypeVar("T")

INLINE_BYTES = 128 * KIB
_CHUNK_BYTES = 1 * MIB
_CHUNK_STEPS = 500
_TOOL_NAME_LENGTH = 200
_ERROR_LENGTH = 300
_LISTED_PER_CHUNK = 20
# Masking is slow, and happens inside the transaction.
_MASKED_PER_CHUNK = 100


@dataclass(frozen=True)
class Chunk:
    steps: tuple[Step, ...]
    size: int
    blob: str | None = None

    def bare(self) -> "Chunk":
        return replace(self, steps=tuple(map(bare_step, self.steps)))

    def batch(self) -> StepBatch:
        failed = _first_distinct(
            ((_tool_name(s), s.error) for s in self.steps if s.error is not None), _MASKED_PER_CHUNK
        )
        operations = _first_distinct((step.operation for step in self.steps if step.operation), _MASKED_PER_CHUNK)
        return StepBatch(
            steps=None if self.blob else self.steps,
            blob=self.blob,
            errors=_first_distinct(ToolError(tool=tool, message=text[:_ERROR_LENGTH]) for tool, text in failed) or None,
            error_kinds=_first_distinct(ToolError(tool=tool, message=error_gist(text)) for tool, text in failed)
            or None,
            operations=_first_distinct(filter(None, map(masked, operations))) or None,
        )

    def course(self, earlier_tools: Collection[str], failing_tool: str | None) -> dict[str, Any]:
        """The fields that these steps add to the run's trajectory."""
        calls = Counter(map(_tool_name, self.steps))
        return {
            "last_tool": _tool_name(self.steps[-1]),
            "repeated_tools": _first_distinct(tool for tool in calls if calls[tool] > 1 or tool in earlier_tools)
            or None,
            "retried_tools": _first_distinct(self._retries(failing_tool)) or None,
        }

    def tools(self) -> list[str]:
        return list(dict.fromkeys(map(_tool_name, self.steps)))

    def error_count(self) -> int:
        return sum(step.error is not None for step in self.steps)

    def retry_count(self, failing_tool: str | None) -> int:
        return len(self._retries(failing_tool))

    def failing_tool(self) -> str | None:
        return _failing_tool(self.steps[-1])

    def _retries(self, failing_tool: str | None) -> list[str]:
        """Unless a step says whether it is one, a retry is a call of the tool that has just failed."""
        failing = [failing_tool, *map(_failing_tool, self.steps)]
        return [
            _tool_name(step)
            for step, before in zip(self.steps, failing, strict=False)
            if (step.retry if step.retry is not None else before == _tool_name(step))
        ]


def chunks_of(reported: Sequence[ReportedStep], limits: Limits) -> list[Chunk]:
    limits.check("max_execution_steps", len(reported), "The number of steps")
    sizes = [_size(index, step, limits) for index, step in enumerate(reported)]
    return [
        Chunk(tuple(Step(**vars(reported[at])) for at in part), sum(sizes[part.start : part.stop]))
        for part in in_chunks(sizes)
    ]


def in_chunks(sizes: Sequence[int]) -> list[range]:
    """The indexes of each chunk's items."""
    starts, size = [0], 0
    for index in range(len(sizes)):
        if index - starts[-1] == _CHUNK_STEPS or size > _CHUNK_BYTES:
            starts.append(index)
            size = 0
        size += sizes[index]
    return [range(start, stop) for start, stop in pairwise([*starts, len(sizes)]) if start < stop]


def need_blobs(chunks: Sequence[Chunk]) -> bool:
    return sum(chunk.size for chunk in chunks) > INLINE_BYTES


async def in_blobs(blobs: Blobs, execution_id: str, chunks: Sequence[Chunk]) -> list[Chunk]:
    digests = await stored_as_blobs(blobs, execution_id, [StepBatch(steps=chunk.steps) for chunk in chunks])
    return [replace(chunk, blob=digest) for chunk, digest in zip(chunks, digests, strict=True)]


async def stored_as_blobs(blobs: Blobs, execution_id: str, values: Sequence[Value]) -> list[str]:
    def encoded(value: Value) -> bytes:
        # With the run's id in it, no other run shares the blob, and erasing this run can remove it.
        return f'{{"execution":"{execution_id}",{value.model_dump_json(by_alias=True, exclude_none=True)[1:]}'.encode()

    contents = await asyncio.to_thread(lambda: list(map(encoded, values)))
    await blobs.put(contents, subject=NodeKind.EXECUTION.key(execution_id))
    return await asyncio.to_thread(lambda: list(map(digest_of, contents)))


def _size(index: int, step: ReportedStep, limits: Limits) -> int:
    texts = (step.tool, step.operation or "", step.error or "", *(step.artifacts or ()))
    values = measure(step.input, f"the input of step {index}", limits)
    return 50 + sum(map(len, texts)) + values + measure(step.output, f"the output of step {index}", limits)


def _first_distinct(items: Iterable[T], most: int = _LISTED_PER_CHUNK) -> tuple[T, ...]:
    return tuple(dict.fromkeys(items))[:most]


def _tool_name(step: Step) -> str:
    return step.tool[:_TOOL_NAME_LENGTH]


def _failing_tool(step: Step) -> str | None:
    return None if step.error is None else _tool_name(step)


@dataclass(frozen=True)
class RunSlice:
    """The steps or messages of a run from `start` up to, and not including, `stop`."""

    execution_id: str
    start: int
    stop: int


async def read_steps(view: View, spans: Sequence[RunSlice]) -> list[list[tuple[int, Step]]]:
    """Each span's steps with their indexes, in at most four round trips however many spans there are."""
    runs = await view.get_many(Execution, (span.execution_id for span in spans))
    of_runs = [(span, runs[span.execution_id]) for span in spans if span.execution_id in runs]
    positions = {run.first_steps_position for span, run in of_runs if span.start < run.first_steps_count}
    if later := [span for span, run in of_runs if span.stop > run.first_steps_count]:
        where = {
            "execution_id": list({span.execution_id for span in later}),
            "last_index": Between(low=min(span.start for span in later)),
            "first_index": Between(high=max(span.stop for span in later) - 1),
        }
        positions.update(chunk.since for chunk in await view.find(Selection(StepChunk, where)))
    events = await view.log.at(list(positions))
    facts = [event.fact for event in events.values() if isinstance(event.fact, ExecutionProgressed)]
    stored = await view.blobs.get_many(digest for fact in facts for digest in fact.blobs())

    steps: dict[str, dict[int, Step]] = {span.execution_id: {} for span in spans}
    for fact in facts:
        batch = fact.content or StepBatch()
        batch = StepBatch.model_validate_json(stored[batch.blob]) if batch.blob else batch
        steps[fact.execution].update(enumerate(batch.steps or (), fact.first_index))
    return [
        [(index, found[index]) for index in range(span.start, span.stop) if index in found]
        for span in spans
        for found in [steps[span.execution_id]]
    ]
