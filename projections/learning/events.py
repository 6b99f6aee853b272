"""The events of learning: its settings, its passes, and the changes that they suggest."""

from enum import StrEnum

from projections.documents import compound_id
from projections.events import Fact, PrivateFact, Reason, Value
from projections.nodes import NodeKind
from projections.spending import Charge
from projections.writes import FileWrite, SkillWrite


class LearningMode(StrEnum):
    REVIEW = "review"
    AUTONOMOUS = "autonomous"


class LearningPreset(StrEnum):
    CALM = "calm"
    BALANCED = "balanced"
    ACTIVE = "active"


class Choices(Value):
    """What was set at one level. None inherits: an agent from the workspace, and the workspace from the defaults."""

    enabled: bool | None = None
    distillation: bool | None = None
    skill_learning: bool | None = None
    library_upkeep: bool | None = None
    workspace_consolidation: bool | None = None
    memory_consolidation: bool | None = None
    instruction_review: bool | None = None
    mode: LearningMode | None = None
    preset: LearningPreset | None = None
    scheduled: bool | None = None
    hold_instructions: bool | None = None


class LearningConfigured(Fact):
    """For its `owner`, or with none for the workspace."""

    type = "learning.configured"

    choices: Choices

    def subject(self) -> str:
        return f"learning-controls:{controls_id(self.owner)}"

    def summary(self) -> str:
        return f"Learning was configured for {self.owner or 'the workspace'}"


class PassKind(StrEnum):
    DISTILLATION = "distillation"
    LIBRARY_UPKEEP = "library_upkeep"
    WORKSPACE_CONSOLIDATION = "workspace_consolidation"
    MEMORY_CONSOLIDATION = "memory_consolidation"
    INSTRUCTION_REVIEW = "instruction_review"

    @property
    def label(self) -> str:
        return self.replace("_", " ")


class PassState(StrEnum):
    PENDING = "pending"
    COMPLETED = "completed"
    SKIPPED = "skipped"
    FAILED = "failed"


class PassReport(Value):
    message: str | None = None
    notes: tuple[str, ...] = ()


class PassFact(PrivateFact):
    pass_id: str
    kind: PassKind
    owner: str

    def subject(self) -> str:
        return f"pass:{self.pass_id}"


class PassRequested(PassFact):
    type = "learning.pass.requested"

    scheduled: bool = False

    def summary(self) -> str:
        return f"A pass of {self.kind.label} for {self.owner} {'fell due' if self.scheduled else 'was requested'}"


class DeepRunCounted(PassFact):
    type = "learning.pass.counted"

    # In UTC, such as 2026-01-31.
    day: str

    def summary(self) -> str:
        return f"A pass of {self.kind.label} for {self.owner} began to use the model"


class PassFinished(PassFact):
    type = "learning.pass.finished"
    # Readers may follow the log, and may not read what comes from journals.
    hidden = frozenset({"content"})

    state: PassState
    # Why it did not complete, as a lasting name.
    reason: str | None = None
    # The position up to which it dealt with its input. None if that is still to do.
    read_to: int | None = None
    had_model: bool = False
    # The worst case of a model call that the spending limit refused.
    needed: Charge | None = None
    applied: int = 0
    queued: int = 0
    dropped: int = 0
    content: PassReport | None = None

    def summary(self) -> str:
        how = self.reason or f"{self.applied} applied, {self.queued} for review"
        return f"A pass of {self.kind.label} for {self.owner}: {self.state} ({how.replace('_', ' ')})"


class Nature(StrEnum):
    """Decides who must agree."""

    # Code has checked that nothing is lost. It applies at once.
    TIDYING = "tidying"
    # A new or improved learned skill. It applies in autonomous mode, and waits for review otherwise.
    SKILL = "skill"
    # It changes what the agent is told to do. It is a proposal, unless an admin has lifted that hold.
    INSTRUCTIONS = "instructions"
    # Only a person can settle it. It may have no writes.
    CONFLICT = "conflict"
    # A new item of knowledge. It is stored at once, as proposed, and people judge it like any other.
    KNOWLEDGE = "knowledge"


class LearningChangeState(StrEnum):
    WAITING = "waiting"
    APPLIED = "applied"
    REJECTED = "rejected"
    REPLACED = "replaced"
    STALE = "stale"
    UNDONE = "undone"


class Rationale(Value):
    title: str
    reason: str


class ChangeFact(PrivateFact):
    # Readers may follow the log, and may not read what comes from journals.
    hidden = frozenset({"content", "marks", "skills"})

    change: str
    nature: Nature
    owner: str
    state: LearningChangeState
    # Fingerprints by which the same suggestion is known again.
    marks: tuple[str, ...] = ()

    def subject(self) -> str:
        is_proposal = self.nature is Nature.INSTRUCTIONS
        return NodeKind.PROPOSAL.key(self.change) if is_proposal else f"learning-change:{self.change}"


class ChangeSuggested(ChangeFact):
    """Its writes name what they replace, which makes it the snapshot too."""

    type = "learning.change.suggested"

    pass_id: str
    skills: tuple[SkillWrite, ...] = ()
    files: tuple[FileWrite, ...] = ()
    # The links that it made between items of knowledge.
    links: tuple[str, ...] = ()
    # The item of knowledge that it stored.
    knowledge_id: str | None = None
    turns: tuple[str, ...] = ()
    content: Rationale | None = None

    def summary(self) -> str:
        how = "waits for review" if self.state is LearningChangeState.WAITING else "was applied"
        return f"A change for {self.owner} ({self.nature}) {how}"

    def blobs(self) -> list[str]:
        return [digest for write in self.files for digest in write.blobs()]

    def packages(self) -> list[str]:
        return [digest for write in self.skills for digest in write.packages()]


class ChangeSettled(ChangeFact):
    """With `marks`, a person has had their say, and it is not suggested again."""

    type = "learning.change.settled"

    content: Reason | None = None

    def summary(self) -> str:
        return f"A change for {self.owner} ({self.nature}) is now {self.state}"


def controls_id(agent: str | None) -> str:
    return compound_id(agent)
