"""The events of a search for a better skill, and their parts."""

from enum import StrEnum

from living_skills.excerpts import excerpt
from projections.evaluations import CaseOutcome
from projections.events import ProjectFact, Value
from projections.examples import example_key


class ImprovementKind(StrEnum):
    SEARCH = "search"
    # One change from recorded runs, where there are no examples to test it on.
    UNTESTED = "untested"
    # The held-out examples with the skill, and with none.
    MEASUREMENT = "measurement"


class ImprovementState(StrEnum):
    RUNNING = "running"
    PROPOSED = "proposed"
    NO_IMPROVEMENT = "no_improvement"
    MEASURED = "measured"
    CANCELLED = "cancelled"
    FAILED = "failed"


class ImprovementPhase(StrEnum):
    SEARCHING = "searching"
    PRUNING = "pruning"
    TESTING = "testing"
    CHECKING_CASES = "checking_cases"


class EditKind(StrEnum):
    RULE = "rule"
    # Which tasks have one of the examples' few answers.
    DESCRIPTION = "description"
    ANSWER_FORM = "answer_form"
    WORKED_EXAMPLE = "worked_example"


class PairedCounts(Value):
    """Two texts on the same examples. `base` and `candidate` count passes."""

    examples: int
    base: int
    candidate: int | None = None
    not_checked: int = 0
    won: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()
    p_value: float | None = None
    threshold: float | None = None

    @property
    def is_significant(self) -> bool:
        return self.p_value is not None and self.threshold is not None and self.p_value <= self.threshold


class Worth(Value):
    """Passes on validation examples, with an edit and without it."""

    examples: int
    passed_with: int
    passed_without: int

    @property
    def gain(self) -> int:
        return self.passed_with - self.passed_without


class KeptEdit(Value):
    kind: EditKind
    line_digests: tuple[str, ...]
    # None if it is untested.
    worth: Worth | None = None
    # It quotes an example or a run.
    copies: bool = False
    examples: tuple[str, ...] = ()
    executions: tuple[str, ...] = ()
    knowledge: tuple[str, ...] = ()


class Conclusion(Value):
    # For each kept edit, its lines.
    texts: tuple[str, ...] = ()
    # Why it failed, or which cases broke.
    reason: str | None = None


class ExampleAnswer(Value):
    answer: str = ""
    faults: tuple[str, ...] = ()


class ModelAnswer(Value):
    # As JSON. None if it was of no use.
    text: str | None = None


def improvement_subject(id: str) -> str:
    return f"improvement:{id}"


class ImprovementFact(ProjectFact):
    skill: str
    improvement: str

    def subject(self) -> str:
        return improvement_subject(self.improvement)


class ImprovementStarted(ImprovementFact):
    """It fixes the examples, so that a restart takes the same path whatever was added meanwhile."""

    type = "skill.improvement.started"
    hidden = frozenset({"train", "validation", "held_out", "knowledge", "executions"})

    kind: ImprovementKind
    base_version: str
    base_digest: str
    budget: int
    # It uses no earlier results.
    fresh: bool = False
    runner: str | None = None
    writer: str | None = None
    # The draft that it is to give a change.
    draft: str | None = None
    train: tuple[str, ...] = ()
    validation: tuple[str, ...] = ()
    held_out: tuple[str, ...] = ()
    knowledge: tuple[str, ...] = ()
    # For an untested change: the runs that are contrasted.
    executions: tuple[str, ...] = ()

    def summary(self) -> str:
        if self.kind is ImprovementKind.MEASUREMENT:
            return f"A measurement of whether {self.skill} {self.base_version} helps began"
        return f"A search for an improvement of {self.skill} {self.base_version} began"


class ExampleRan(ImprovementFact):
    """It is logged under the example, so that erasing the example destroys the answer."""

    type = "skill.example.ran"
    on_timeline = False
    hidden = frozenset({"key", "outcome", "content"})

    example: str
    # Of the text, the example, the runner and the judge.
    key: str
    outcome: CaseOutcome
    content: ExampleAnswer | None = None

    def subject(self) -> str:
        return example_key(self.example)

    def summary(self) -> str:
        return f"An example of {self.skill} was run"


class EditWritten(ImprovementFact):
    type = "skill.improvement.written"
    on_timeline = False
    hidden = frozenset({"question", "content"})

    # The digest of the prompt.
    question: str
    content: ModelAnswer | None = None

    def summary(self) -> str:
        return f"The learning model was asked for an edit of {self.skill}"


class ImprovementAdvanced(ImprovementFact):
    type = "skill.improvement.advanced"

    phase: ImprovementPhase
    # Set before the held-out examples are run with this package, so that cancelling saves no use of them.
    tested_digest: str | None = None

    def summary(self) -> str:
        return f"The search for an improvement of {self.skill} went on to {self.phase.replace('_', ' ')}"


class ImprovementEnded(ImprovementFact):
    type = "skill.improvement.ended"
    # They name held-out examples, or may quote training ones.
    hidden = frozenset({"held_out", "validation", "edits", "content"})

    state: ImprovementState
    proposal: str | None = None
    evaluation: str | None = None
    validation: PairedCounts | None = None
    held_out: PairedCounts | None = None
    edits: tuple[KeptEdit, ...] = ()
    tokens_added: int | None = None
    content: Conclusion | None = None

    def summary(self) -> str:
        if self.state is ImprovementState.MEASURED:
            return f"{self.skill} was measured against having no skill"
        endings = {
            ImprovementState.PROPOSED: "ended in a proposal",
            ImprovementState.NO_IMPROVEMENT: "found none",
            ImprovementState.CANCELLED: "was cancelled",
        }
        return f"The search for an improvement of {self.skill} {endings.get(self.state, 'failed')}"


class ImprovementErased(ImprovementFact):
    type = "skill.improvement.erased"
    erases_subject = True

    reason: str

    def summary(self) -> str:
        return f"The edits that a search wrote were erased: {excerpt(self.reason)}"
