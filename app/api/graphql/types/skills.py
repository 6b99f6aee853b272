"""Skills, versions and their files."""

from collections.abc import Sequence
from datetime import datetime
from typing import cast

import strawberry
from strawberry.scalars import JSON

from app.api.graphql import types
from app.api.graphql.context import Info
from app.api.graphql.inputs import request_field
from app.api.graphql.pagination import Connection, page_of
from app.api.graphql.reader import Reader, Wrapper
from app.api.graphql.run_lists import page_of_runs
from app.api.graphql.scalars import Long
from app.api.graphql.types.blame import VersionBlame
from app.api.graphql.types.common import Actor, about, described
from app.api.graphql.types.evaluations import SkillEvaluations, VersionEvaluations
from app.api.graphql.types.signals import SkillSignals
from app.api.graphql.types.timeline import EventPage, event_page
from app.api.graphql.types.trials import Trial
from app.domain.access.owners import may_decide
from app.domain.executions import queries as runs
from app.domain.knowledge import queries as learned
from app.domain.knowledge.facets import counted
from app.domain.proposals.commands import proposals
from app.domain.skills import rollbacks
from app.domain.skills.queries import versions_of
from app.infra.store.view import View
from living_skills.enums import KnowledgeState, ProposalState
from living_skills.learned_ids import name_of
from living_skills.packages.description import instructions_of
from living_skills.packages.manifest import Manifest, ManifestEntry
from living_skills.packages.text import text_or_none
from projections import skills as stored
from projections import trials
from projections.access import SkillOwners
from projections.nodes import version_id
from projections.proposals import Proposal


async def _blobs(view: View, digests: Sequence[str]) -> list[bytes]:
    found = await view.blobs.get_many(digests)
    return [found[digest] for digest in digests]


async def stored_bytes(reader: Reader, digest: str) -> bytes:
    return await reader.batched(_blobs, digest)


async def manifest_of(reader: Reader, package: str) -> Manifest:
    return Manifest.decode(await stored_bytes(reader, package))


@strawberry.type(description="Where an imported package came from.")
class Origin:
    source: str = about('A Git remote, a name given at import, or "local".')
    path: str
    commit: str | None = about("The commit that holds these bytes.")
    uncommitted: bool = about("They came from a Git work tree, and no commit held them.")


@strawberry.type(description="What a source held when it was imported.")
class SkillImport:
    digest: str = about("Of the package as the source has it.")
    version: str = about("The version that has its content.")
    commit: str | None = about("The commit that was checked out.")
    committed_at: datetime | None
    uncommitted: bool
    working_copy: str | None


@strawberry.type(description="One file of a package, byte for byte.")
class PackageFile(Wrapper[ManifestEntry]):
    path: str
    digest: str
    size: int
    executable: bool

    @strawberry.field
    async def content(self) -> bytes:
        return await stored_bytes(self.reader, self.digest)

    @described("The content as text, whatever its encoding. Null for a binary file.")
    async def text(self) -> str | None:
        return text_or_none(await stored_bytes(self.reader, self.digest))


@strawberry.type(description="Where a skill is imported from.")
class SkillSource(Wrapper[stored.SkillSource]):
    source: str
    path: str
    claimed_id: str = about("The id that the package asks for.")

    @strawberry.field
    async def skill(self) -> types.Skill:
        return await self.reader.load(stored.Skill, self.value.id)

    @described("The latest ones, oldest first.")
    def imports(self) -> list[SkillImport]:
        return cast(list[SkillImport], [one for one in self.value.imports if not one.copy_of])

    @described("The skill is kept in Git, and has had a change since by another road. `skill branch` writes it there.")
    async def git_lacks_change(self) -> bool:
        skill: Skill = await self.reader.load(stored.Skill, self.value.id)
        return self.value.git_lacks(skill.value.current_version)

    @described("As the source had them at its last import.")
    async def files(self) -> list[PackageFile]:
        entries = (await manifest_of(self.reader, last.digest)).entries if (last := self.value.last) else ()
        return [self.reader.wrap(entry) for entry in entries]


