"""Importing packages. Each skill is stored whole or not at all, and a bad one does not stop the rest."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from typing import Annotated

from pydantic import Field

from app.access.caller import Caller
from app.errors import Conflict, Refusal
from app.limits import Limits
from app.packages.description import Description, describe
from app.packages.editing import unversioned_digest
from app.packages.package import Package, PackageFile
from app.requests import Input, Key, Request
from app.skills.contents import release_of, store_packages
from app.skills.identity import free_ids, holder_of
from app.skills.merged import merged_proposal, vetting_of
from app.skills.versions import bumped, is_newer, version_to_import
from app.store.overlay import Overlay
from app.store.writer import Decision
from projections.events import Fact, Role
from projections.nodes import version_id
from projections.proposals import KnownCandidate, Proposal, SkillApplied, about, known_candidate_id
from projections.skills import (
    Claim,
    KnownPackage,
    Origin,
    Release,
    Skill,
    SkillPublished,
    SkillSourced,
    SkillVersion,
    Vetting,
    claim_id,
    known_package_id,
)

Place = Annotated[str, Field(min_length=1, max_length=4096)]


class UploadedFile(Input):
    path: str
    content: bytes
    executable: bool = False


class Upload(Request):
    files: tuple[UploadedFile, ...]
    source: Place = "local"
    path: Place = "."
    folder: str | None = None
    commit: Key | None = None
    twins: tuple[Place, ...] = ()


class ImportSkills(Request):
    packages: tuple[Upload, ...]


class ImportStatus(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    FAILED = "failed"


@dataclass(frozen=True, kw_only=True)
class Imported:
    path: str
    status: ImportStatus
    id: str | None = None
    version: str | None = None
    warnings: list[str] = field(default_factory=list)
    error: Refusal | None = None


@dataclass(frozen=True)
class _Arrival:
    upload: Upload
    package: Package
    description: Description
    release: Release
    origin: Origin
    unversioned_digest: str


async def import_skills(caller: Caller, request: ImportSkills) -> list[Imported]:
    caller.require(Role.OPERATOR, "import skills; it can propose a change instead")
    caller.limits.check("max_batch_size", len(request.packages), "The number of packages in one request")
    read = await asyncio.to_thread(lambda: [_read(upload, caller.limits) for upload in request.packages])
    arrivals = [arrival for arrival in read if isinstance(arrival, _Arrival)]
    await store_packages(caller.workspace.blobs, (arrival.package for arrival in arrivals))

    async def publish(index: int, arrival: _Arrival | Imported) -> Imported:
        if isinstance(arrival, Imported):
            return arrival
        key = request.idempotency_key and f"{request.idempotency_key}/{index}"
        return await _publish(caller, arrival, _twins(arrival, arrivals), key)

    return await asyncio.gather(*(publish(index, arrival) for index, arrival in enumerate(read)))


def _read(upload: Upload, limits: Limits) -> _Arrival | Imported:
    try:
        package = Package.of((PackageFile(f.path, f.content, f.executable) for f in upload.files), limits)
        description = describe(package, upload.folder or upload.path.rpartition("/")[2], limits)
        release = release_of(package, description, limits)
        unversioned = unversioned_digest(package, limits)
    except Refusal as refusal:
        return Imported(path=upload.path, status=ImportStatus.FAILED, error=refusal)
    origin = Origin(source=upload.source, path=upload.path, claimed_id=description.claimed_id, commit=upload.commit)
    return _Arrival(upload, package, description, release, origin, unversioned)


def _twins(arrival: _Arrival, batch: Sequence[_Arrival]) -> list[str]:
    mine = arrival.origin
    beside = [o.origin.path for o in batch if (o.origin.claimed_id, o.origin.source) == (mine.claimed_id, mine.source)]
    return [path for path in (*arrival.upload.twins, *beside) if path != mine.path]


async def _publish(caller: Caller, arrival: _Arrival, twins: list[str], key: str | None) -> Imported:
    origin, digest = arrival.origin, arrival.release.digest
    reads = [
        (Claim, claim_id(origin)),
        (Skill, origin.claimed_id),
        (KnownPackage, known_package_id(origin.claimed_id, digest)),
        (KnownCandidate, known_candidate_id(origin.claimed_id, arrival.unversioned_digest)),
    ]
    request = arrival.upload.model_copy(update={"idempotency_key": key})
    try:
        result = await caller.commit(request, partial(_decide, caller, arrival, twins), reads)
    except Refusal as refusal:
        return Imported(path=origin.path, status=ImportStatus.FAILED, id=origin.claimed_id, error=refusal)

    status, id, version, current, is_archived, *applied = json.loads(result)
    warnings = list(arrival.release.warnings)
    if id != origin.claimed_id:
        warnings.append(f"Another skill has the id {origin.claimed_id!r}, so this one is {id!r}.")
    if is_archived:
        warnings.append(f"This skill is archived. `living-skills skill restore {id}` brings it back.")
    warnings += [f"This applies proposal {proposal}." for proposal in applied]
    if version != current:
        warnings.append(f"This is version {version}. The current version stays {current}.")
    return Imported(path=origin.path, status=ImportStatus(status), id=id, version=version, warnings=warnings)


async def _decide(caller: Caller, arrival: _Arrival, twins: list[str], state: Overlay) -> Decision:
    origin, release = arrival.origin, arrival.release
    claim = await state.get(Claim, claim_id(origin))
    holders = dict(claim.holders) if claim else {}
    known = {id: version for id in holders if (version := await _version_with(state, id, release.digest))}
    id = holder_of(origin.path, twins, holders, known) or await _unclaimed_id(state, arrival)
    skill = await state.get(Skill, id)
    current = skill.current_version if skill else None
    is_archived = bool(skill and skill.archived)
    if skill and (had := await _version_with(state, id, release.digest)):
        facts: list[Fact] = [] if skill.origin else [SkillSourced(skill=id, origin=origin)]
        return Decision(facts, json.dumps([ImportStatus.UNCHANGED, id, had, current, is_archived]))

    proposal = await merged_proposal(state, id, arrival.unversioned_digest)
    version = _version_for(arrival.description, current, proposal)
    if skill and await state.get(SkillVersion, version_id(id, version)):
        raise Conflict(
            f"{id} {version} is already published with other content, and a version never changes. "
            f"Raise `version` in skill.yaml above {current}."
        )
    leads = current is None or is_newer(version, current)
    proposal = proposal if leads else None
    vetting, evaluation = await _vetting(state, skill, release, proposal)
    facts = [
        SkillPublished(
            skill=id,
            version=version,
            release=release,
            previous=current,
            becomes_current=leads,
            origin=origin,
            proposal=proposal and proposal.id,
            vetting=vetting,
            evaluation=evaluation,
        )
    ]
    result = [ImportStatus.UPDATED if skill else ImportStatus.CREATED, id, version, version if leads else current]
    if proposal:
        facts.append(SkillApplied(**about(proposal), version=version, vetting=vetting, evaluation=evaluation))
    applied = [proposal.id] if proposal and caller.audience.sees(proposal) else []
    return Decision(facts, json.dumps([*result, is_archived, *applied]))


def _version_for(description: Description, current: str | None, proposal: Proposal | None) -> str:
    """Where the package leaves the number open, the proposal that it carries out chooses the bump."""
    version = version_to_import(description.version, description.version_is_binding, current)
    return bumped(current, proposal.bump) if proposal and current and version != description.version else version


async def _vetting(
    state: Overlay, skill: Skill | None, release: Release, proposal: Proposal | None
) -> tuple[Vetting, str | None]:
    if skill is None:
        # A large first import should not pay for a read that only a proposed skill can answer.
        if proposal is None:
            return Vetting.NOT_EVALUATED, None
        return await vetting_of(state, proposal.skill_id, None, release.digest)
    current = await state.get(SkillVersion, version_id(skill.id, skill.current_version))
    return await vetting_of(state, skill.id, current.digest if current else None, release.digest)


async def _version_with(state: Overlay, skill: str, digest: str) -> str | None:
    known = await state.get(KnownPackage, known_package_id(skill, digest))
    return known.version if known else None


async def _unclaimed_id(state: Overlay, arrival: _Arrival) -> str:
    """A skill that began as a proposal has no source. The first that holds its bytes, or a proposal's, becomes it."""
    skill = await state.get(Skill, arrival.origin.claimed_id)
    if skill and skill.origin is None:
        is_known = await _version_with(state, skill.id, arrival.release.digest)
        if is_known or await merged_proposal(state, skill.id, arrival.unversioned_digest):
            return skill.id
    return await _free_id(state, arrival.origin)


async def _free_id(state: Overlay, origin: Origin) -> str:
    for id in free_ids(origin):
        if not await state.get(Skill, id):
            return id
    raise Conflict(f"The id {origin.claimed_id!r} is taken. Give the skill another name.")
