"""What can be said of a version, or of a proposal's candidate, without running a case."""

from dataclasses import dataclass

from app.access.caller import Caller
from app.errors import InvalidInput
from app.evaluations.cases import has_cases
from app.packages.validation import Validation
from app.requests import Input
from app.skills.contents import load_package
from app.skills.importing import UploadedFile
from app.skills.inspection import ValidatePackage, validate_package
from app.skills.queries import need_version
from projections.events import Role
from projections.proposals import Proposal


class Subject(Input):
    skill_id: str | None = None
    version: str | None = None
    proposal_id: str | None = None


@dataclass(frozen=True, kw_only=True)
class Checked:
    skill_id: str
    version: str
    proposal_id: str | None
    validation: Validation
    has_cases: bool

    @property
    def state(self) -> str:
        return "no_runner" if self.has_cases else "no_cases"

    @property
    def summary(self) -> str:
        package = "The package is valid." if self.validation.valid else "The package has errors."
        if not self.has_cases:
            return f"{package} It has no eval cases, so none was run. This is not a pass."
        faults = sum(finding.code.startswith("eval-") for finding in self.validation.findings)
        return f"{package} Faults in its eval files: {faults}. With no runner, no case was run. This is not a pass."


async def check(caller: Caller, subject: Subject) -> Checked:
    caller.require(Role.AGENT, "evaluate skills")
    if subject.proposal_id and not subject.version:
        proposal = await caller.need(caller.view, Proposal, subject.proposal_id)
        skill, version, digest = proposal.skill_id, proposal.candidate_version or "", proposal.candidate_digest or ""
    elif subject.skill_id and not subject.proposal_id:
        published = await need_version(caller, caller.view, subject.skill_id, subject.version)
        skill, version, digest = published.skill_id, published.version, published.digest
    else:
        raise InvalidInput("Give either a `skillId`, with a `version` if you like, or a `proposalId`.")
    package = await load_package(caller.view.blobs, digest)
    files = tuple(UploadedFile(**vars(file)) for file in package.files.values())
    return Checked(
        skill_id=skill,
        version=version,
        proposal_id=subject.proposal_id,
        validation=await validate_package(caller, ValidatePackage(files=files, folder=skill)),
        has_cases=has_cases(package.files),
    )
