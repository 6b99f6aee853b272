"""Running totals of finished runs, so that reading a metric never scans the runs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from projections import executions
from projections.documents import Change, Document, compound_id, record, upsert
from projections.events import Event
from projections.executions import ExecutionResult, MeasuredFact, Measures

# The events that `project` reads.
TALLIED = (
    executions.ExecutionCompleted.type,
    executions.ExecutionFailed.type,
    executions.ExecutionAbandoned.type,
    executions.ExecutionSupplemented.type,
    executions.ExecutionAssessed.type,
)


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
    if isinstance(fact, MeasuredFact):
        empty = Tally(
            id=compound_id(fact.skill, fact.version, fact.capability, fact.project),
            project=fact.project,
            skill_id=fact.skill,
            version=fact.version,
            capability=fact.capability,
        )
        yield upsert(empty, lambda tally: _counted(_counted(tally, fact.previous, -1), fact.measures, +1))


def _counted(tally: Tally, run: Measures | None, sign: int) -> Tally:
    if run is None:
        return tally
    return replace(
        tally,
        executions=tally.executions + sign,
        succeeded=tally.succeeded + sign * (run.verdict is ExecutionResult.SUCCEEDED),
        failed=tally.failed + sign * (run.verdict is ExecutionResult.FAILED),
        steps=tally.steps + sign * run.steps,
        tool_errors=tally.tool_errors + sign * run.tool_errors,
    )
