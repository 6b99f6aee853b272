"""Resolving `uses` to exact versions."""

from collections.abc import Mapping
from datetime import datetime

from app.infra.memoize import remembered_by_identity
from app.infra.store.overlay import Overlay
from app.infra.store.view import View
from living_skills.errors import Conflict, NotFound
from living_skills.learned_ids import is_learned
from living_skills.packages.contract import Contract, UsedSkill
from living_skills.packages.identity import precedence
from living_skills.packages.ranges import range_problem, satisfies
from projections.nodes import version_id
from projections.skills import Skill, SkillVersion, VersionList

_MAX_SKILLS = 100


@remembered_by_identity
def contract_of(version: SkillVersion) -> Contract:
    return Contract.model_validate(version.contract)


async def resolve_uses(
    state: Overlay | View,
    skill_id: str,
    contract: Contract,
    pinned: Mapping[str, str] | None = None,
    at: datetime | None = None,
) -> list[SkillVersion]:
    """Every skill that this one uses, directly or not, each at the highest version that its first user takes.

    One run has one version of each skill. `pinned` holds the versions that a parent run has fixed. `at` is when
    the run began, if that was not now.
    """
    resolved: dict[str, SkillVersion] = {}
    # Depth first. Each entry is a use, with the path to its user.
    waiting = _uses_of(contract, (skill_id,))
    while waiting:
        used, path = waiting.pop()
        if used.id in path:
            raise Conflict(f"These skills use each other in a cycle: {' → '.join((*path, used.id))}. Break it.")
        if used.id not in resolved:
            if len(resolved) == _MAX_SKILLS:
                raise Conflict(f"{skill_id} uses more than {_MAX_SKILLS} skills in all. Use fewer.")
            resolved[used.id] = await _best(state, path[-1], used, (pinned or {}).get(used.id), at)
            waiting += _uses_of(contract_of(resolved[used.id]), (*path, used.id))
        elif not satisfies(resolved[used.id].version, used.version):
            raise Conflict(
                f"{path[-1]} uses {used.id} {used.version}, but {skill_id} already resolves it to "
                f"{resolved[used.id].version}. Make the ranges agree."
            )
    return list(resolved.values())


def _uses_of(user: Contract, path: tuple[str, ...]) -> list[tuple[UsedSkill, tuple[str, ...]]]:
    """The last one first."""
    return [] if "uses" in user.inferred else [(used, path) for used in reversed(user.uses)]


async def _best(
    state: Overlay | View, user: str, used: UsedSkill, pinned: str | None, at: datetime | None
) -> SkillVersion:
    if problem := range_problem(used.version):
        raise Conflict(f"{user} uses {used.id}, and {problem}")
    skill = None if is_learned(used.id) else await state.get(Skill, used.id)
    if skill is None or skill.archived:
        remedy = "which is archived. Restore it" if skill else "which is not in this workspace. Import it"
        raise NotFound(f"{user} uses {used.id!r}, {remedy}.")
    listed = await state.get(VersionList, used.id)
    fitting = [version for version in (listed.versions if listed else ()) if satisfies(version, used.version)]
    found = None
    for version in [pinned] if pinned and pinned in fitting else sorted(fitting, key=precedence, reverse=True):
        found = await state.get(SkillVersion, version_id(used.id, version))
        if found and (at is None or found.published_at <= at):
            break
    if found is None:
        raise NotFound(
            f"{user} uses {used.id} {used.version}, and no such version is published. "
            f"The current one is {skill.current_version}."
        )
    return found
