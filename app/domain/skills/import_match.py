"""Finding the skill that an uploaded package belongs to."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from app.domain.access.caller import Caller
from app.domain.skills.queries import check_shared, need_version
from app.domain.skills.rules import are_other_names, are_other_texts, free_ids, holder_of
from app.domain.skills.uploads import ParsedUpload
from app.domain.trials.queries import tried
from app.infra.store.overlay import Overlay
from living_skills.errors import Conflict
from living_skills.packages.description import instructions_of
from living_skills.packages.manifest import Manifest
from living_skills.packages.sources.found import LOCAL
from projections.proposals import WAITING, KnownCandidate, Proposal, known_candidate_id
from projections.skills import Claim, KnownPackage, Skill, SkillSource, claim_id, known_package_id


@dataclass(frozen=True)
class ImportMatch:
    id: str
    # None if it is new.
    skill: Skill | None = None
    # The digest of the published package that the upload is a copy of. A copy is not the skill's source.
    copy_of: str | None = None


async def match(caller: Caller, state: Overlay, parsed: ParsedUpload, twins: Sequence[str]) -> ImportMatch:
    upload, origin, digest = parsed.upload, parsed.origin, parsed.contents.digest
    if upload.skill_id:
        check_shared(upload.skill_id)
        return ImportMatch(upload.skill_id, await caller.need(state, Skill, upload.skill_id))
    if upload.copy_of and (copy := await _copy(caller, state, parsed, upload.copy_of.skill_id, upload.copy_of.digest)):
        return copy

    claim = await state.get(Claim, claim_id(origin))
    holders = dict(claim.holders) if claim else {}
    known = [id for id in holders if await version_with(state, id, digest)]
    while id := holder_of(origin.path, twins, holders, known):
        seen_at = holders.pop(id)
        if id in known or not await _is_unrelated(caller, state, parsed, id, seen_at):
            return ImportMatch(id, await state.get(Skill, id))
    return await _match_unclaimed(caller, state, parsed)


def twins_in(parsed: ParsedUpload, batch: Sequence[ParsedUpload]) -> list[str]:
    """The other folders in its source that claim its id. A synced copy does not compete with the original."""
    mine = parsed.origin
    beside = [
        other.origin.path
        for other in batch
        if other.origin.claimed_id == mine.claimed_id
        and other.origin.source == mine.source
        and (parsed.upload.copy_of or not other.upload.copy_of)
    ]
    return [path for path in (*parsed.upload.twins, *beside) if path != mine.path]


async def version_with(state: Overlay, skill: str, digest: str) -> str | None:
    """The first version that had these bytes."""
    known = await state.get(KnownPackage, known_package_id(skill, digest))
    return known.version if known else None


async def carried_proposal(state: Overlay, skill: str, unversioned_digest: str) -> Proposal | None:
    """The undecided proposal that has, or had before a rebase, these bytes under any version number."""
    known = await state.get(KnownCandidate, known_candidate_id(skill, unversioned_digest))
    proposals = await state.get_many(Proposal, known.proposal_ids if known else ())
    undecided = [proposal for proposal in proposals.values() if proposal.decided_at is None]
    return max(undecided, key=lambda proposal: proposal.state in WAITING, default=None)


async def namesake_elsewhere(caller: Caller, state: Overlay, parsed: ParsedUpload) -> str | None:
    """A skill from another source that has the id this package claims, if the two are similar."""
    id = parsed.origin.claimed_id
    is_elsewhere = await state.get(Skill, id) and not await state.get(Claim, claim_id(parsed.origin))
    return id if is_elsewhere and not await _has_other_text(caller, state, parsed, id) else None


async def _has_other_text(caller: Caller, state: Overlay, parsed: ParsedUpload, id: str) -> bool:
    current, contents = await need_version(caller, state, id, None), parsed.contents
    if current.description and current.description == contents.description.description:
        return False
    blobs = caller.workspace.blobs
    old = await blobs.get(Manifest.decode(await blobs.get(current.digest)).skill_file.digest)
    sides = (current.description, old), (contents.description.description, contents.package.skill_file.content)
    return await asyncio.to_thread(lambda: are_other_texts(*(f"{one} {instructions_of(file)}" for one, file in sides)))


async def _copy(caller: Caller, state: Overlay, parsed: ParsedUpload, id: str, digest: str) -> ImportMatch | None:
    """A lock file may be from another server, or lie beside the skill's own folder in its repository."""
    skill = await state.get(Skill, id)
    if not (skill and caller.audience.sees(skill)):
        return None
    if not (await version_with(state, id, digest) or await tried(state, id, digest)):
        return None
    source, origin = await state.get(SkillSource, id), parsed.origin
    if source and source.source == origin.source and source.path == origin.path and source.last_committed:
        return None
    return ImportMatch(id, skill, copy_of=digest)


async def _is_unrelated(caller: Caller, state: Overlay, parsed: ParsedUpload, id: str, seen_at: str) -> bool:
    """The same folder is the same skill, however much it changes. A different folder must be similar to it."""
    upload, source = parsed.upload, await state.get(SkillSource, id)
    copies = {one.working_copy for one in source.imports} if source else {None}
    is_at_path = upload.path == seen_at
    if is_at_path and (upload.commit or (upload.working_copy and upload.working_copy in copies)):
        return False
    if are_other_names((await caller.need(state, Skill, id)).name, parsed.contents.description.name):
        return True
    may_be_same_folder = is_at_path and (upload.working_copy is None or None in copies)
    return not may_be_same_folder and await _has_other_text(caller, state, parsed, id)


async def _match_unclaimed(caller: Caller, state: Overlay, parsed: ParsedUpload) -> ImportMatch:
    origin, contents = parsed.origin, parsed.contents
    # An export has no lock file, and names its folders by id.
    for id in dict.fromkeys([parsed.folder, origin.claimed_id]) if origin.source == LOCAL else ():
        skill = await state.get(Skill, id)
        is_from_elsewhere = skill and skill.origin and skill.origin.source != LOCAL
        if is_from_elsewhere and (copy := await _copy(caller, state, parsed, id, contents.digest)):
            return copy
    for id in free_ids(origin):
        skill = await state.get(Skill, id)
        if skill is None or await _adopts_source(state, parsed, skill):
            return ImportMatch(id, skill)
    raise Conflict(f"The id {origin.claimed_id!r} is taken. Give the skill another name.")


async def _adopts_source(state: Overlay, parsed: ParsedUpload, skill: Skill) -> bool:
    """A skill that began as a proposal has no source yet, and a local folder may have been given a remote since."""
    contents, working_copy = parsed.contents, parsed.upload.working_copy
    if skill.origin is None:
        is_known = await version_with(state, skill.id, contents.digest)
        return bool(is_known or await carried_proposal(state, skill.id, contents.unversioned_digest))
    source = await state.get(SkillSource, skill.id)
    was_local = skill.origin.source == LOCAL != parsed.origin.source and parsed.upload.commit
    return bool(was_local and source and working_copy and working_copy in {one.working_copy for one in source.imports})
