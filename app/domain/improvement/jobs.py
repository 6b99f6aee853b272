"""Background work: carrying out improvements, and starting one for each draft."""

import logging

from app.domain.access.caller import Caller
from app.domain.improvement.commands import start
from app.domain.improvement.conclusion import SearchOutcome, conclude
from app.domain.improvement.plan import plan_of
from app.domain.improvement.queries import improvements
from app.domain.improvement.requests import ImproveSkill
from app.domain.improvement.work import carry_out
from app.domain.scheduler import Job, JobType, following
from app.infra.store.log import EventFilter
from living_skills.enums import ProposalState
from living_skills.errors import Refusal, Unavailable
from projections.events import Event
from projections.improvements import (
    Improvement,
    ImprovementEnded,
    ImprovementStarted,
    ImprovementState,
    improvement_subject,
)
from projections.proposals import Proposal, ProposalDrafted
from projections.spending import Purpose

log = logging.getLogger(__name__)

# A node that dies counts as an attempt, and a search may well outlive a few.
_ATTEMPTS = 8


async def _pending(caller: Caller) -> list[str]:
    running = await caller.view.find(improvements(state=ImprovementState.RUNNING))
    return [one.id for one in sorted(running, key=lambda one: one.since)]


async def _work(job: Job) -> None:
    caller = job.caller
    improvement = await caller.need(caller.view, Improvement, job.id)
    reason = "It was given up after repeated crashes. The server's log has the cause."
    if job.attempt <= _ATTEMPTS:
        ended = EventFilter(subjects=[improvement_subject(job.id)], types=[ImprovementEnded.type])
        try:
            await job.unless_logged(ended, improvement.since, carry_out(caller, improvement))
            return
        except Unavailable:
            # The database will be back, and the job is tried again.
            raise
        except Refusal as refusal:
            reason = refusal.message
    await conclude(caller, improvement, SearchOutcome(state=ImprovementState.FAILED, reason=reason))


async def _fill_drafts(caller: Caller, events: list[Event]) -> None:
    """Nobody has asked for this, so it takes a learning model that is configured as such."""
    if caller.settings.model_for(Purpose.LEARNING) is None:
        return
    ids = [event.fact.proposal for event in events if isinstance(event.fact, ProposalDrafted)]
    for draft in (await caller.view.get_many(Proposal, ids)).values():
        if draft.state is ProposalState.DRAFT:
            request = ImproveSkill.parse({"skill_id": draft.skill_id, "idempotency_key": f"fill:{draft.id}"})
            try:
                await start(caller, request, await plan_of(caller, request, draft))
            except Unavailable:
                raise
            except Refusal as refusal:
                log.info("The draft %s gets no change from the learning model. %s", draft.id, refusal.message)


JOB_TYPES: tuple[JobType, ...] = (
    JobType(name="improvement", pending=_pending, work=_work, woken_by=frozenset({ImprovementStarted.type})),
    following("drafts", [ProposalDrafted.type], _fill_drafts),
)
