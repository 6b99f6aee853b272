"""What a token that is limited to projects may decide: for the skills that it owns, and the agents of its projects."""

from dataclasses import replace

from app.domain.access.caller import Caller
from app.domain.access.requests import MAX_OWNERS, ChangeOwners
from app.domain.access.tokens import folded_name
from app.infra.store.overlay import Overlay
from app.infra.store.view import Selection, View
from app.infra.store.writer import Decision
from living_skills.enums import Role
from living_skills.errors import Forbidden, InvalidInput, LimitExceeded
from living_skills.excerpts import excerpt
from living_skills.projects import projects_in
from projections.access import SkillOwners, SkillOwnersChanged
from projections.learning import Learner
from projections.proposals import Proposal
from projections.skills import Skill


async def check_decides(caller: Caller, state: Overlay | View, skill_id: str) -> None:
    """A skill is shared by all projects. A new one passes the check, and whoever publishes it will own it."""
    if caller.projects is None or (skill := await state.get(Skill, skill_id)) is None:
        return
    if skill.owner:
        check_reach(caller, skill.owner)
        return
    owners, name = await _owners_of(state, skill_id), caller.actor.name
    if folded_name(name) not in map(folded_name, owners):
        raise Forbidden(
            f"{skill_id} serves every project, and a token that is limited to projects decides only for skills that it "
            f"owns. This one is owned by {', '.join(owners) or 'nobody'}. Propose the change, or ask an owner or an "
            f"admin to make you an owner (`living-skills skill owners {skill_id} --add {name}`)."
        )


async def may_decide(caller: Caller, state: Overlay | View, skill_id: str) -> bool:
    try:
        await check_decides(caller, state, skill_id)
    except Forbidden:
        return False
    return caller.is_person


async def check_decides_on(caller: Caller, state: Overlay | View, proposal: Proposal) -> None:
    """A skill that is only proposed has no owner yet, so it goes by who proposed it."""
    if caller.projects is None:
        return
    proposer = (proposal.proposed_by or proposal.created_by).name
    if await state.get(Skill, proposal.skill_id):
        await check_decides(caller, state, proposal.skill_id)
    elif proposer != caller.actor.name and proposer not in caller.agents:
        raise Forbidden(
            "A token that is limited to projects decides on a new skill only if it, or an agent of its projects, "
            "proposed it. Ask an operator who has every project."
        )


def check_reach(caller: Caller, agent: str) -> None:
    """Whether the caller may read what is this agent's own, or decide for it."""
    if agent == caller.actor.name:
        return
    if caller.actor.role is Role.AGENT:
        raise Forbidden("An agent reaches only what is its own. Leave `agent` out.")
    if caller.projects is not None and agent not in caller.agents:
        raise Forbidden(
            f"This token reaches only agents that work in its projects and no others, and {excerpt(agent)!r} is not "
            "one. Choose one that is (`living-skills learn status`)."
        )


async def agents_within(view: View, role: Role, projects: tuple[str, ...] | None) -> dict[str, str]:
    """For `Caller.agents`. What an agent learned may draw on all of its projects, so each must be among these."""
    if projects is None or role is Role.AGENT:
        return {}
    learners = await view.find(Selection(Learner), without=["tokens"])
    return {one.id: one.project for one in learners if one.project and {*projects_in(one.project)} <= {*projects}}


async def with_agents(caller: Caller) -> Caller:
    """The caller, with the agents that are theirs now."""
    if not caller.reaches_some_agents:
        return caller
    return replace(caller, agents=await agents_within(caller.workspace.view(), caller.actor.role, caller.projects))


async def change_owners(caller: Caller, request: ChangeOwners) -> Skill:
    caller.require(Role.OPERATOR, "change who owns a skill")
    if both := {*request.add} & {*request.remove}:
        raise InvalidInput(f"{min(both)!r} is both to be added and to be removed. Choose one.")

    async def decide(state: Overlay) -> Decision:
        skill = await caller.need(state, Skill, request.id)
        if skill.owner:
            raise InvalidInput(
                f"{skill.id} is a learned skill, and belongs to its agent. Promote it to give it owners."
            )
        await check_decides(caller, state, skill.id)
        before = await _owners_of(state, skill.id)
        names = {folded_name(name): name for name in (*before, *request.add)}
        after = tuple(name for key, name in names.items() if key not in map(folded_name, request.remove))
        if len(after) > MAX_OWNERS:
            raise LimitExceeded(f"A skill has at most {MAX_OWNERS} owners. Remove some first.")
        return Decision([] if after == before else [SkillOwnersChanged(skill=skill.id, owners=after)], skill.id)

    return await caller.need(caller.view, Skill, await caller.commit(request, decide))


async def _owners_of(state: Overlay | View, skill_id: str) -> tuple[str, ...]:
    owners = await state.get(SkillOwners, skill_id)
    return owners.names if owners else ()
