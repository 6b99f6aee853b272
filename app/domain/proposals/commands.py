"""Creating a proposal, adding the change to a draft, and finding proposals."""

import asyncio
from collections.abc import Sequence

from app.domain.access.caller import Caller
from app.domain.access.policy import policy_in
from app.domain.proposals import rules
from app.domain.proposals.edits import file_edits
from app.domain.proposals.preparation import Base, PreparedCandidate, affected_capabilities, prepare
from app.domain.proposals.requests import Propose
from app.domain.proposals.rules import ProposalCitation, citing
from app.domain.provenance.graph import links
from app.domain.skills.contents import load_package, store_packages
from app.domain.skills.queries import check_shared, need_version
from app.infra.inputs.base import Request
from app.infra.store.overlay import Overlay
from app.infra.store.view import Selection
from app.infra.store.writer import Decision
from living_skills.enums import Bump, ProposalState, Role
from living_skills.errors import Conflict, InvalidInput
from living_skills.ids import new_id
from living_skills.jsonvalues import check_value
from living_skills.packages.edits import edited
from living_skills.packages.new_secrets import refuse_new_secrets
from living_skills.packages.package import Package
from projections.executions import Execution
from projections.graph import Edge, Relation
from projections.knowledge import Knowledge
from projections.nodes import NodeKind, split_key
from projections.proposals import (
    Argument,
    EvidenceCited,
    KnownCandidate,
    Proposal,
    ProposalKind,
    ProposalQueue,
    SkillProposed,
    about,
    known_candidate_id,
    queue_id,
)
from projections.skills import Skill


async def propose(caller: Caller, request: Propose) -> Proposal:
    """If the same change is waiting already, that proposal gains the evidence and is returned."""
    caller.require(Role.AGENT, "propose changes")
    id = await caller.earlier_result(request) or await _propose(caller, request)
    return await caller.need(caller.view, Proposal, id)


async def propose_candidate(
    caller: Caller, skill_id: str, candidate: PreparedCandidate, bump: Bump, problem: str, restores: str | None
) -> Proposal:
    """For a change that a person tried to publish alone. If it is waiting already, that proposal is returned."""
    proposed = SkillProposed(
        proposal=new_id("prop"),
        project=None,
        owner=None,
        skill=skill_id,
        kind=ProposalKind.SKILL_CHANGE if candidate.base else ProposalKind.NEW_SKILL,
        bump=bump,
        restores=restores,
        capabilities=candidate.changed_capabilities,
        content=Argument(problem=problem, findings=candidate.findings),
        **candidate.as_fields(),
    )
    return await caller.need(caller.view, Proposal, await _open(caller, Request(), proposed, candidate))


def proposals(skill_id: str | None = None, *states: ProposalState | None) -> Selection[Proposal]:
    """In any of these states, or in any at all if none is given."""
    return Selection(Proposal, {"skill_id": skill_id}, {"state": [state for state in states if state] or None})


async def check_room(caller: Caller, state: Overlay, kind: ProposalKind, skill: str, project: str | None) -> None:
    cap = None if caller.is_person else (await policy_in(state)).rules_for(caller.actor.name).max_open_proposals
    rules.check_room(await state.get(ProposalQueue, queue_id(kind, skill, project)), cap)


async def opening(
    caller: Caller,
    state: Overlay,
    proposed: SkillProposed,
    draft: Proposal | None,
    citations: Sequence[ProposalCitation],
) -> Decision:
    """For use inside a `decide`. Its result is the proposal's id, which is another's if that makes the same change."""
    same = await _duplicate(caller, state, proposed)
    if same and draft and same.id != draft.id:
        raise Conflict(f"Proposal {same.id} makes this very change. A person can apply it, and reject the draft.")
    if same:
        return Decision(citing(EvidenceCited(**about(same)), await _new_citations(state, same.id, citations)), same.id)
    if draft and (now := await caller.need(state, Proposal, draft.id)).state is not ProposalState.DRAFT:
        raise Conflict(f"This proposal is {now.state}, and no draft any more. Leave out `draftId` to make another.")
    await check_room(caller, state, proposed.kind, proposed.skill, proposed.project)
    return Decision(citing(proposed, await _new_citations(state, proposed.proposal, citations)), proposed.proposal)


