"""Skills and their immutable versions."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import Any

from projections.copying import replace
from projections.documents import (
    Change,
    Document,
    Opaque,
    compound_id,
    create,
    ensure,
    record,
    update,
    upsert,
)
from projections.events import Actor, Event, Fact, Reason, Value, because
from projections.nodes import NodeKind, version_id


class Vetting(StrEnum):
    """What the evaluation gate had to say when a version was published."""

    EVALUATED = "evaluated"
    OVERRIDDEN = "overridden"
    NOT_EVALUATED = "not_evaluated"


class Origin(Value):
    """Where an imported package came from, and the id that it asked for."""

    source: str
    path: str
    claimed_id: str
    commit: str | None = None


class Release(Value):
    """A package as it was understood when published. A later reader of the same bytes changes nothing."""

    digest: str
    name: str
    description: str
    legacy: bool
    capabilities: tuple[str, ...]
    contract: dict[str, Any]
    header: dict[str, Any]
    warnings: tuple[str, ...]


class SkillFact(Fact):
    skill: str

    def subject(self) -> str:
        return NodeKind.SKILL.key(self.skill)


class SkillPublished(SkillFact):
    type = "skill.published"

    version: str
    release: Release
    # The version that was current before. It stays current if `becomes_current` is false.
    previous: str | None = None
    becomes_current: bool = True
    origin: Origin | None = None
    proposal: str | None = None
    vetting: Vetting = Vetting.NOT_EVALUATED
    evaluation: str | None = None
    # For a rollback: the version whose content this is, and why.
    restores: str | None = None
    content: Reason | None = None

    def summary(self) -> str:
        rollback = f", rolling back to {self.restores}" if self.restores else ""
        return f"{self.skill} {self.version} published{rollback}{because(self.content)}"

    def cause(self) -> str | None:
        if self.restores:
            return NodeKind.VERSION.key(version_id(self.skill, self.restores))
        return self.proposal and NodeKind.PROPOSAL.key(self.proposal)

    def packages(self) -> list[str]:
        return [self.release.digest]


class SkillSourced(SkillFact):
    """A skill that began as a proposal was found in a source, whose later imports are its versions."""

    type = "skill.sourced"

    origin: Origin

    def summary(self) -> str:
        return f"{self.skill} is now kept in {self.origin.source}"


class SkillArchived(SkillFact):
    type = "skill.archived"

    content: Reason | None = None

    def summary(self) -> str:
        return f"{self.skill} archived{because(self.content)}"


class SkillRestored(SkillFact):
    type = "skill.restored"

    content: Reason | None = None

    def summary(self) -> str:
        return f"{self.skill} restored{because(self.content)}"


@record
class Skill(Document):
    """One with an `owner` is that agent's learned skill. It counts as archived whenever it does not serve."""

    collection = "skills"
    indexes = (("archived", "_id"), ("archived", "owner", "_id"))
    subject_kind = NodeKind.SKILL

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
    indexes = (("skill_id", "since"),)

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
    origin: Origin | None
    proposal_id: str | None
    vetting: Vetting
    # The evaluation that it was published on, or in spite of.
    evaluation_id: str | None
    restores: str | None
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


def known_package_id(skill: str, digest: str) -> str:
    return compound_id(skill, digest)


def claim_id(origin: Origin) -> str:
    return compound_id(origin.source, origin.claimed_id)


def project(event: Event) -> Iterator[Change[Any]]:
    match fact := event.fact:
        case SkillPublished():
            yield from _published(fact, event)
        case SkillSourced():
            yield update(Skill, fact.skill, lambda old: replace(old, origin=fact.origin))
            yield _claimed(fact.skill, fact.origin)
        case SkillArchived() | SkillRestored():
            archived = isinstance(fact, SkillArchived)
            yield update(Skill, fact.skill, lambda old: replace(old, archived=archived, updated_at=event.recorded_at))


def _published(fact: SkillPublished, event: Event) -> Iterator[Change[Any]]:
    release = fact.release
    yield create(
        SkillVersion(
            id=version_id(fact.skill, fact.version),
            owner=fact.owner,
            skill_id=fact.skill,
            version=fact.version,
            digest=release.digest,
            name=release.name,
            description=release.description,
            legacy=release.legacy,
            capabilities=release.capabilities,
            contract=release.contract,
            header=release.header,
            warnings=release.warnings,
            previous_version=fact.previous,
            origin=fact.origin,
            proposal_id=fact.proposal,
            vetting=fact.vetting,
            evaluation_id=fact.evaluation,
            restores=fact.restores,
            published_at=event.recorded_at,
            published_by=event.actor,
        )
    )
    yield ensure(KnownPackage(id=known_package_id(fact.skill, release.digest), owner=fact.owner, version=fact.version))
    if fact.previous is None:
        yield create(VersionList(id=fact.skill, owner=fact.owner, versions=(fact.version,)))
    else:
        yield update(VersionList, fact.skill, lambda old: replace(old, versions=(*old.versions, fact.version)))

    latest = Skill(
        id=fact.skill,
        owner=fact.owner,
        name=release.name,
        description=release.description,
        current_version=fact.version,
        origin=fact.origin,
        created_at=event.recorded_at,
        updated_at=event.recorded_at,
    )
    if fact.previous is None:
        yield create(latest)
    elif fact.becomes_current:
        yield update(
            Skill,
            fact.skill,
            lambda skill: replace(
                latest,
                owner=skill.owner,
                created_at=skill.created_at,
                archived=skill.archived,
                origin=fact.origin or skill.origin,
            ),
        )

    if fact.origin:
        yield _claimed(fact.skill, fact.origin)


def _claimed(skill: str, origin: Origin) -> Change[Claim]:
    return upsert(
        Claim(id=claim_id(origin)),
        lambda claim: replace(claim, holders=tuple((dict(claim.holders) | {skill: origin.path}).items())),
    )
