"""What an agent reports about a run."""

from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from app.domain.skills.preflight import PlannedRun
from app.infra.inputs.base import Input, Key, Moment, Name, Request, redacting
from app.infra.inputs.redaction import Payload, Prose, SafeContext, Statement
from living_skills.enums import ExecutionResult, Speaker, VersionBasis
from living_skills.jsonvalues import check_value
from living_skills.limits import Limits
from living_skills.secrets.structures import redact_json
from projections.executions import ConditionKind
from projections.knowledge import ReuseEffect

Count = Annotated[int, Field(ge=0, le=2**53)]
Few = Field(max_length=200)


class ReportedStep(Input):
    tool: Statement
    operation: Prose | None = Field(None, description="The part of the job that it belongs to.")
    input: Payload = None
    output: Payload = None
    error: Prose | None = None
    retry: bool | None = Field(None, description="Unless given, a call of the tool that has just failed is a retry.")
    duration_ms: Count | None = None
    artifacts: tuple[Prose, ...] | None = Field(None, description="Paths or URLs of what it produced.")


class ReportedMessage(Input):
    role: Speaker
    text: Prose
    steps_before: Count = Field(0, description="How many of the run's steps came before it. None unless given.")


class ReportedSource(Input):
    """Where the run stands in your own log."""

    id: Prose | None = None
    file: Prose | None = None
    line: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    fields: Annotated[dict[str, Any], redacting(redact_json)] | None = Field(
        None, description="The record's other small fields, by name."
    )


class HintOutcome(Input):
    knowledge_id: str
    used: bool
    effect: ReuseEffect | None = None
    note: Prose | None = Field(None, description="Why it was used or ignored.")


class ReportedEvidence(Input):
    name: Name
    content: Payload = None
    uri: Prose | None = None
    step_index: Count | None = None


class ReportedCondition(Input):
    name: Name
    kind: ConditionKind | None = Field(None, description="The contract's unless given, else POSTCONDITION.")
    passed: bool | None = None
    expected: Payload = None
    actual: Payload = None
    evidence: Name | None = Field(None, description="The name of the evidence for it.")


class ReportedUsage(Input):
    """Leave out what is not known. Without a cost, one is estimated from `model` and the tokens."""

    cost_usd: Annotated[float, Field(ge=0, le=1e9)] | None = None
    input_tokens: Count | None = Field(None, description="Cached tokens included.")
    cached_input_tokens: Count | None = None
    output_tokens: Count | None = None


class Opening(PlannedRun):
    version: str | None = Field(None, description="Unless given, the version that was current when the run began.")
    inputs: Payload = None
    version_basis: VersionBasis | None = Field(
        None,
        description="How you know the version. STATED unless given. EDITED says that a changed copy ran, which "
        "counts for none.",
    )
    task: Prose | None = None
    context: SafeContext | None = Field(
        None, description='Names and values that say where it runs, such as {"service": "billing"}.'
    )
    project: Name | None = None
    client: Name | None = Field(None, description="The agent's program, such as claude-code.")
    model: Name | None = None
    parent_id: str | None = Field(None, description="The run that this one is part of. Its `uses` choose the version.")
    started_at: Moment | None = Field(None, description="Now unless given.")
    external_id: Key | None = Field(
        None, description="Every report with this id and skill is of one run, whoever sends it."
    )
    session: Key | None = Field(
        None,
        description="The agent's session. Its observed runs with no `externalId` are matched, in order, with its "
        "recorded runs.",
    )
    trace_id: Annotated[str, StringConstraints(pattern="^[0-9a-fA-F]{32}$", to_lower=True)] | None = Field(
        None, description="Its OpenTelemetry trace, in 32 hex digits. That trace's spans give the run its steps."
    )

    @property
    def happened_at(self) -> datetime | None:
        return self.started_at

    def check_opening(self, limits: Limits) -> None:
        for name in ("task", "inputs", "context"):
            check_value(getattr(self, name), f"`{name}`", limits)
        check_value(self.environment.features, "`environment`", limits)


class Closing(Input):
    result: ExecutionResult
    steps: tuple[ReportedStep, ...] = ()
    outputs: Payload = None
    error: Prose | None = None
    interrupted: bool = False
    evidence: Annotated[tuple[ReportedEvidence, ...], Few] = ()
    conditions: Annotated[tuple[ReportedCondition, ...], Few] = ()
    usage: ReportedUsage = ReportedUsage()
    duration_ms: Count | None = Field(None, description="From the start and end times unless given.")
    finished_at: Moment | None = Field(
        None, description="Now unless given, or for a whole run its start plus its duration."
    )
    hints: Annotated[tuple[HintOutcome, ...], Few] = Field(
        (), description="What the run did with the knowledge that it had."
    )

    def check_closing(self, limits: Limits) -> None:
        check_value(self.outputs, "`outputs`", limits)
        check_value(self.error, "`error`", limits)
        for name in ("evidence", "conditions", "hints"):
            if items := getattr(self, name):
                check_value([vars(item) for item in items], f"`{name}`", limits)


class StartExecution(Opening, Request):
    observed: bool = Field(
        False, description="The run has begun whatever the answer is: mark it instead of refusing it."
    )
    must_be_new: bool = Field(False, description="Refuse it if a run has this `externalId`, instead of returning that.")


class RecordSteps(Request):
    execution_id: str
    steps: tuple[ReportedStep, ...]


class FinishExecution(Closing, Request):
    execution_id: str


class RecordExecution(Opening, Closing, Request):
    execution_id: str | None = Field(
        None, description="A run that was started live, and that this is the transcript of."
    )
    messages: tuple[ReportedMessage, ...] = Field((), description="What was said, in order.")
    source: ReportedSource | None = None
    missed_start: bool = Field(
        False, description="Its start was sent, and no answer came. So it counts for neither side of a trial."
    )
    late_reason: Prose | None = Field(None, description="Why, if `result` becomes the verdict of a run that has ended.")

    @property
    def happened_at(self) -> datetime | None:
        if self.started_at or self.finished_at is None:
            return self.started_at
        try:
            return self.finished_at - timedelta(milliseconds=self.duration_ms or 0)
        except OverflowError:
            return self.finished_at
