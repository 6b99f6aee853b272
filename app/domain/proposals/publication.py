"""The rule for publishing a version, whether by applying a proposal, importing or rolling back."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass, replace

from app.domain.access.caller import Caller
from app.domain.access.owners import check_decides
from app.domain.access.policy import policy_in
from app.domain.evaluations.commands import evaluate
from app.domain.evaluations.gate import GateStatus, standing
from app.domain.evaluations.requests import Evaluate
from app.domain.proposals import rules
from app.domain.proposals.commands import propose_candidate
from app.domain.proposals.preparation import Base, prepare
from app.domain.skills.contents import load_package
from app.domain.skills.requests import Upload, UploadedFile
from app.domain.trials.queries import live_trial, tried
from app.infra.store.log import EventFilter
from app.infra.store.overlay import Overlay
from app.infra.store.view import View
from living_skills.enums import Bump
from living_skills.errors import Conflict
from living_skills.packages.identity import bump_between
from living_skills.packages.package import Package
from projections.evaluations import EvaluationCancelled, EvaluationCompleted, EvaluationFailed, EvaluationState
from projections.events import Fact, Reason
from projections.nodes import NodeKind
from projections.proposals import Proposal, SkillApplied, about
from projections.skills import SkillPublished, Vetting
from projections.trials import StopCause, TrialApplied, TrialStopped, TriedPackage
from projections.trials import about as about_trial

_EVALUATION_END_EVENTS = [EvaluationCompleted.type, EvaluationFailed.type, EvaluationCancelled.type]


@dataclass(frozen=True, kw_only=True)
class Publication:
    # The event, without the fields that are decided here: proposal, vetting and evaluation.
    published: SkillPublished
    # The digest of the version that it replaces.
    base_digest: str | None
    # Whether either package has eval cases.
    has_cases: bool
    # The proposal that it carries out.
    proposal: Proposal | None = None
    override_reason: str | None = None
    # Cases that could not be run block it too, and not only those that it breaks.
    needs_proof: bool = False
    # Nothing in it is left for a second person to review.
    is_reviewed: bool = False


@dataclass(frozen=True, kw_only=True)
class Clearance:
    gate: GateStatus
    # The gate's objections: those that an override ignores, and those that still block.
    overridden: tuple[str, ...] = ()
    objections: tuple[str, ...] = ()
    approval_missing: str | None = None
    # The objection that an earlier trial raises, if any.
    harm: str | None = None

    @property
    def blockers(self) -> tuple[str, ...]:
        return (*self.objections, *filter(None, [self.approval_missing]))

    @property
    def vetting(self) -> Vetting:
        if self.overridden:
            return Vetting.OVERRIDDEN
        return Vetting.EVALUATED if self.gate.passed else Vetting.NOT_EVALUATED


async def clearance(caller: Caller, state: Overlay | View, publication: Publication) -> Clearance:
    """An override skips the evaluation gate, but never the second person's approval."""
    published, proposal = publication.published, publication.proposal
    await check_decides(caller, state, published.skill)
    gate, objections = await _objections(state, publication)
    harm = missing = None
    if (package := await _tried(state, publication)) and package.harmful_in:
        harm = f"It did harm in a trial (`living-skills trial show {package.harmful_in}`)."
        objections += (harm,)
    if (await policy_in(state)).second_approver and not publication.is_reviewed:
        alone = "Policy asks for a second person's approval, which takes a proposal."
        missing = rules.second_approval_missing(proposal, caller.actor) if proposal else alone
    if publication.override_reason:
        return Clearance(gate=gate, overridden=objections, approval_missing=missing, harm=harm)
    remedy = "To publish it all the same, give an override reason (`--override-reason`), which is recorded."
    return Clearance(gate=gate, objections=objections and (*objections, remedy), approval_missing=missing, harm=harm)


async def publication_facts(caller: Caller, state: Overlay, publication: Publication) -> list[Fact]:
    """For the transaction that publishes. Refuses what the rule blocks."""
    proposal = publication.proposal and await state.get(Proposal, publication.proposal.id)
    if proposal:
        rules.check_undecided(proposal)
    found = await clearance(caller, state, replace(publication, proposal=proposal))
    _refuse(found.blockers)
    reason = Reason(text=publication.override_reason) if publication.override_reason else None
    evaluation = None if found.vetting is Vetting.NOT_EVALUATED else found.gate.evaluation_id
    package = await _tried(state, publication)
    trial = package.trial_id if package else None
    decided = {"proposal": proposal and proposal.id, "vetting": found.vetting, "evaluation": evaluation, "trial": trial}
    ended = await _end_of_trial(state, publication.published, trial)
    if proposal is None:
        overridden = {"content": reason} if found.overridden else {}
        return [*ended, publication.published.model_copy(update=decided | overridden)]
    # A proposal's text can be private to a project, and erased, so the reason stays with it.
    applied = SkillApplied(
        **about(proposal),
        version=publication.published.version,
        vetting=found.vetting,
        evaluation=evaluation,
        content=reason,
    )
    return [*ended, publication.published.model_copy(update=decided), applied]


