"""Reading and importing skills."""

from datetime import datetime

import strawberry

from app.api.graphql.context import Info, parsed
from app.api.graphql.paging import Connection, page_of
from app.api.graphql.types.common import ItemError, described, idempotency_key, optional
from app.api.graphql.types.skills import Skill, SkillVersion
from app.skills import importing, lifecycle
from app.skills.importing import ImportStatus
from app.skills.queries import all_skills
from projections import skills as stored
from projections.proposals import Bump


@strawberry.input
class PackageFileInput:
    path: str
    content: bytes
    executable: bool | None = None


@strawberry.input(description="A skill's folder. The caller reads it: the server fetches nothing.")
class PackageInput:
    files: list[PackageFileInput]
    source: str | None = optional('A Git remote or any name. "local" unless given.')
    path: str | None = optional("Where the folder is in its source.")
    folder: str | None = optional("The folder's name, if it is not the end of `path`.")
    commit: str | None = None
    twins: list[str] | None = optional("Paths of other folders in the source that claim the same id.")


@strawberry.input
class ImportSkillsInput:
    packages: list[PackageInput]
    idempotency_key: str | None = idempotency_key()


@strawberry.type
class ImportedSkill:
    path: str
    id: strawberry.ID | None
    version: str | None
    status: ImportStatus
    warnings: list[str]
    error: ItemError | None


@strawberry.type
class SkillQueries:
    @described("With `asOf`, the skill and everything under it as recorded by then.")
    async def skill(self, info: Info, id: strawberry.ID, as_of: datetime | None = None) -> Skill | None:
        return await (await info.context.reader.at(as_of)).show(stored.Skill, id)

    @described("In order of id. With `archived`, the archived skills instead.")
    async def skills(
        self,
        info: Info,
        first: int | None = None,
        after: str | None = None,
        as_of: datetime | None = None,
        archived: bool | None = None,
    ) -> Connection[Skill]:
        return await page_of(await info.context.reader.at(as_of), all_skills(archived=bool(archived)), first, after)


@strawberry.type
class SkillMutations:
    @described("One result for each package, in order. A bad one does not stop the rest.")
    async def import_skills(self, info: Info, input: ImportSkillsInput) -> list[ImportedSkill]:
        results = await importing.import_skills(info.context.caller, parsed(importing.ImportSkills, input))
        return [ImportedSkill(**{**vars(result), "error": ItemError.of(result.error)}) for result in results]

    @described("Publishes an earlier version's content as a new version: the next patch unless `bump` says otherwise.")
    async def rollback_skill(
        self,
        info: Info,
        id: strawberry.ID,
        version: str,
        reason: str,
        bump: Bump | None = None,
        idempotency_key: str | None = None,
    ) -> SkillVersion:
        request = parsed(
            lifecycle.Rollback, id=id, version=version, reason=reason, bump=bump, idempotency_key=idempotency_key
        )
        return info.context.reader.shown(await lifecycle.roll_back(info.context.caller, request))

    @strawberry.mutation
    async def archive_skill(
        self, info: Info, id: strawberry.ID, reason: str, idempotency_key: str | None = None
    ) -> Skill:
        request = parsed(lifecycle.SetArchived, id=id, archived=True, reason=reason, idempotency_key=idempotency_key)
        return info.context.reader.shown(await lifecycle.set_archived(info.context.caller, request))

    @strawberry.mutation
    async def restore_skill(
        self, info: Info, id: strawberry.ID, reason: str, idempotency_key: str | None = None
    ) -> Skill:
        request = parsed(lifecycle.SetArchived, id=id, archived=False, reason=reason, idempotency_key=idempotency_key)
        return info.context.reader.shown(await lifecycle.set_archived(info.context.caller, request))
