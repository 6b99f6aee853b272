"""What may happen to a proposal. Pure."""

from collections.abc import Sequence

from app.errors import Conflict, InvalidInput
from projections.events import Fact, Reason
from projections.executions import Execution
from projections.proposals import (
    Proposal,
    ProposalState,
    ProposalWentStale,
    SkillApplied,
    SkillApproved,
    SkillRejected,
)
from projections.skills import Release, Skill, SkillPublished, Vetting


def check_evidence(skill: str, runs: Sequence[Execution], needed: int) -> None:
    own = sum(run.skill_id == skill for run in runs)
    if own < needed:
        raise InvalidInput(
            f"An agent's proposal must cite at least {needed} distinct runs of {skill} in `executionIds`, "
            f"and this one cites {own}. Until there are more, `remember` the lesson instead."
        )


def candidate_of(proposal: Proposal) -> tuple[str, str]:
    """Its version and its digest."""
    if proposal.candidate_version is None or proposal.candidate_digest is None:
        raise Conflict("This proposal is a draft, with no change yet. Supply one: `propose` with its id as `draftId`.")
    return proposal.candidate_version, proposal.candidate_digest


def check_base(skill: Skill, base_version: str) -> None:
    if base_version != skill.current_version:
        raise moved_on(skill.id, base_version, skill.current_version)


def moved_on(skill: str, base_version: str | None, current_version: str) -> Conflict:
    return Conflict(
        f"The change is based on {skill} {base_version}, but the current version is {current_version}. "
        "Propose it again on the current version."
    )


def apply(proposal: Proposal, skill: Skill, release: Release, override_reason: str | None) -> list[Fact]:
    """Applying implies approval. A proposal whose base has moved goes stale instead."""
    _check_undecided(proposal)
    if proposal.base_version != skill.current_version:
        stale = ProposalWentStale(
            proposal=proposal.id, kind=proposal.kind, skill=skill.id, current_version=skill.current_version
        )
        return [] if proposal.state is ProposalState.STALE else [stale]
    version, digest = candidate_of(proposal)
    return [
        SkillApproved(proposal=proposal.id, kind=proposal.kind, candidate_digest=digest, skill=skill.id),
        SkillPublished(
            skill=skill.id,
            version=version,
            release=release,
            previous=skill.current_version,
            proposal=proposal.id,
        ),
        SkillApplied(
            proposal=proposal.id,
            skill=skill.id,
            version=version,
            kind=proposal.kind,
            vetting=Vetting.NOT_EVALUATED,
            content=Reason(text=override_reason) if override_reason else None,
        ),
    ]


def reject(proposal: Proposal, reason: str) -> list[Fact]:
    _check_undecided(proposal)
    return [
        SkillRejected(proposal=proposal.id, skill=proposal.skill_id, kind=proposal.kind, content=Reason(text=reason))
    ]


def _check_undecided(proposal: Proposal) -> None:
    if proposal.state in (ProposalState.APPLIED, ProposalState.REJECTED):
        raise Conflict(f"This proposal was {proposal.state} already. Make a new one for a further change.")
