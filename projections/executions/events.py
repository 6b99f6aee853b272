"""The events of a run."""

from living_skills.enums import ExecutionResult, KnowledgeState, VersionBasis
from living_skills.excerpts import excerpt
from projections.events import PrivateFact, Reason, because
from projections.executions.values import (
    Assignment,
    Ending,
    Enrolment,
    Judge,
    LateDetails,
    Measures,
    Remark,
    StepBatch,
    Transcript,
)
from projections.knowledge import ReuseEffect
from projections.nodes import NodeKind, version_id


class ExecutionFact(PrivateFact):
    execution: str
    skill: str

    def subject(self) -> str:
        return NodeKind.EXECUTION.key(self.execution)


class EnrolledFact(ExecutionFact):
    """An event that a trial counts, if the run is in one."""

    enrolment: Enrolment | None = None


class ExecutionStarted(EnrolledFact):
    type = "skill.execution.started"

    version: str
    digest: str
    version_basis: VersionBasis
    capability: str | None = None
    parent: str | None = None
    # Skill id → the exact version that `uses` resolved to.
    uses: dict[str, str] | None = None
    client: str | None = None
    model: str | None = None
    observed: bool | None = None
    # The queue in which it waits to be matched with its transcript.
    awaited_in: str | None = None
    # The `session_key` of its session.
    session: str | None = None
    trace: str | None = None
    # Where a run that the service could not stop went beyond the policy or the contract.
    violations: tuple[str, ...] | None = None
    content: Assignment | None = None

    def summary(self) -> str:
        edited = " (edited locally)" * (self.version_basis is VersionBasis.EDITED)
        return f"Run of {self.skill} {self.version}{edited} started"

    def cause(self) -> str:
        if self.parent:
            return NodeKind.EXECUTION.key(self.parent)
        return NodeKind.VERSION.key(version_id(self.skill, self.version))


class ExecutionMatched(ExecutionFact):
    """A transcript's run was found to be this one, which a hook or an MCP call had started."""

    type = "skill.execution.matched"

    # The id that the transcript's run would have had.
    alias: str
    awaited_in: str | None = None

    def summary(self) -> str:
        return f"A run of {self.skill} was matched with its transcript"


class ExecutionDescribed(ExecutionFact):
    """A later report told what the one that started the run did not know."""

    type = "skill.execution.described"

    parent: str | None = None
    model: str | None = None
    trace: str | None = None
    edited: bool | None = None
    content: LateDetails | None = None

    def summary(self) -> str:
        return f"More became known of a run of {self.skill}"


class ExecutionProgressed(ExecutionFact):
    type = "skill.execution.progressed"

    first_index: int
    step_count: int
    error_count: int
    retry_count: int
    # The last step's tool, if that step failed. The next call of it is a retry.
    failing_tool: str | None = None
    # Tools that the run had not called before, and violations that it had not committed before.
    tools: tuple[str, ...] = ()
    violations: tuple[str, ...] | None = None
    last_tool: str | None = None
    # Tools that these steps called again, and that they retried.
    repeated_tools: tuple[str, ...] | None = None
    retried_tools: tuple[str, ...] | None = None
    content: StepBatch | None = None

    def summary(self) -> str:
        errors = f", {self.error_count} with an error" if self.error_count else ""
        return f"Run of {self.skill} recorded {self.step_count} step{'s' * (self.step_count != 1)}{errors}"

    def blobs(self) -> list[str]:
        return [self.content.blob] if self.content and self.content.blob else []


class ExecutionTranscribed(ExecutionFact):
    """What was said in a run, and where its reporter keeps it. Each is given once."""

    type = "skill.execution.transcribed"

    message_count: int
    content: Transcript | None = None

    def summary(self) -> str:
        if not self.message_count:
            return f"A run of {self.skill} was traced to its log"
        return f"Run of {self.skill} recorded {self.message_count} message{'s' * (self.message_count != 1)}"

    def blobs(self) -> list[str]:
        return [batch.blob for batch in self.content.batches if batch.blob] if self.content else []


