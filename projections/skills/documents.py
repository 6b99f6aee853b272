"""Skills, their versions, and where they were imported from."""

from datetime import datetime

from projections.documents import Document, Opaque, compound_id, record
from projections.events import Actor
from projections.nodes import NodeKind
from projections.skills.events import Import, Origin, Vetting


@record
class Skill(Document):
    """One with an `owner` is that agent's learned skill. It counts as archived whenever it does not serve."""

    collection = "skills"
    indexes = (("archived", "_id"), ("archived", "owner", "_id"))
    subject_kind = NodeKind.SKILL
    changes_rarely = True

    name: str
    description: str
    current_version: str
    archived: bool = False
    origin: Origin | None = None
    created_at: datetime
    updated_at: datetime


@record
class SkillVersion(Document):
    collection = "skill_versions"
    is_constant = True
    indexes = (("skill_id", "since"), ("skill_id", "restores"))

    skill_id: str
    version: str
    digest: str
    name: str
    description: str
    legacy: bool
    capabilities: tuple[str, ...]
    contract: Opaque
    header: Opaque
    warnings: tuple[str, ...]
    previous_version: str | None
    origin: Origin | None = None
    proposal_id: str | None
    vetting: Vetting
    # The evaluation that it was published on, or in spite of.
    evaluation_id: str | None
    trial_id: str | None = None
    # It is that trial's candidate.
    for_trial: bool = False
    restores: str | None = None
    reason: str | None = None
    published_at: datetime
    published_by: Actor


@record
class VersionList(Document):
    """A skill's version numbers, for resolving a range."""

    collection = "version_lists"
    subject_kind = NodeKind.SKILL

    versions: tuple[str, ...] = ()


@record
class KnownPackage(Document):
    """Bytes that a skill has had, and the first version that had them."""

    collection = "known_packages"

    version: str


@record
class Claim(Document):
    """The skills of one source that asked for one id, and where each was last seen."""

    collection = "claims"

    # (skill id, path)
    holders: tuple[tuple[str, str], ...] = ()


@record
class SkillSource(Document):
    """Where a skill is imported from, and its latest imports."""

    collection = "skill_sources"
    indexes = (("source", "_id"),)
    subject_kind = NodeKind.SKILL

    # All three are empty while only edited copies of the skill have been imported.
    source: str = ""
    path: str = ""
    claimed_id: str = ""
    # Oldest first. Of those without a commit of their own, only each working copy's last.
    imports: tuple[Import, ...] = ()

    @property
    def last_committed(self) -> Import | None:
        return next((one for one in reversed(self.imports) if one.is_committed), None)

    @property
    def last(self) -> Import | None:
        """Of the source itself, and not of a copy."""
        return next((one for one in reversed(self.imports) if not one.copy_of), None)

    def git_lacks(self, current_version: str) -> bool:
        """Whether the skill is kept in Git, and has changed since by another road."""
        last = self.last
        return bool(last and self.last_committed and (last.merged or last.version != current_version))


def known_package_id(skill: str, digest: str) -> str:
    return compound_id(skill, digest)


def claim_id(origin: Origin) -> str:
    return compound_id(origin.source, origin.claimed_id)
