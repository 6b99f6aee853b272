"""Proposing a change, and a person's decision on it."""

from typing import Annotated

from pydantic import Field

from app.access.caller import Caller
from app.access.policy import policy_in
from app.errors import Conflict, InvalidInput, NotFound
from app.evolution import rules
from app.evolution.edits import Edit, file_edits
from app.jsonvalues import check_value
from app.packages.description import describe
from app.packages.editing import edited, with_version
from app.redaction import Statement
from app.requests import Request, new_id
from app.skills.contents import load_package, release_of, store_packages
from app.skills.queries import need_version
from app.skills.versions import bumped
from app.store.overlay import Overlay
from app.store.view import Selection
from app.store.writer import Decision
from projections.events import Role, excerpt
from projections.executions import Execution
from projections.knowledge import Knowledge
from projections.proposals import Argument, Bump, Proposal, ProposalKind, ProposalState, SkillProposed
from projections.receipts import KeptReceipt, receipt_id
from projections.skills import Skill, SkillVersion


class Propose(Request):
    skill_id: str
    base_version: str | None = None
    bump: Bump = Bump.MINOR
    problem: Statement
    expected_effect: Statement
    edits: Annotated[tuple[Edit, ...], Field(min_length=1)]
    execution_ids: tuple[str, ...] = ()
    knowledge_ids: tuple[str, ...] = ()


class ApplyProposal(Request):
    id: str
    override_reason: Statement | None = None


class RejectProposal(Request):
    id: str
    reason: Statement


async def propose(caller: Caller, request: Propose) -> Proposal:
    caller.require(Role.AGENT, "propose changes")
    id = await caller.earlier_result(request) or await _propose(caller, request)
    return await caller.need(caller.view, Proposal, id)


async def apply_proposal(caller: Caller, request: ApplyProposal) -> Proposal:
    caller.require(Role.OPERATOR, "apply proposals")
    check_value(request.override_reason, "`overrideReason`", caller.limits)
    proposal = await caller.need(caller.view, Proposal, request.id)
    candidate = await load_package(caller.workspace.blobs, rules.candidate_of(proposal)[1])
    release = release_of(candidate, describe(candidate, proposal.skill_id, caller.limits), caller.limits)

    async def decide(state: Overlay) -> Decision:
        latest = await caller.need(state, Proposal, proposal.id)
        skill = await caller.need(state, Skill, proposal.skill_id)
        return Decision(rules.apply(latest, skill, release, request.override_reason), proposal.id)

    decided = await caller.need(caller.view, Proposal, await caller.commit(request, decide))
    if decided.state is not ProposalState.APPLIED:
        skill = await caller.need(caller.view, Skill, proposal.skill_id)
        raise rules.moved_on(skill.id, proposal.base_version, skill.current_version)
    return decided


async def reject_proposal(caller: Caller, request: RejectProposal) -> Proposal:
    caller.require(Role.OPERATOR, "reject proposals")
    check_value(request.reason, "`reason`", caller.limits)

    async def decide(state: Overlay) -> Decision:
        proposal = await caller.need(state, Proposal, request.id)
        return Decision(rules.reject(proposal, request.reason), proposal.id)

    return await caller.need(caller.view, Proposal, await caller.commit(request, decide))


def proposals(skill_id: str | None = None, state: ProposalState | None = None) -> Selection[Proposal]:
    return Selection(Proposal, {"skill_id": skill_id}, {"state": state})


async def proposal_to_decide(
    caller: Caller, skill_id: str, version: str, id: str | None = None, idempotency_key: str | None = None
) -> Proposal:
    """The proposal that would publish this version. Rivals share a version, and then `id` must choose."""
    caller.require(Role.OPERATOR, "decide on proposals")
    view = caller.view
    await caller.need(view, Skill, skill_id)
    where = {"skill_id": skill_id, "candidate_version": version}
    found = [proposal for proposal in await view.find(Selection(Proposal, where)) if id in (None, proposal.id)]
    if not found:
        which = f"proposal {excerpt(id)!r}" if id else "proposal"
        raise NotFound(f"{skill_id} has no {which} for version {excerpt(version)!r}. Check its candidate versions.")
    # A retry means the proposal that it decided, and not a rival that is still open.
    kept = await view.get(KeptReceipt, receipt_id(caller.actor.name, idempotency_key)) if idempotency_key else None
    retried = [proposal for proposal in found if kept and proposal.id == kept.result]
    meant = retried or [proposal for proposal in found if proposal.decided_at is None]
    if len(meant) > 1:
        ids = sorted(proposal.id for proposal in meant)
        raise Conflict(
            f"{len(ids)} proposals would publish {skill_id} {version}. Name one as `proposalId`.", proposals=ids
        )
    return max(meant or found, key=lambda proposal: proposal.revised)


async def _propose(caller: Caller, request: Propose) -> str:
    view, limits = caller.view, caller.limits
    check_value([request.problem, request.expected_effect], "`problem` and `expectedEffect`", limits)
    limits.check("max_batch_size", len(request.execution_ids), "The number of `executionIds`")
    limits.check("max_batch_size", len(request.knowledge_ids), "The number of `knowledgeIds`")
    base = await need_version(caller, view, request.skill_id, request.base_version)
    # Runs and knowledge never go away, so these checks hold outside the transaction.
    runs = await caller.need_all(view, Execution, request.execution_ids)
    items = await caller.need_all(view, Knowledge, request.knowledge_ids)
    needed = (await policy_in(view)).rules_for(caller.actor.name).proposal_evidence
    rules.check_evidence(base.skill_id, runs, needed=0 if caller.is_person else needed)
    version = bumped(base.version, request.bump)
    digest = await _store_candidate(caller, base, request.edits, version)
    proposed = SkillProposed(
        proposal=new_id("prop"),
        skill=base.skill_id,
        kind=ProposalKind.SKILL_CHANGE,
        base_version=base.version,
        bump=request.bump,
        candidate_version=version,
        base_digest=base.digest,
        candidate_digest=digest,
        unversioned_digest=digest,
        executions=tuple(run.id for run in runs),
        knowledge=tuple(item.id for item in items),
        content=Argument(problem=request.problem, expected_effect=request.expected_effect),
    )

    async def decide(state: Overlay) -> Decision:
        rules.check_base(await caller.need(state, Skill, base.skill_id), base.version)
        return Decision([proposed], proposed.proposal)

    return await caller.commit(request, decide)


async def _store_candidate(caller: Caller, base: SkillVersion, edits: tuple[Edit, ...], version: str) -> str:
    limits, blobs = caller.limits, caller.workspace.blobs
    before = await load_package(blobs, base.digest)
    after = edited(before, file_edits(before, edits), limits)
    if after.manifest.digest == base.digest:
        raise InvalidInput(f"The edits change nothing in {base.skill_id} {base.version}.")
    candidate = with_version(after, version)
    description = describe(candidate, base.skill_id, limits)
    claimed = describe(before, base.skill_id, limits).claimed_id
    if description.claimed_id != claimed:
        raise InvalidInput(
            f"The edits turn {claimed!r} into {description.claimed_id!r}. "
            "A change keeps the skill's id: leave its `name` and `id` as they are."
        )
    digest = release_of(candidate, description, limits).digest
    await store_packages(blobs, [candidate])
    return digest
