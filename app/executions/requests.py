"""What an agent reports about a run."""

from typing import Any

from app.jsonvalues import check_value
from app.limits import Limits
from app.requests import Context, Input, Key, Moment, Name, Request, Text
from app.skills.preflight import Plan
from projections.executions import ExecutionResult


class ReportedStep(Input):
    tool: Text
    input: Any = None
    output: Any = None
    error: str | None = None


class HintOutcome(Input):
    knowledge_id: str
    used: bool
    note: str | None = None


class Opening(Plan):
    task: str | None = None
    parent_id: str | None = None
    context: Context | None = None
    project: Name | None = None
    started_at: Moment | None = None
    external_id: Key | None = None

    def check_opening(self, limits: Limits) -> None:
        for name in ("task", "inputs", "context"):
            check_value(getattr(self, name), f"`{name}`", limits)


class Closing(Input):
    result: ExecutionResult
    outputs: Any = None
    error: str | None = None
    finished_at: Moment | None = None
    hints: tuple[HintOutcome, ...] = ()

    def check_closing(self, limits: Limits) -> None:
        check_value(self.outputs, "`outputs`", limits)
        check_value(self.error, "`error`", limits)
        limits.check("max_batch_size", len(self.hints), "The number of `hints`")
        check_value([hint.note for hint in self.hints], "the hints' notes", limits)


class StartExecution(Opening, Request):
    # The agent has begun whatever the answer is, so the run is marked instead of refused.
    observed: bool = False


class RecordSteps(Request):
    execution_id: str
    steps: tuple[ReportedStep, ...]


class FinishExecution(Closing, Request):
    execution_id: str


class RecordExecution(Opening, Closing, Request):
    steps: tuple[ReportedStep, ...] = ()