async def _tried(state: Overlay | View, publication: Publication) -> TriedPackage | None:
    """An import may give a proposal's package another number."""
    published, proposal = publication.published, publication.proposal
    if published.previous is None:
        return None
    return await tried(
        state, published.skill, published.release.digest, proposal.candidate_digest if proposal else None
    )


async def _end_of_trial(state: Overlay, published: SkillPublished, own_trial: str | None) -> list[Fact]:
    trial = await live_trial(state, published.skill) if published.previous and published.becomes_current else None
    if trial and trial.id == own_trial:
        return [TrialApplied(**about_trial(trial), version=published.version)]
    return [TrialStopped(**about_trial(trial), stopped_by=StopCause.NEW_VERSION)] if trial else []


async def run_cases(caller: Caller, publication: Publication, package: Package) -> None:
    """Waits for an evaluation against the version that it replaces, unless an earlier one has settled the matter."""
    if not publication.has_cases:
        return
    gate, _ = await _objections(caller.workspace.view(), publication)
    if not gate.blockers or gate.regressions:
        return
    files = (
        UploadedFile(path=one.path, content=one.content, executable=one.executable) for one in package.files.values()
    )
    request = Evaluate(skill_id=publication.published.skill, package=Upload(files=tuple(files)))
    evaluation = await evaluate(caller, request)
    if evaluation.state is EvaluationState.RUNNING:
        only = EventFilter(subjects=[NodeKind.EVALUATION.key(evaluation.id)], types=_EVALUATION_END_EVENTS)
        async with aclosing(caller.workspace.feed.follow(only, evaluation.since)) as feed:
            if isinstance((await anext(feed))[0].fact, EvaluationCancelled):
                raise Conflict("Its evaluation was cancelled, so it was not published. Try again.")


async def with_approval(
    caller: Caller, state: Overlay | View, publication: Publication, package: Package, problem: str
) -> Publication:
    """Where policy asks for a second person, the change becomes a proposal and is refused until one approves it."""
    published, existing = publication.published, publication.proposal
    if publication.is_reviewed or not (await policy_in(state)).second_approver:
        return publication
    _refuse((await clearance(caller, caller.workspace.view(), publication)).objections)
    if not published.becomes_current:
        raise Conflict(
            "Policy asks for a second person's approval, and only a change to the current version can be proposed. "
            f"Raise `version` above {published.previous}, or import it with a token that policy names as a publisher."
        )
    base, bump, name = None, Bump.MINOR, published.origin.claimed_id if published.origin else published.skill
    if published.previous and publication.base_digest:
        base = Base(published.previous, await load_package(caller.workspace.blobs, publication.base_digest))
        bump = bump_between(published.previous, published.version)
    bump = existing.bump if existing else bump
    candidate = await asyncio.to_thread(prepare, name, base, package, bump, caller.limits)
    proposal = await propose_candidate(caller, published.skill, candidate, bump, problem, published.restores)
    if missing := rules.second_approval_missing(proposal, caller.actor):
        raise Conflict(f"It waits as proposal {proposal.id}. {missing} Then repeat this.", proposal=proposal.id)
    return replace(publication, proposal=proposal)


async def _objections(state: Overlay | View, publication: Publication) -> tuple[GateStatus, tuple[str, ...]]:
    published, proposal, base = publication.published, publication.proposal, publication.base_digest
    if not published.becomes_current or not (base or proposal):
        return GateStatus(), ()
    digest = published.release.digest
    gate = await standing(state, published.skill, base, digest, has_cases=publication.has_cases)
    own = gate
    if proposal and proposal.candidate_digest not in (None, digest) and proposal.base_digest == base:
        # Changing the version number does not escape the proposal's evaluation results or its requirements.
        own = await standing(state, published.skill, base, proposal.candidate_digest, has_cases=publication.has_cases)
    if publication.needs_proof or (proposal and proposal.required_evaluations):
        return gate, tuple(dict.fromkeys([*gate.regressions, *own.blockers]))
    return gate, tuple(dict.fromkeys([*gate.regressions, *own.regressions]))


def _refuse(blockers: tuple[str, ...]) -> None:
    if blockers:
        raise Conflict(" ".join(["It cannot be published yet.", *blockers]), blockers=list(blockers))
