"""Running totals of finished runs, so that reading a metric never scans the runs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from projections.documents import Change, Document, compound_id, record, upsert
from projections.events import Event
from projections.executions import (
    ExecutionAbandoned,
    ExecutionCompleted,
    ExecutionFailed,
    ExecutionFinished,
    ExecutionResult,
)

# The events that `project` reads.
TALLIED = (ExecutionCompleted.type, ExecutionFailed.type, ExecutionAbandoned.type)


@record
class Tally(Document):
    """One for each version, capability and project of a skill."""

    collection = "tallies"
    indexes = (("skill_id",),)

    skill_id: str
    version: str
    capability: str | None
    executions: int = 0
    succeeded: int = 0
    failed: int = 0
    steps: int = 0
    tool_errors: int = 0


def project(event: Event) -> Iterator[Change[Any]]:
    fact = event.fact
    if isinstance(fact, ExecutionFinished):
        empty = Tally(
            id=compound_id(fact.skill, fact.version, fact.capability, fact.project),
            project=fact.project,
            skill_id=fact.skill,
            version=fact.version,
            capability=fact.capability,
        )
        yield upsert(empty, lambda tally: _counted(tally, fact))


def _counted(tally: Tally, run: ExecutionFinished) -> Tally:
    return replace(
        tally,
        executions=tally.executions + 1,
        succeeded=tally.succeeded + (run.result is ExecutionResult.SUCCEEDED),
        failed=tally.failed + (run.result is ExecutionResult.FAILED),
        steps=tally.steps + run.step_count,
        tool_errors=tally.tool_errors + run.error_count,
    )
