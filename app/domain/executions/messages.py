"""How a run's conversation is stored, and read back. Like steps, a long one goes into blobs before the transaction."""

import asyncio
from collections.abc import Sequence

from app.domain.executions.requests import ReportedMessage
from app.domain.executions.steps import INLINE_BYTES, RunSlice, in_chunks, stored_as_blobs
from app.infra.store.blobs import Blobs
from app.infra.store.view import View
from living_skills.limits import Limits
from projections.executions import Execution, ExecutionTranscribed, Message, MessageBatch


def batches_of(reported: Sequence[ReportedMessage], limits: Limits) -> list[MessageBatch]:
    limits.check("max_execution_steps", len(reported), "The number of messages")
    return [
        MessageBatch(count=len(part), messages=tuple(Message(**vars(one)) for one in reported[part.start : part.stop]))
        for part in in_chunks([_size(one) for one in reported])
    ]


def are_long(reported: Sequence[ReportedMessage]) -> bool:
    return sum(map(_size, reported)) > INLINE_BYTES


async def in_blobs(blobs: Blobs, execution_id: str, batches: Sequence[MessageBatch]) -> list[MessageBatch]:
    digests = await stored_as_blobs(blobs, execution_id, batches)
    return [MessageBatch(count=batch.count, blob=digest) for batch, digest in zip(batches, digests, strict=True)]


async def read_messages(view: View, spans: Sequence[RunSlice]) -> list[list[tuple[int, Message]]]:
    """Each span's messages with their indexes. Only the blobs that hold them are read."""
    runs = await view.get_many(Execution, (span.execution_id for span in spans))
    events = await view.log.at([run.messages_position for run in runs.values() if run.messages_position])
    facts = {one.fact.execution: one.fact for one in events.values() if isinstance(one.fact, ExecutionTranscribed)}
    wanted = [_overlapping(facts.get(span.execution_id), span) for span in spans]
    stored = await view.blobs.get_many(batch.blob for batches in wanted for _, batch in batches if batch.blob)

    def messages_in(batch: MessageBatch) -> Sequence[Message]:
        return (MessageBatch.model_validate_json(stored[batch.blob]) if batch.blob else batch).messages or ()

    def read() -> list[list[tuple[int, Message]]]:
        return [
            [
                (index, message)
                for first, batch in batches
                for index, message in enumerate(messages_in(batch), first)
                if span.start <= index < span.stop
            ]
            for span, batches in zip(spans, wanted, strict=True)
        ]

    return await asyncio.to_thread(read) if stored else read()


def _overlapping(fact: ExecutionTranscribed | None, span: RunSlice) -> list[tuple[int, MessageBatch]]:
    """Each with the index of its first message."""
    found, first = [], 0
    for batch in fact.content.batches if fact and fact.content else ():
        if first < span.stop and span.start < first + batch.count:
            found.append((first, batch))
        first += batch.count
    return found


def _size(message: ReportedMessage) -> int:
    return 50 + len(message.text)
