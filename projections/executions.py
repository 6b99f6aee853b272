"""Executions: what one agent did with one version."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from typing import Any

from projections.documents import Change, Document, Opaque, create, record, update
from projections.events import Event, Fact, Value, excerpt
from projections.knowledge import KnowledgeState
from projections.nodes import NodeKind, version_id


class ExecutionResult(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    ABANDONED = "abandoned"
    UNKNOWN = "unknown"


class Step(Value):
    """One tool call."""

    tool: str
    input: Any = None
    output: Any = None
    error: str | None = None


class ExecutionFact(Fact):
    execution: str
    skill: str

    def subject(self) -> str:
        return NodeKind.EXECUTION.key(self.execution)


class Assignment(Value):
    task: str | None = None
    inputs: Any = None
    context: dict[str, str] | None = None
    external_id: str | None = None
    environment: dict[str, Any] | None = None


class ExecutionStarted(ExecutionFact):
    type = "skill.execution.started"

    version: str
    digest: str
    capability: str | None = None
    parent: str | None = None
    # Skill id → the exact version that `uses` resolved to.
    uses: dict[str, str] | None = None
    # Where a run that the service could not stop went beyond the policy or the contract.
    violations: tuple[str, ...] | None = None
    content: Assignment | None = None

    def summary(self) -> str:
        return f"Run of {self.skill} {self.version} started"

    def cause(self) -> str:
        if self.parent:
            return NodeKind.EXECUTION.key(self.parent)
        return NodeKind.VERSION.key(version_id(self.skill, self.version))


class StepBatch(Value):
    """Steps in the event itself, or, when they are large, in a blob that holds such a batch."""

    steps: tuple[Step, ...] | None = None
    blob: str | None = None


class ExecutionProgressed(ExecutionFact):
    type = "skill.execution.progressed"

    first_index: int
    step_count: int
    error_count: int
    # Tools that the run had not called before, and violations that it had not committed before.
    tools: tuple[str, ...] = ()
    violations: tuple[str, ...] | None = None
    content: StepBatch | None = None

    def summary(self) -> str:
        errors = f", {self.error_count} with an error" if self.error_count else ""
        return f"Run of {self.skill} recorded {self.step_count} step{'s' * (self.step_count != 1)}{errors}"

    def blobs(self) -> list[str]:
        return [self.content.blob] if self.content and self.content.blob else []


class Ending(Value):
    outputs: Any = None
    error: str | None = None


class ExecutionFinished(ExecutionFact):
    """The last event of a run. It repeats the run's totals, so that metrics fold from it alone."""

    version: str
    capability: str | None = None
    result: ExecutionResult
    step_count: int
    error_count: int
    content: Ending | None = None

    def summary(self) -> str:
        verdict = "ended with no verdict" if self.result is ExecutionResult.UNKNOWN else self.result
        error = f": {excerpt(self.content.error)}" if self.content and self.content.error else ""
        return f"Run of {self.skill} {self.version} {verdict}{error}"


class ExecutionCompleted(ExecutionFinished):
    type = "skill.execution.completed"


class ExecutionFailed(ExecutionFinished):
    type = "skill.execution.failed"


class ExecutionAbandoned(ExecutionFinished):
    type = "skill.execution.abandoned"


class Remark(Value):
    text: str | None = None


class HintFact(ExecutionFact):
    knowledge: str
    content: Remark | None = None

    def evidence(self) -> list[str]:
        return [NodeKind.KNOWLEDGE.key(self.knowledge)]

    @property
    def remark(self) -> str | None:
        return self.content.text if self.content else None


class HintOffered(HintFact):
    type = "hint.offered"

    state: KnowledgeState

    def summary(self) -> str:
        return f"A {self.state} hint was offered to a run of {self.skill}"


class HintUsed(HintFact):
    type = "hint.used"

    def summary(self) -> str:
        return f"A run of {self.skill} used a hint"


class HintIgnored(HintFact):
    type = "hint.ignored"

    def summary(self) -> str:
        return f"A run of {self.skill} ignored a hint"


@record
class Hint:
    """Knowledge as it was offered. Its words are read from the item, whose content never changes."""

    knowledge_id: str
    state: KnowledgeState
    reason: str
    used: bool | None = None
    note: str | None = None


@record
class Execution(Document):
    collection = "executions"
    indexes = (
        ("since",),
        ("result", "since"),
        ("skill_id", "since"),
        ("skill_id", "result", "since"),
        ("skill_id", "version", "since"),
        ("parent_id", "since"),
    )
    subject_kind = NodeKind.EXECUTION

    skill_id: str
    version: str
    digest: str
    capability: str | None
    agent: str
    task: str | None
    inputs: Opaque
    context: Opaque
    external_id: str | None
    started_at: datetime
    recorded_at: datetime
    parent_id: str | None
    uses: Opaque
    environment: Opaque
    violations: tuple[str, ...]
    tools: tuple[str, ...] = ()
    hints: tuple[Hint, ...] = ()
    step_count: int = 0
    tool_error_count: int = 0
    result: ExecutionResult | None = None
    outputs: Opaque = None
    error: str | None = None
    finished_at: datetime | None = None


@record
class StepChunk(Document):
    """Finds steps by index. The steps themselves stay in the event at position `since`."""

    collection = "step_chunks"
    indexes = (("execution_id", "last_index"),)

    execution_id: str
    first_index: int
    last_index: int


def project(event: Event) -> Iterator[Change[Any]]:
    fact = event.fact
    if isinstance(fact, ExecutionStarted):
        yield create(_started(fact, event))
    elif isinstance(fact, ExecutionFact):
        yield update(Execution, fact.execution, lambda run: _advanced(run, event))
    if isinstance(fact, ExecutionProgressed):
        yield create(
            StepChunk(
                id=f"{fact.execution}/{fact.first_index}",
                execution_id=fact.execution,
                first_index=fact.first_index,
                last_index=fact.first_index + fact.step_count - 1,
            )
        )


def _started(fact: ExecutionStarted, event: Event) -> Execution:
    assignment = fact.content or Assignment()
    return Execution(
        id=fact.execution,
        project=fact.project,
        skill_id=fact.skill,
        version=fact.version,
        digest=fact.digest,
        capability=fact.capability,
        agent=event.actor.name,
        task=assignment.task,
        inputs=assignment.inputs,
        context=assignment.context,
        external_id=assignment.external_id,
        parent_id=fact.parent,
        uses=fact.uses or {},
        environment=assignment.environment,
        violations=fact.violations or (),
        started_at=event.occurred_at,
        recorded_at=event.recorded_at,
    )


def _advanced(run: Execution, event: Event) -> Execution:
    match fact := event.fact:
        case ExecutionProgressed():
            return replace(
                run,
                step_count=run.step_count + fact.step_count,
                tool_error_count=run.tool_error_count + fact.error_count,
                tools=(*run.tools, *fact.tools),
                violations=(*run.violations, *(fact.violations or ())),
            )
        case ExecutionFinished():
            ending = fact.content or Ending()
            return replace(
                run,
                result=fact.result,
                outputs=ending.outputs,
                error=ending.error,
                finished_at=event.occurred_at,
            )
        case HintOffered():
            hint = Hint(knowledge_id=fact.knowledge, state=fact.state, reason=fact.remark or "")
            return replace(run, hints=(*run.hints, hint))
        case HintUsed() | HintIgnored():
            hints = tuple(
                replace(hint, used=isinstance(fact, HintUsed), note=fact.remark)
                if hint.knowledge_id == fact.knowledge
                else hint
                for hint in run.hints
            )
            return replace(run, hints=hints)
    return run
