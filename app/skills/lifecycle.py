"""Rolling back, archiving and restoring. Nothing is ever deleted."""

from app.access.caller import Caller
from app.errors import Conflict
from app.jsonvalues import check_value
from app.packages.description import describe
from app.packages.editing import with_version
from app.redaction import Statement
from app.requests import Request
from app.skills.contents import load_package, release_of, store_packages
from app.skills.queries import check_shared, need_version
from app.skills.versions import bumped
from app.store.overlay import Overlay
from app.store.writer import Decision
from projections.events import Reason, Role
from projections.proposals import Bump
from projections.skills import Skill, SkillArchived, SkillPublished, SkillRestored, SkillVersion


class Rollback(Request):
    id: str
    version: str
    reason: Statement
    bump: Bump = Bump.PATCH


class SetArchived(Request):
    id: str
    archived: bool
    reason: Statement


async def roll_back(caller: Caller, request: Rollback) -> SkillVersion:
    caller.require(Role.OPERATOR, "roll skills back")
    check_value(request.reason, "`reason`", caller.limits)
    check_shared(request.id)
    version = await caller.earlier_result(request) or await _roll_back(caller, request)
    return await need_version(caller, caller.view, request.id, version)


async def set_archived(caller: Caller, request: SetArchived) -> Skill:
    caller.require(Role.OPERATOR, "archive or restore skills")
    check_value(request.reason, "`reason`", caller.limits)
    check_shared(request.id)

    async def decide(state: Overlay) -> Decision:
        skill = await caller.need(state, Skill, request.id)
        fact = (SkillArchived if request.archived else SkillRestored)(
            skill=skill.id, content=Reason(text=request.reason)
        )
        return Decision([] if skill.archived == request.archived else [fact], skill.id)

    return await caller.need(caller.view, Skill, await caller.commit(request, decide))


async def _roll_back(caller: Caller, request: Rollback) -> str:
    blobs = caller.workspace.blobs
    current = await need_version(caller, caller.view, request.id, None)
    old = await need_version(caller, caller.view, request.id, request.version)
    content = await load_package(blobs, old.digest)
    if with_version(content, current.version).manifest.digest == current.digest:
        raise Conflict(f"{request.id} {current.version} already has the content of {old.version}.")
    version = bumped(current.version, request.bump)
    package = with_version(content, version)
    published = SkillPublished(
        skill=old.skill_id,
        version=version,
        release=release_of(package, describe(package, old.skill_id, caller.limits), caller.limits),
        previous=current.version,
        restores=old.version,
        content=Reason(text=request.reason),
    )
    await store_packages(blobs, [package])

    async def decide(state: Overlay) -> Decision:
        skill = await caller.need(state, Skill, request.id)
        if skill.current_version != current.version:
            raise Conflict(f"{skill.id} {skill.current_version} was published just now. Look at it, then try again.")
        return Decision([published], version)

    return await caller.commit(request, decide)
