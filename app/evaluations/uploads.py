"""What an uploaded package would be if it were imported. Nothing here writes."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from app.access.caller import Caller
from app.errors import Conflict, Refusal
from app.packages.cases.reading import has_cases
from app.packages.description import Description, describe
from app.packages.manifest import Manifest
from app.packages.package import Package, PackageFile
from app.skills.identity import free_ids, holder_of
from app.skills.importing import ImportStatus, Upload
from app.skills.queries import need_version
from app.skills.versions import version_to_import
from projections.nodes import version_id
from projections.skills import Claim, KnownPackage, Origin, Skill, SkillVersion, claim_id, known_package_id


@dataclass(frozen=True)
class Arrival:
    package: Package
    description: Description
    skill_id: str
    # The current version. None for a new skill.
    base: SkillVersion | None


@dataclass(frozen=True, kw_only=True)
class Preview:
    status: ImportStatus
    skill_id: str | None = None
    base_version: str | None = None
    has_cases: bool = False
    error: Refusal | None = None


async def arrival_of(caller: Caller, upload: Upload, skill_id: str | None = None) -> Arrival:
    def read() -> tuple[Package, Description]:
        package = Package.of((PackageFile(f.path, f.content, f.executable) for f in upload.files), caller.limits)
        return package, describe(package, upload.folder or upload.path.rpartition("/")[2], caller.limits)

    package, description = await asyncio.to_thread(read)
    id = skill_id or await _identity(caller, upload, description.claimed_id, package.manifest.digest)
    is_known = skill_id or await caller.view.get(Skill, id)
    return Arrival(package, description, id, await need_version(caller, caller.view, id, None) if is_known else None)


async def _identity(caller: Caller, upload: Upload, claimed_id: str, digest: str) -> str:
    """As import decides, except that an unknown source gets the id that it claims.

    CI may see another remote than the import did, and to take the package for a new skill would skip the base's cases.
    """
    origin = Origin(source=upload.source, path=upload.path, claimed_id=claimed_id)
    claim = await caller.view.get(Claim, claim_id(origin))
    holders = dict(claim.holders) if claim else {}
    known = [id for id in holders if await caller.view.get(KnownPackage, known_package_id(id, digest))]
    holder = holder_of(upload.path, upload.twins, holders, known)
    if holder is None and holders:
        # A second skill of that name in the same source.
        taken = await caller.view.get_many(Skill, free_ids(origin))
        return next((id for id in free_ids(origin) if id not in taken), claimed_id)
    return holder or claimed_id


async def preview(caller: Caller, uploads: Sequence[Upload]) -> list[Preview]:
    caller.limits.check("max_batch_size", len(uploads), "The number of packages in one request")
    return await asyncio.gather(*(_preview(caller, upload) for upload in uploads))


async def _preview(caller: Caller, upload: Upload) -> Preview:
    try:
        arrival = await arrival_of(caller, upload)
    except Refusal as refusal:
        return Preview(status=ImportStatus.FAILED, error=refusal)
    view, id, base, paths = caller.view, arrival.skill_id, arrival.base, list(arrival.package.files)
    if base is None:
        return Preview(status=ImportStatus.CREATED, skill_id=id, has_cases=has_cases(paths))
    if await view.get(KnownPackage, known_package_id(id, arrival.package.manifest.digest)):
        return Preview(
            status=ImportStatus.UNCHANGED, skill_id=id, base_version=base.version, has_cases=has_cases(paths)
        )
    paths += [entry.path for entry in Manifest.decode(await view.blobs.get(base.digest)).entries]
    version = version_to_import(arrival.description.version, arrival.description.version_is_binding, base.version)
    error = None
    if await view.get(SkillVersion, version_id(id, version)):
        error = Conflict(f"{id} {version} is published with other content. Raise `version` above {base.version}.")
    return Preview(
        status=ImportStatus.UPDATED, skill_id=id, base_version=base.version, has_cases=has_cases(paths), error=error
    )