@strawberry.type(description="A published package. It never changes.")
class SkillVersion(Wrapper[stored.SkillVersion], VersionBlame, VersionEvaluations):
    id: strawberry.ID = about("`<skill id>@<version>`.")
    version: str
    digest: str = about("Covers every file's path, bytes and executable bit.")
    name: str
    description: str
    legacy: bool = about("The package has no `skill.yaml`, so its contract is inferred.")
    capabilities: list[str]
    contract: JSON
    header: JSON = about("The header of `SKILL.md`.")
    warnings: list[str]
    origin: Origin | None
    restores: str | None = about("For a rollback, the version whose content this is.")
    reason: str | None = about("Why it was rolled back, or imported past the gate. A proposal keeps its own.")
    vetting: stored.Vetting = about("How it passed the evaluation gate.")
    for_trial: bool = about("It is a trial's candidate, and is never the current version.")
    published_at: datetime
    published_by: Actor

    @strawberry.field
    async def skill(self) -> types.Skill:
        return await self.reader.load(stored.Skill, self.value.skill_id)

    @described("The body of `SKILL.md`, without its header.")
    async def instructions(self) -> str:
        return instructions_of(await stored_bytes(self.reader, (await self._manifest()).skill_file.digest))

    @strawberry.field
    async def files(self) -> list[PackageFile]:
        return [self.reader.wrap(entry) for entry in (await self._manifest()).entries]

    @strawberry.field
    async def file(self, path: str) -> PackageFile | None:
        return self.reader.wrap((await self._manifest()).get(path))

    @described("The proposal that this version applied.")
    async def proposal(self) -> types.Proposal | None:
        return await self.reader.load(Proposal, self.value.proposal_id)

    @described("The rollback that took its change out of the skill, unless a later one has brought it back.")
    async def rolled_back_by(self) -> types.SkillVersion | None:
        return self.reader.wrap(await self.reader.batched(rollbacks.rolled_back_by, self.value))

    @described("The latest trial of its package, before it was published or as its candidate.")
    async def trial(self) -> Trial | None:
        return await self.reader.load(trials.Trial, self.value.trial_id)

    async def _manifest(self) -> Manifest:
        return await manifest_of(self.reader, self.digest)


@strawberry.type(description="How a job is done. It changes only by a new version.")
class Skill(Wrapper[stored.Skill], SkillEvaluations, SkillSignals):
    id: strawberry.ID
    name: str
    description: str
    origin: Origin | None
    archived: bool = about("It is kept, but not listed, found, delivered or started.")
    created_at: datetime
    updated_at: datetime
    owner: str | None = about("For a learned skill, its agent. Null for the workspace's own.")

    @described("The people who decide for it even if they are limited to projects. At first, whoever published it.")
    async def owners(self) -> list[str]:
        owners = await self.reader.get(SkillOwners, self.value.id)
        return list(owners.names) if owners else []

    @described("Whether the caller may now publish, archive and try changes to it: see `owners`.")
    async def viewer_may_decide(self) -> bool:
        return await may_decide(self.reader.caller, self.reader.caller.view, self.value.id)

    @described("What agents call it, and the name of its folder. For the workspace's own, the id.")
    def library_name(self) -> str:
        return name_of(self.value.id)

    @described("Null if it has never been imported.")
    async def source(self) -> SkillSource | None:
        return await self.reader.load(stored.SkillSource, self.value.id) if self.value.origin else None

    @strawberry.field
    def current(self) -> SkillVersion:
        return self.reader.load_immutable(stored.SkillVersion, version_id(self.value.id, self.value.current_version))

    @strawberry.field
    async def version(self, version: str) -> SkillVersion | None:
        return await self.reader.load(stored.SkillVersion, version_id(self.id, version))

    @described("Newest first. The candidates of trials are left out unless asked for.")
    async def versions(
        self, first: int | None = None, after: str | None = None, with_trials: bool | None = None
    ) -> Connection[SkillVersion]:
        return await page_of(self.reader, versions_of(self.id, with_trials=bool(with_trials)), first, after)

    @request_field("Newest first.")
    async def executions(
        self, info: Info, filter: runs.ExecutionFilter | None = None, first: int | None = None, after: str | None = None
    ) -> Connection[types.Execution]:
        only = (filter or runs.ExecutionFilter()).model_copy(update={"skill_id": self.id})
        return await page_of_runs(self.reader, only, first, after)

    @request_field("What was learned about this skill, newest first. It is no part of the package.")
    async def knowledge(
        self,
        info: Info,
        first: int | None = None,
        after: str | None = None,
        state: KnowledgeState | None = None,
        filter: learned.KnowledgeFilter | None = None,
    ) -> Connection[types.Knowledge]:
        given = filter or learned.KnowledgeFilter()
        only = given.model_copy(update={"skill_id": self.id, "state": state or given.state})
        return await page_of(self.reader, counted(only), first, after)

    @described("Newest first. With `state` or `states`, those in any of them.")
    async def proposals(
        self,
        first: int | None = None,
        after: str | None = None,
        state: ProposalState | None = None,
        states: list[ProposalState] | None = None,
    ) -> Connection[types.Proposal]:
        return await page_of(self.reader, proposals(self.id, state, *states or ()), first, after)

    @described("This skill's timeline, oldest first.")
    async def history(
        self, types: list[str] | None = None, after: Long | None = None, first: int | None = None
    ) -> EventPage:
        return await event_page(self.reader, self.id, types, after, first)
