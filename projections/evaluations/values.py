"""The parts of an evaluation's record."""

from enum import StrEnum

from projections.events import Value


class EvaluationState(StrEnum):
    RUNNING = "running"
    # Every assertion of every case was checked, and held.
    PASSED = "passed"
    # Nothing failed, but some assertions could not be checked.
    PARTLY_CHECKED = "partly_checked"
    NOT_CHECKED = "not_checked"
    # A case fails or cannot be read, though none that passed on the base.
    FAILED = "failed"
    REGRESSED = "regressed"
    NO_CASES = "no_cases"
    NO_RUNNER = "no_runner"
    RUNNER_CRASHED = "runner_crashed"
    CANCELLED = "cancelled"


class CaseOutcome(StrEnum):
    PASSED = "passed"
    PARTLY_CHECKED = "partly_checked"
    NOT_CHECKED = "not_checked"
    FAILED = "failed"
    INVALID = "invalid"
    NO_RUNNER = "no_runner"
    ERROR = "error"

    @property
    def holds(self) -> bool:
        """Something was checked, and nothing failed."""
        return self in (CaseOutcome.PASSED, CaseOutcome.PARTLY_CHECKED)


class CheckOutcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_CHECKED = "not_checked"


class CaseOrigin(StrEnum):
    """What the candidate did with a case's definition."""

    KEPT = "kept"
    ADDED = "added"
    # The base's definition of a case that the candidate edits, and the candidate's.
    REPLACED = "replaced"
    EDITED = "edited"
    DELETED = "deleted"

    @property
    def in_base(self) -> bool:
        return self not in (CaseOrigin.ADDED, CaseOrigin.EDITED)

    @property
    def in_candidate(self) -> bool:
        return self not in (CaseOrigin.REPLACED, CaseOrigin.DELETED)


class CaseChange(StrEnum):
    FIXED = "fixed"
    REGRESSED = "regressed"
    UNCHANGED = "unchanged"


class Check(Value):
    """One assertion's result."""

    assertion: str
    outcome: CheckOutcome
    detail: str | None = None
    model_judged: bool = False


class Call(Value):
    tool: str
    input: str | None = None
    output: str | None = None
    error: str | None = None


class Attempt(Value):
    """One case against one package. Its texts are redacted and cut short."""

    outcome: CaseOutcome
    # Why it could not be run or read.
    error: str | None = None
    checks: tuple[Check, ...] = ()
    output: str | None = None
    # None if the runner cannot see tool calls.
    trajectory: tuple[Call, ...] | None = None
    step_count: int | None = None
    cost_usd: float | None = None
    duration_ms: int | None = None


class Comparison(Value):
    before: Attempt | None = None
    after: Attempt
    note: str | None = None


class CaseVerdict(Value):
    """All that the gate needs of one case."""

    index: int
    case: str
    path: str
    # Of its definition and fixture.
    fingerprint: str
    capability: str | None = None
    origin: CaseOrigin
    before: CaseOutcome | None = None
    after: CaseOutcome
    change: CaseChange


class Tally(Value):
    """How one package did on its own cases of one capability. Only cases that passed or failed count as run."""

    digest: str
    # None for a candidate.
    version: str | None = None
    capability: str | None = None
    passed: int
    run: int
