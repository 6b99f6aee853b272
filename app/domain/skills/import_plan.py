"""What importing a package would do. Import carries the plan out, and `skill check` reports it."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from app.domain.access.caller import Caller
from app.domain.skills.contents import load_package
from app.domain.skills.import_match import ImportMatch, carried_proposal, match, version_with
from app.domain.skills.queries import check_shared, need_version
from app.domain.skills.rules import (
    Lineage,
    has_change,
    is_newer,
    joined,
    lacks_change,
    lineage_of,
    own_import,
    version_to_import,
)
from app.domain.skills.uploads import Contents, ImportStatus, ParsedUpload
from app.infra.store.overlay import Overlay
from living_skills.enums import Bump
from living_skills.errors import Conflict, Refusal
from living_skills.packages.cases.suite import has_cases, is_eval_file
from living_skills.packages.edits import with_version
from living_skills.packages.guard import refuse_damage
from living_skills.packages.identity import precedence
from living_skills.packages.package import Package
from projections.copying import replace
from projections.documents import Document, Key
from projections.nodes import version_id
from projections.policy import POLICY_ID, StoredPolicy
from projections.proposals import KnownCandidate, Proposal, known_candidate_id
from projections.skills import Claim, Import, Origin, Skill, SkillSource, SkillVersion, claim_id

_VERSIONS_TRIED = 10
_CASES_NAMED = 5
_FORCE = "To publish this folder as it is, import it with --force."


@dataclass(frozen=True, kw_only=True)
class ImportPlan:
    id: str
    status: ImportStatus
    # None if it is new.
    skill: Skill | None
    # The version that has the upload's content, or would have it.
    version: str | None = None
    # What would be published: the upload, or the upload joined with changes that it lacks.
    contents: Contents | None = None
    # The version that it would replace.
    replaces: SkillVersion | None = None
    becomes_current: bool = True
    # Nothing differs from the current version but the number.
    only_renumbers: bool = False
    # In the upload, or in the version that it would replace.
    has_cases: bool = False
    restores: str | None = None
    proposal: Proposal | None = None
    # What to record about the source, and the package that `imported` names.
    origin: Origin | None = None
    imported: Import | None = None
    uploaded: Package | None = None
    warnings: tuple[str, ...] = ()
    error: Refusal | None = None


def snapshot(caller: Caller, known: dict[Key, Document | None] | None = None) -> Overlay:
    """Planning is too slow for a transaction. This records what it read, so that the commit can check it."""
    view = caller.workspace.view()

    async def load(kind: type[Document], ids: list[str]) -> Iterable[Document]:
        return (await view.get_many(kind, ids)).values()

    return Overlay(load, dict(known or {}))


async def read_ahead(caller: Caller, uploads: Sequence[ParsedUpload]) -> dict[Key, Document | None]:
    """What most plans need, in a few reads for a whole batch."""
    keys: list[Key] = [(StoredPolicy, POLICY_ID)]
    for parsed in uploads:
        id, contents = parsed.origin.claimed_id, parsed.contents
        keys += [(Claim, claim_id(parsed.origin)), (Skill, id), (Skill, parsed.folder), (SkillSource, id)]
        keys += [(KnownCandidate, known_candidate_id(id, contents.unversioned_digest))]
    state = snapshot(caller)
    await state.prefetch(keys)
    return state.known


async def plan_import(caller: Caller, state: Overlay, parsed: ParsedUpload, twins: Sequence[str]) -> ImportPlan:
    found = await match(caller, state, parsed, twins)
    source = found.skill and await state.get(SkillSource, found.id)
    planner = _Planner(caller, state, parsed, found, source or SkillSource(id=found.id))
    try:
        plan = await planner.plan_change(found.skill) if found.skill else await planner.plan_new()
    except Refusal as refusal:
        status = ImportStatus.UPDATED if found.skill else ImportStatus.CREATED
        plan = ImportPlan(id=found.id, status=status, skill=found.skill, error=refusal)
    return replace(plan, has_cases=plan.has_cases or has_cases(list(parsed.contents.package.files)))


@dataclass
class _Planner:
    caller: Caller
    state: Overlay
    parsed: ParsedUpload
    match: ImportMatch
    source: SkillSource

    @property
    def uploaded(self) -> Contents:
        return self.parsed.contents

    @cached_property
    def lineage(self) -> Lineage:
        upload, copy_of = self.parsed.upload, self.match.copy_of
        if upload.force or copy_of:
            return Lineage(own_import(upload, self.source, copy_of) if copy_of else None, is_later=True)
        return lineage_of(upload, self.uploaded.digest, self.source)

    async def plan_new(self) -> ImportPlan:
        refuse_damage(None, self.uploaded.package, self.caller.limits)
        version = version_to_import(self.uploaded.description.version, None)
        proposal = await carried_proposal(self.state, self.match.id, self.uploaded.unversioned_digest)
        return replace(self._publishing(self.uploaded, version), proposal=proposal)

    async def plan_change(self, skill: Skill) -> ImportPlan:
        if self.match.copy_of or self._is_unknown_folder():
            await self._complete_copy(self.match.copy_of or (await self._version(None)).digest)
        lineage, digest = self.lineage, self.uploaded.digest
        earlier = next((one for one in reversed(self.source.imports) if one.digest == digest), None)
        had = earlier.version if earlier else await version_with(self.state, skill.id, digest)
        if digest == self.match.copy_of and not had:
            # A synced folder that holds a trial's candidate has changed nothing.
            return await self._unchanged(skill, skill.current_version, merged=False, updates_source=False)
        if lineage.lacks and not had and await self._contains_imported_changes():
            lineage = self.lineage = Lineage(lineage.previous, is_later=True)
        if lineage.lacks:
            return await self._stale(skill, had, lineage.lacks)

        base = await self._base(skill)
        if had and (digest == base or not lineage.is_later or await self._is_backport(had)):
            updates_source = digest == base and self._updates_source()
            return await self._unchanged(
                skill, had, merged=bool(earlier and earlier.merged), updates_source=updates_source
            )
        check_shared(skill.id)
        if self.parsed.upload.shallow and not (had or self.parsed.upload.force):
            await self._check_shallow_clone(skill)
        if self._is_unknown_folder() and not (had or self.match.copy_of or self.parsed.upload.skill_id):
            base = await self._likely_base(base)
        return await self._changed(skill, base, is_revert=had is not None)

    def _is_unknown_folder(self) -> bool:
        """A folder outside Git that has not been imported before. Nothing says which version it was copied from."""
        upload, known = self.parsed.upload, {one.working_copy for one in self.source.imports}
        return bool(upload.working_copy and upload.working_copy not in known and not (upload.commit or upload.force))

    async def _contains_imported_changes(self) -> bool:
        """True for a squash merge of a branch that was imported while the main branch moved on."""
        history, committed = (
            self.parsed.upload.based_on or (),
            [one for one in self.source.imports if one.is_committed],
        )
        fork = next((one.digest for one in reversed(committed[:-1]) if one.digest in history), None)
        if fork in (None, committed[-1].digest):
            return False
        before, after = [
            await load_package(self.caller.workspace.blobs, str(one)) for one in (fork, committed[-1].digest)
        ]
        return await asyncio.to_thread(has_change, before, after, self.uploaded.package, self.caller.limits)

    async def _likely_base(self, latest: str) -> str:
        """From `latest` backwards, the first version whose own change the upload does not simply lack."""
        number = await version_with(self.state, self.match.id, latest)
        if number is None:
            return latest
        version, blobs = await self._version(number), self.caller.workspace.blobs
        for _ in range(_VERSIONS_TRIED):
            if version.previous_version is None:
                break
            earlier = await self._version(version.previous_version)
            before, after = [await load_package(blobs, one.digest) for one in (earlier, version)]
            if not await asyncio.to_thread(lacks_change, before, after, self.uploaded.package, self.caller.limits):
                break
            version = earlier
        return version.digest

    async def _version(self, version: str | None) -> SkillVersion:
        return await need_version(self.caller, self.state, self.match.id, version)

    async def _complete_copy(self, copy_of: str) -> None:
        """Adds back the eval files that sync leaves out of a folder, so that they do not look deleted."""
        files = self.uploaded.package.files
        if self.uploaded.digest != copy_of and not any(map(is_eval_file, files)):
            whole = await load_package(self.caller.workspace.blobs, copy_of)
            left_out = (file for path, file in whole.files.items() if is_eval_file(path))
            package = Package.of([*files.values(), *left_out], self.caller.limits)
            self.parsed = replace(self.parsed, contents=await asyncio.to_thread(self._read, package))

    async def _base(self, skill: Skill) -> str:
        """The digest of the package that the upload is a change to."""
        upload, previous = self.parsed.upload, self.lineage.previous
        if self.match.copy_of and not upload.force:
            return previous.digest if previous else self.match.copy_of
        if previous and previous.digest == self.uploaded.digest:
            return previous.digest
        # The source may have caught up with a version that was published in another way.
        digests = [self.uploaded.digest, *(one for one in upload.based_on or () if one.startswith("sha256:"))]
        versions = {version: one for one in digests if (version := await version_with(self.state, skill.id, one))}
        newest = max(versions, key=precedence, default=None)
        if previous:
            return versions[newest] if newest and not is_newer(previous.version, newest) else previous.digest
        if newest and not upload.force:
            return versions[newest]
        return (await self._version(None)).digest

    async def _check_shallow_clone(self, skill: Skill) -> None:
        """A shallow clone cannot prove that it has the last imported commit, so check that its files do."""
        digests = [digest for digest, _ in groupby(one.digest for one in self.source.imports if one.is_committed)]
        if len(digests) < 2:
            return
        before, after = [await load_package(self.caller.workspace.blobs, digest) for digest in digests[-2:]]
        if await asyncio.to_thread(lacks_change, before, after, self.uploaded.package, self.caller.limits):
            raise Conflict(
                f"This folder lacks the last change that was imported to {skill.id}, and the clone is too shallow to "
                f"tell whether that is meant. Pull, or run `git fetch --unshallow`, and import again. {_FORCE}"
            )

    async def _is_backport(self, version: str) -> bool:
        """A backport has never been the current version, so nothing can revert to it."""
        published = await self._version(version)
        return bool(published.previous_version and is_newer(published.previous_version, version))

    def _updates_source(self) -> bool:
        """Whether an upload that is already published still tells us something new about its source."""
        upload, previous = self.parsed.upload, self.lineage.previous or self.source.last
        if self.match.copy_of:
            return False
        if previous is None or previous.digest != self.uploaded.digest or upload.source != self.source.source:
            return True
        has_moved = upload.path != self.source.path and upload.based_on is not None
        return upload.is_committed and (has_moved or not previous.is_committed)

    async def _stale(self, skill: Skill, had: str | None, commit: str) -> ImportPlan:
        lacks = f"This clone lacks commit {commit[:12]}, from which {skill.id} was last imported"
        if had is None:
            raise Conflict(f"{lacks}, so importing it would undo that. Pull, and import again. {_FORCE}")
        plan = await self._unchanged(skill, had, merged=False, updates_source=False)
        return replace(
            plan,
            warnings=(f"{lacks}. Pull before you change it, or use --force if it was dropped.",),
        )

    async def _unchanged(self, skill: Skill, version: str, *, merged: bool, updates_source: bool) -> ImportPlan:
        if version != skill.current_version:
            # A rollback has the bytes of an earlier version.
            current = await self._version(None)
            version = current.version if current.digest == self.uploaded.digest else version
        plan = ImportPlan(id=skill.id, status=ImportStatus.UNCHANGED, skill=skill, version=version)
        if updates_source:
            plan = self._with_source(plan, version, merged=merged)
        is_behind = merged or version != skill.current_version
        if is_behind and self.parsed.upload.commit and not self.lineage.lacks and not self.match.copy_of:
            return replace(plan, warnings=(self._git_is_behind(),))
        return plan

    async def _changed(self, skill: Skill, base_digest: str, *, is_revert: bool) -> ImportPlan:
        current, blobs = await self._version(None), self.caller.workspace.blobs
        packages = [await load_package(blobs, digest) for digest in dict.fromkeys([base_digest, current.digest])]
        read = await asyncio.to_thread(lambda: list(map(self._read, packages)))
        base, now, uploaded, stated = read[0], read[-1], self.uploaded, self.uploaded.stated_version
        is_taken = bool(stated and await self.state.get(SkillVersion, version_id(skill.id, stated)))
        raise_it = f"Raise `version` in skill.yaml above {current.version}."
        if stated and base.stated_version and is_newer(base.stated_version, stated) and not (is_taken or is_revert):
            if self.lineage.is_later and not self.parsed.upload.force:
                raise Conflict(f"{stated} is lower than {base.stated_version}, so no agent would get it. {raise_it}")
            return replace(self._publishing(uploaded, stated), replaces=current, becomes_current=False, imported=None)

        contents = await asyncio.to_thread(self._merged, base, now, current)
        merged = contents.unversioned_digest != uploaded.unversioned_digest
        is_same = contents.unversioned_digest == now.unversioned_digest
        is_raised = bool(stated and is_newer(stated, current.version))
        if is_same and not is_raised:
            return await self._unchanged(skill, current.version, merged=merged, updates_source=not self.match.copy_of)
        if is_taken and not (is_revert or self.match.copy_of):
            raise Conflict(
                f"{skill.id} {stated} is already published with other content, and a version never changes. {raise_it}"
            )

        proposal = await carried_proposal(self.state, skill.id, contents.unversioned_digest)
        proposal = proposal or await carried_proposal(self.state, skill.id, uploaded.unversioned_digest)
        # Where the package leaves the number open, the proposal that it carries out chooses the bump.
        bump = proposal.bump if proposal else Bump.PATCH
        version = version_to_import(uploaded.description.version, current.version, bump)
        if contents.stated_version not in (None, version):
            contents = await asyncio.to_thread(self._read, with_version(contents.package, version, self.caller.limits))
        restores = None if merged or proposal else await version_with(self.state, skill.id, uploaded.digest)
        plan = self._publishing(contents, version, merged=merged)
        plan = replace(plan, replaces=current, only_renumbers=is_same, restores=restores, proposal=proposal)
        plan = replace(plan, has_cases=has_cases(list(now.package.files)))
        return replace(
            plan, warnings=(*plan.warnings, *self._warnings(plan, current, merged=merged), *_lost_cases(now, contents))
        )

    def _merged(self, base: Contents, now: Contents, current: SkillVersion) -> Contents:
        contents, limits = self.uploaded, self.caller.limits
        if base.unversioned_digest != now.unversioned_digest:
            try:
                package = joined(base.package, contents.package, now.package, current.version, limits)
            except Conflict as conflict:
                raise Conflict(
                    f"{current.skill_id} {current.version} has a change that this folder lacks, and the two conflict "
                    f"in {conflict.message}. `living-skills skill export {current.skill_id} DIR` gives that version: "
                    f"bring its change into the folder. {_FORCE}"
                ) from None
            contents = contents if package is contents.package else self._read(package)
        refuse_damage(now.package, contents.package, limits)
        return contents

    def _warnings(self, plan: ImportPlan, current: SkillVersion, *, merged: bool) -> Iterable[str]:
        upload, previous, stated = self.parsed.upload, self.lineage.previous, self.uploaded.stated_version
        if plan.restores:
            yield f"This rolls back to the content of {plan.restores}."
        if merged:
            yield f"{current.version} has a change that this folder lacks. {plan.version} keeps both."
        if self.source.last_committed and (merged or self.match.copy_of):
            yield self._git_is_behind()
        last = self.source.last
        if upload.force and last and (last.merged or last.version != current.version):
            yield f"{current.version} had a change from outside this source. Whatever this folder lacks of it is gone."
        if stated and stated != plan.version:
            yield f"skill.yaml says {stated}, which is not above {current.version}, so this is {plan.version}."
        if previous and previous.uncommitted and previous.working_copy != upload.working_copy:
            yield f"This replaces the uncommitted changes that {previous.version} took from another clone."

    def _git_is_behind(self) -> str:
        id = self.match.id
        return f"Git lacks a change that the library has. `living-skills skill branch {id}` writes it as a commit."

    def _publishing(self, contents: Contents, version: str, *, merged: bool = False) -> ImportPlan:
        skill = self.match.skill
        status = ImportStatus.UPDATED if skill else ImportStatus.CREATED
        plan = ImportPlan(id=self.match.id, status=status, skill=skill, version=version, contents=contents)
        if self.parsed.upload.uncommitted and not self.match.copy_of:
            plan = replace(plan, warnings=("It has changes that are not committed, so it is marked as uncommitted.",))
        return self._with_source(plan, version, merged=merged)

    def _with_source(self, plan: ImportPlan, version: str, *, merged: bool) -> ImportPlan:
        upload, copy_of = self.parsed.upload, self.match.copy_of
        git = {"commit": upload.commit, "committed_at": upload.committed_at, "uncommitted": upload.uncommitted}
        imported = Import(
            digest=self.uploaded.digest,
            version=version,
            merged=merged,
            working_copy=upload.working_copy,
            copy_of=copy_of,
        ).model_copy(update={} if copy_of else git)
        origin = None if copy_of else self.parsed.origin
        return replace(plan, origin=origin, imported=imported, uploaded=self.uploaded.package)

    def _read(self, package: Package) -> Contents:
        return Contents.of(package, self.parsed.folder, self.caller.limits)


def _lost_cases(before: Contents, after: Contents) -> Iterable[str]:
    if gone := sorted(filter(is_eval_file, before.package.files.keys() - after.package.files.keys())):
        more = f" and {len(gone) - _CASES_NAMED:,} more" if len(gone) > _CASES_NAMED else ""
        yield f"This removes {', '.join(gone[:_CASES_NAMED])}{more}, so later changes are not checked against that."
