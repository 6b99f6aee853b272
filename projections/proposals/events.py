"""The events of a proposal's life, and their parts."""

from datetime import datetime
from enum import StrEnum

from living_skills.enums import Bump, ProposalState
from living_skills.excerpts import excerpt
from projections.events import Actor, PrivateFact, Reason, Value, because
from projections.nodes import NodeKind
from projections.skills import Vetting

# With a change, and ready for a decision.
WAITING = (ProposalState.OPEN, ProposalState.APPROVED)


class ProposalKind(StrEnum):
    SKILL_CHANGE = "skill_change"
    NEW_SKILL = "new_skill"
    INSTRUCTIONS = "instructions"


class KeptFinding(Value):
    severity: str
    code: str
    file: str
    line: int | None = None
    message: str
    remedy: str


class Argument(Value):
    problem: str
    expected_effect: str = ""
    findings: tuple[KeptFinding, ...] = ()


class ValidationFindings(Value):
    findings: tuple[KeptFinding, ...] = ()


class RebaseConflict(Value):
    """Why a change does not fit the current version. No `path` is the package as a whole."""

    path: str | None = None
    message: str


class Clashes(Value):
    conflicts: tuple[RebaseConflict, ...]


class Approver(Value):
    actor: Actor
    at: datetime


class ProposalFact(PrivateFact):
    proposal: str
    kind: ProposalKind

    def subject(self) -> str:
        return NodeKind.PROPOSAL.key(self.proposal)


class CitingFact(ProposalFact):
    """It names only what everyone who sees the event may see. The rest has events of its own."""

    executions: tuple[str, ...] = ()
    knowledge: tuple[str, ...] = ()
    # Evidence outside the log, such as the turns of a journal.
    references: tuple[str, ...] = ()

    def evidence(self) -> list[str]:
        return [*map(NodeKind.EXECUTION.key, self.executions), *map(NodeKind.KNOWLEDGE.key, self.knowledge)]


class CandidateFact(ProposalFact):
    """A package that would replace a base. A new skill has no base."""

    base_version: str | None = None
    base_digest: str | None = None
    candidate_version: str
    candidate_digest: str
    # Of the candidate with its version number left aside.
    unversioned_digest: str
    # In the base or in the candidate.
    has_cases: bool = False

    def packages(self) -> list[str]:
        return [self.candidate_digest]


class ProposalDrafted(CitingFact):
    type = "skill.proposal.drafted"

    skill: str
    base_version: str
    patterns: tuple[str, ...] = ()
    content: Argument | None = None

    def summary(self) -> str:
        problem = f": {excerpt(self.content.problem)}" if self.content else ""
        return f"A draft proposal for {self.skill} {self.base_version} was opened{problem}"


class SkillProposed(CitingFact, CandidateFact):
    """It opens a proposal, or gives a draft its change."""

    type = "skill.proposed"

    skill: str
    bump: Bump
    capabilities: tuple[str, ...] = ()
    required_evaluations: tuple[str, ...] = ()
    # For a rollback that waits for a second person: the version whose content the candidate is.
    restores: str | None = None
    content: Argument | None = None

    def summary(self) -> str:
        problem = f": {excerpt(self.content.problem)}" if self.content and self.content.problem else ""
        what = f"Change to {self.skill} {self.base_version}" if self.base_version else f"New skill {self.skill}"
        return f"{what} proposed{problem}"


class EvidenceCited(CitingFact):
    type = "skill.proposal.cited"

    def summary(self) -> str:
        return f"Evidence was cited for a change to {self.skill}"

    def cause(self) -> str:
        return self.subject()


class ProposalRebased(CandidateFact):
    type = "skill.proposal.rebased"

    content: ValidationFindings | None = None

    def summary(self) -> str:
        return f"A proposal was rebased on {self.skill} {self.base_version}"


class ProposalWentStale(ProposalFact):
    type = "skill.proposal.stale"

    current_version: str
    content: Clashes | None = None

    def summary(self) -> str:
        return f"A proposal went stale: {self.skill} has moved on to {self.current_version}"


class SkillApproved(ProposalFact):
    type = "skill.approved"

    candidate_digest: str

    def summary(self) -> str:
        return f"Change to {self.skill} approved"


class SkillApplied(ProposalFact):
    type = "skill.applied"

    version: str
    vetting: Vetting
    evaluation: str | None = None
    # Why the gate was overridden.
    content: Reason | None = None

    def summary(self) -> str:
        how = "" if self.vetting is Vetting.EVALUATED else f", {self.vetting.replace('_', ' ')}"
        return f"Change to {self.skill} applied as {self.version}{how}{because(self.content)}"

    def evidence(self) -> list[str]:
        return [NodeKind.EVALUATION.key(self.evaluation)] if self.evaluation else []


class SkillRejected(ProposalFact):
    type = "skill.rejected"

    content: Reason | None = None

    def summary(self) -> str:
        return f"Change to {self.skill} rejected{because(self.content)}"


class ProposalErased(ProposalFact):
    type = "skill.proposal.erased"
    erases_subject = True
    hidden = frozenset({"files"})

    reason: str
    # If its candidates go too: the digests of those of their files that nothing else holds.
    files: tuple[str, ...] | None = None

    def summary(self) -> str:
        what = "text of a proposal was" if self.files is None else "files of a proposal were"
        return f"The {what} erased: {excerpt(self.reason)}"

    def erased_blobs(self) -> list[str]:
        return list(self.files or ())
