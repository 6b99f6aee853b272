"""Starting a trial. Its candidate reaches real agents, so it passes the same checks as a publication."""

from dataclasses import replace
from itertools import count

from app.domain.access.caller import Caller
from app.domain.access.owners import check_decides
from app.domain.proposals import rules
from app.domain.proposals.decisions import commit_reviewed, publication_of, reviewed
from app.domain.proposals.publication import clearance
from app.domain.proposals.requests import ApplyProposal
from app.domain.skills.queries import check_shared
from app.domain.trials.commands import check_no_trial
from app.domain.trials.requests import StartTrial, WithholdHints
from app.infra.store.overlay import Overlay
from app.infra.store.writer import Decision
from living_skills.enums import Role
from living_skills.errors import Conflict
from living_skills.ids import new_id
from projections.nodes import version_id
from projections.proposals import Proposal
from projections.skills import Skill, SkillPrereleased, SkillVersion, Vetting
from projections.trials import Trial, TrialKind, TrialStarted


async def start_trial(caller: Caller, request: StartTrial) -> Trial:
    caller.require(Role.OPERATOR, "start a trial")
    seen = await caller.need(caller.view, Proposal, request.proposal_id)
    applying = ApplyProposal(id=seen.id, candidate_digest=request.candidate_digest)
    publication = await publication_of(caller, seen, applying)
    published = publication.published

    async def decide(state: Overlay) -> Decision:
        proposal = await reviewed(caller, state, seen, applying)
        if published.previous is None:
            raise Conflict("A new skill has no version to be compared with. Apply the proposal instead.")
        await check_no_trial(state, published.skill)
        found = await clearance(caller, state, replace(publication, proposal=proposal))
        if found.harm:
            raise Conflict(f"{found.harm} Propose another change, and try that.")
        if blockers := [*found.gate.blockers, *filter(None, [found.approval_missing])]:
            raise Conflict(" ".join(["It cannot go on trial yet.", *blockers]), blockers=blockers)
        started = TrialStarted(
            trial=new_id("trial"),
            skill=published.skill,
            kind=TrialKind.CHANGE,
            proposal=proposal.id,
            digest=published.release.digest,
            base_version=published.previous,
            candidate_version=await _free_prerelease(state, published.skill, published.version),
            share=request.share,
        )
        prereleased = SkillPrereleased(
            skill=published.skill,
            version=started.candidate_version,
            release=published.release,
            previous=published.previous,
            proposal=proposal.id,
            vetting=Vetting.EVALUATED if found.gate.passed else Vetting.NOT_EVALUATED,
            evaluation=found.gate.evaluation_id if found.gate.passed else None,
            trial=started.trial,
        )
        return Decision([prereleased, started], started.trial)

    return await caller.need(caller.view, Trial, await commit_reviewed(caller, seen, request, decide))


async def withhold_hints(caller: Caller, request: WithholdHints) -> Trial:
    caller.require(Role.OPERATOR, "start a trial")
    check_shared(request.skill_id)

    async def decide(state: Overlay) -> Decision:
        skill = await caller.need(state, Skill, request.skill_id)
        await check_decides(caller, state, skill.id)
        rules.check_not_archived(skill)
        await check_no_trial(state, skill.id)
        started = TrialStarted(
            trial=new_id("trial"),
            skill=skill.id,
            kind=TrialKind.NO_HINTS,
            base_version=skill.current_version,
            candidate_version=skill.current_version,
            share=request.share,
        )
        return Decision([started], started.trial)

    return await caller.need(caller.view, Trial, await caller.commit(request, decide))


async def _free_prerelease(state: Overlay, skill_id: str, version: str) -> str:
    names = (f"{version}-trial.{number}" for number in count(1))
    while await state.get(SkillVersion, version_id(skill_id, name := next(names))):
        pass
    return name