class MeasuredFact(EnrolledFact):
    """Carries the run's measures, and those that they replace, so that metrics fold from it alone."""

    version: str
    capability: str | None = None
    # Set for a run of an edited copy, which says nothing of the version.
    edited: bool | None = None
    # The run's. Events of format 1 have only their actor to go by.
    agent: str | None = None
    measures: Measures
    previous: Measures | None = None
    # Of the event that carried `previous`. None if the same command wrote it.
    previous_position: int | None = None


class ExecutionFinished(MeasuredFact):
    result: ExecutionResult
    evidence_names: tuple[str, ...] = ()
    content: Ending | None = None

    def summary(self) -> str:
        verdict = "ended with no verdict" if self.result is ExecutionResult.UNKNOWN else self.result
        error = f": {excerpt(self.content.error)}" if self.content and self.content.error else ""
        own = ", in the agent's own word" * (self.measures.judge is Judge.AGENT)
        return f"Run of {self.skill} {self.version} {verdict}{own}{error}"

    def evidence(self) -> list[str]:
        return [NodeKind.EVIDENCE.key(f"{self.execution}#{name}") for name in self.evidence_names]


class ExecutionCompleted(ExecutionFinished):
    type = "skill.execution.completed"


class ExecutionFailed(ExecutionFinished):
    type = "skill.execution.failed"


class ExecutionAbandoned(ExecutionFinished):
    type = "skill.execution.abandoned"


class ExecutionSupplemented(MeasuredFact):
    """The transcript of a run came after the run's end, and filled in the steps or usage that it lacked."""

    type = "skill.execution.supplemented"

    def summary(self) -> str:
        return f"A finished run of {self.skill} got its steps and usage from its transcript"


class ExecutionAssessed(MeasuredFact):
    type = "skill.execution.assessed"

    judge: Judge
    # The judge model's name, if it was that.
    model: str | None = None
    content: Reason | None = None

    def summary(self) -> str:
        how = "model-judged" if self.judge is Judge.MODEL else "assessed"
        own = ", in the agent's own word" * (self.judge is Judge.AGENT)
        return f"Run of {self.skill} {self.version} {how} as {self.measures.verdict}{own}{because(self.content)}"


class ExecutionSkipped(ExecutionFact):
    type = "skill.execution.skipped"

    # `no_content`, or a `ModelError`'s.
    reason: str

    def summary(self) -> str:
        return f"The judge skipped a run of {self.skill}: {self.reason.replace('_', ' ')}"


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


class MemoryRead(HintOffered):
    """The agent looked this up inside the run."""

    type = "memory.read"

    def summary(self) -> str:
        return f"A run of {self.skill} looked up {self.state} knowledge"


class HintAnswered(HintFact):
    effect: ReuseEffect | None = None


class HintUsed(HintAnswered):
    type = "hint.used"

    def summary(self) -> str:
        return f"A run of {self.skill} used a hint"


class HintIgnored(HintAnswered):
    type = "hint.ignored"

    def summary(self) -> str:
        return f"A run of {self.skill} ignored a hint"


class HintErased(ExecutionFact):
    """An item of knowledge was erased, and with it why this run was given it and what the run said of it."""

    type = "hint.erased"
    erases_subject = True

    knowledge: str

    def summary(self) -> str:
        return f"The reason for a hint to a run of {self.skill} was erased with its knowledge"

    def evidence(self) -> list[str]:
        # As that of a `HintFact`, so that the store destroys the content of those alone.
        return [NodeKind.KNOWLEDGE.key(self.knowledge)]


class ExecutionErased(ExecutionFact):
    type = "skill.execution.erased"
    erases_subject = True

    reason: str

    def summary(self) -> str:
        return f"The content of a run of {self.skill} was erased: {excerpt(self.reason)}"
