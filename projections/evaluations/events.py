"""The events of evaluations, and of runs that are proposed as cases."""

from living_skills.excerpts import excerpt
from projections.evaluations.values import CaseComparison, CaseTotals, CaseVerdict, EvaluationState
from projections.events import PrivateFact, Reason, Value, because
from projections.nodes import NodeKind, version_id


class EvaluationFact(PrivateFact):
    skill: str
    evaluation: str
    # Of the package that is evaluated, and of the one that it would replace.
    digest: str
    base_digest: str | None = None

    def subject(self) -> str:
        return NodeKind.EVALUATION.key(self.evaluation)


class EvaluationStarted(EvaluationFact):
    type = "skill.evaluation.started"

    # A published version is evaluated alone. Otherwise the package is a candidate: a proposal's, or an upload.
    version: str | None = None
    proposal: str | None = None
    base_version: str | None = None
    # The candidate is the base with more eval files, so an agent is given the same.
    only_adds_cases: bool = False
    case_count: int
    by_person: bool
    # Of the rules by which its cases are found and tried.
    edition: int = 1
    # The search that found the candidate. The cases are run and judged with the same models.
    improvement: str | None = None

    def summary(self) -> str:
        return f"Evaluation of {self.skill} {self.version or 'with a change'} started"

    def cause(self) -> str | None:
        if self.proposal:
            return NodeKind.PROPOSAL.key(self.proposal)
        return self.version and NodeKind.VERSION.key(version_id(self.skill, self.version))

    def packages(self) -> list[str]:
        return [self.digest]


class EvaluationProgressed(EvaluationFact):
    """One case has its result."""

    type = "skill.evaluation.progressed"

    runner: str | None = None
    judge: str | None = None
    verdict: CaseVerdict
    content: CaseComparison | None = None

    def summary(self) -> str:
        return f"Case {self.verdict.case} of {self.skill}: {self.verdict.after.replace('_', ' ')}"


class EvaluationEnded(EvaluationFact):
    # The name of whoever started it.
    requester: str


class EvaluationFinished(EvaluationEnded):
    state: EvaluationState
    blockers: tuple[str, ...] = ()
    # The cases that stand as broken from now on.
    regressions: tuple[str, ...] = ()
    tallies: tuple[CaseTotals, ...] = ()

    def summary(self) -> str:
        return f"Evaluation of {self.skill} ended: {self.state.replace('_', ' ')}"


class EvaluationCompleted(EvaluationFinished):
    type = "skill.evaluation.completed"


class EvaluationFailed(EvaluationFinished):
    """A case failed, or the runner crashed."""

    type = "skill.evaluation.failed"


class EvaluationCancelled(EvaluationEnded):
    type = "skill.evaluation.cancelled"

    def summary(self) -> str:
        return f"Evaluation of {self.skill} cancelled"


class EvaluationErased(PrivateFact):
    """Its results quoted files that were erased. Its verdicts stay."""

    type = "skill.evaluation.erased"
    erases_subject = True

    skill: str
    evaluation: str
    case_count: int
    reason: str

    def subject(self) -> str:
        return NodeKind.EVALUATION.key(self.evaluation)

    def summary(self) -> str:
        return f"The results of an evaluation of {self.skill} were erased: {excerpt(self.reason)}"


class CaseCandidateFact(PrivateFact):
    """Its subject is the run, so that erasing the run destroys its content too."""

    skill: str
    execution: str

    def subject(self) -> str:
        return NodeKind.EXECUTION.key(self.execution)


class CaseSuggestion(Value):
    reason: str | None = None
    # The case as YAML. Without it, one is drafted from the run whenever it is read.
    definition: str | None = None


class CaseCandidateProposed(CaseCandidateFact):
    type = "eval.case_candidate.proposed"

    content: CaseSuggestion | None = None

    def summary(self) -> str:
        return f"A failed run of {self.skill} was proposed as an eval case"


class CaseCandidateAccepted(CaseCandidateFact):
    type = "eval.case_candidate.accepted"

    proposal: str

    def summary(self) -> str:
        return f"A failed run of {self.skill} was accepted as a regression case"

    def evidence(self) -> list[str]:
        return [NodeKind.PROPOSAL.key(self.proposal)]


class CaseCandidateDismissed(CaseCandidateFact):
    type = "eval.case_candidate.dismissed"

    content: Reason | None = None

    def summary(self) -> str:
        return f"A proposed eval case of {self.skill} was dismissed{because(self.content)}"