async def _propose(caller: Caller, request: Propose) -> str:
    _check_request(caller, request)
    base = await _base(caller, request)
    draft = await _draft(caller, request)
    citations = await _evidence(caller, request, draft)
    candidate = await asyncio.to_thread(_candidate, caller, request, base)
    proposed = SkillProposed(
        proposal=draft.id if draft else new_id("prop"),
        project=draft.project if draft else None,
        owner=None,
        skill=request.skill_id,
        kind=request.kind,
        bump=request.bump,
        capabilities=affected_capabilities(candidate, request.capabilities),
        required_evaluations=tuple(dict.fromkeys(request.required_evaluations)),
        content=Argument(problem=request.problem, expected_effect=request.expected_effect, findings=candidate.findings),
        **candidate.as_fields(),
    )
    return await _open(caller, request, proposed, candidate, draft, citations)


async def _open(
    caller: Caller,
    request: Request,
    proposed: SkillProposed,
    candidate: PreparedCandidate,
    draft: Proposal | None = None,
    citations: Sequence[ProposalCitation] = (),
) -> str:
    await store_packages(caller.workspace.blobs, [candidate.package])

    async def decide(state: Overlay) -> Decision:
        rules.check_base(await state.get(Skill, proposed.skill), proposed.base_version)
        return await opening(caller, state, proposed, draft, citations)

    return await caller.commit(request, decide)


def _check_request(caller: Caller, request: Propose) -> None:
    check_shared(request.skill_id)
    limits = caller.limits
    texts = [request.problem, request.expected_effect, *request.required_evaluations]
    check_value(texts, "`problem` and `expectedEffect`", limits)
    limits.check("max_batch_size", len(request.execution_ids), "The number of `executionIds`")
    limits.check("max_batch_size", len(request.knowledge_ids), "The number of `knowledgeIds`")
    if request.kind is ProposalKind.INSTRUCTIONS:
        raise InvalidInput("`propose` takes a change to a skill, or a new skill. Give SKILL_CHANGE or NEW_SKILL.")
    if request.kind is ProposalKind.NEW_SKILL and (request.base_version or request.draft_id):
        raise InvalidInput("A new skill has no base and no draft. Leave out `baseVersion` and `draftId`.")


async def _base(caller: Caller, request: Propose) -> Base | None:
    if request.kind is ProposalKind.NEW_SKILL:
        return None
    version = await need_version(caller, caller.view, request.skill_id, request.base_version)
    return Base(version.version, await load_package(caller.workspace.blobs, version.digest))


async def _draft(caller: Caller, request: Propose) -> Proposal | None:
    draft = await caller.need(caller.view, Proposal, request.draft_id) if request.draft_id else None
    if draft and draft.skill_id != request.skill_id:
        raise InvalidInput(f"That draft is about {draft.skill_id}. Give that as `skillId`.")
    return draft


async def _evidence(caller: Caller, request: Propose, draft: Proposal | None) -> list[ProposalCitation]:
    """Runs, knowledge and citations never go away, so these checks hold outside the transaction."""
    view = caller.view
    runs = await caller.need_all(view, Execution, request.execution_ids)
    items = await caller.need_all(view, Knowledge, request.knowledge_ids)
    if not caller.is_person:
        needed = (await policy_in(view)).rules_for(caller.actor.name).proposal_evidence
        edges = await view.find(links(NodeKind.PROPOSAL.key(draft.id), Relation.CITES), needed) if draft else []
        gathered = await view.get_many(Execution, (split_key(edge.target)[1] for edge in edges))
        rules.check_evidence(request.kind, request.skill_id, [*runs, *gathered.values()], needed)
    return [
        *(ProposalCitation(NodeKind.EXECUTION, run.id, run.project, run.owner) for run in runs),
        *(ProposalCitation(NodeKind.KNOWLEDGE, item.id, item.project, item.owner) for item in items),
    ]


def _candidate(caller: Caller, request: Propose, base: Base | None) -> PreparedCandidate:
    before = base.package if base else Package.restore(())
    after = edited(before, file_edits(before, request.edits), caller.limits)
    candidate = prepare(request.skill_id, base, after, request.bump, caller.limits)
    if not caller.is_person:
        refuse_new_secrets(base.package if base else None, candidate.package)
    return candidate


async def _duplicate(caller: Caller, state: Overlay, proposed: SkillProposed) -> Proposal | None:
    known = await state.get(KnownCandidate, known_candidate_id(proposed.skill, proposed.unversioned_digest))
    others = await state.get_many(Proposal, known.proposal_ids if known else ())
    visible = [other for other in others.values() if caller.audience.sees(other)]
    version, digest = proposed.candidate_version, proposed.candidate_digest
    return rules.duplicate_among(visible, version, digest, proposed.required_evaluations)


async def _new_citations(
    state: Overlay, proposal_id: str, citations: Sequence[ProposalCitation]
) -> list[ProposalCitation]:
    cited = await state.get_many(Edge, (citation.edge_id(proposal_id) for citation in citations))
    return [citation for citation in citations if citation.edge_id(proposal_id) not in cited]
