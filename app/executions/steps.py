"""How steps are stored, and read back.

A few small steps go into their event. Anything larger goes into blobs before the transaction, which then
stays small, so that even the longest run is recorded whole or not at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from app.executions.requests import ReportedStep
from app.jsonvalues import measure
from app.limits import KIB, MIB, Limits
from app.store.blobs import Blobs, digest_of
from app.store.view import Between, Selection, View
from projections.executions import ExecutionProgressed, Step, StepBatch, StepChunk

_INLINE_BYTES = 128 * KIB
_CHUNK_BYTES = 1 * MIB
_CHUNK_STEPS = 500
_TOOL_NAME_LENGTH = 200


@dataclass(frozen=True)
class Chunk:
    batch: StepBatch
    step_count: int
    error_count: int
    tools: tuple[str, ...]


async def prepare_steps(blobs: Blobs, reported: Sequence[ReportedStep], limits: Limits) -> list[Chunk]:
    limits.check("max_execution_steps", len(reported), "The number of steps")
    groups: list[list[Step]] = []
    total = group_size = 0
    for index, step in enumerate(reported):
        size = len(step.tool) + len(step.error or "") + 50
        size += measure(step.input, f"the input of step {index}", limits)
        size += measure(step.output, f"the output of step {index}", limits)
        if not groups or len(groups[-1]) == _CHUNK_STEPS or group_size > _CHUNK_BYTES:
            groups.append([])
            group_size = 0
        groups[-1].append(Step(**vars(step)))
        total, group_size = total + size, group_size + size

    batches = [StepBatch(steps=tuple(group)) for group in groups]
    if total > _INLINE_BYTES:
        contents = [batch.model_dump_json(by_alias=True, exclude_none=True).encode() for batch in batches]
        await blobs.put(contents)
        batches = [StepBatch(blob=digest_of(content)) for content in contents]
    return [
        Chunk(
            batch,
            len(group),
            sum(step.error is not None for step in group),
            tuple(dict.fromkeys(step.tool[:_TOOL_NAME_LENGTH] for step in group)),
        )
        for batch, group in zip(batches, groups, strict=True)
    ]


@dataclass(frozen=True)
class Span:
    """The steps of a run from `start` up to, and not including, `stop`."""

    execution_id: str
    start: int
    stop: int


async def read_steps(view: View, spans: Sequence[Span]) -> list[list[tuple[int, Step]]]:
    """Each span's steps with their indexes, in three round trips however many spans there are."""
    where = {
        "execution_id": list({span.execution_id for span in spans}),
        "last_index": Between(low=min(span.start for span in spans)),
        "first_index": Between(high=max(span.stop for span in spans) - 1),
    }
    chunks = await view.find(Selection(StepChunk, where))
    events = await view.log.at([chunk.since for chunk in chunks])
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
