"""Running evaluations. Each case's result is committed as it comes, so a restart goes on where it stopped."""

import asyncio
from contextlib import aclosing, suppress

from app.access.caller import Caller
from app.errors import Unavailable
from app.evaluations import rules
from app.evaluations.commands import about
from app.evaluations.examining import Examiner
from app.evaluations.gate import gate_of, required_at
from app.evaluations.plan import plan
from app.jobs import Duty, Job
from app.requests import Request
from app.runners.choosing import judge_for, runner_for
from app.skills.contents import load_package
from app.store.log import EventFilter
from app.store.overlay import Overlay
from app.store.view import Selection
from app.store.writer import Decision
from projections.evaluations import (
    Baseline,
    CaseVerdict,
    Evaluation,
    EvaluationCancelled,
    EvaluationCompleted,
    EvaluationFailed,
    EvaluationProgressed,
    EvaluationStarted,
    EvaluationState,
    baseline_id,
)
from projections.nodes import NodeKind

_ATTEMPTS = 3
_FAILURES = (EvaluationState.FAILED, EvaluationState.REGRESSED, EvaluationState.RUNNER_CRASHED)


async def _pending(caller: Caller) -> list[str]:
    running = await caller.view.find(Selection(Evaluation, {"state": EvaluationState.RUNNING}))
    return [one.id for one in sorted(running, key=lambda one: (not one.by_person, one.since))]


async def _work(job: Job) -> None:
    caller = job.caller
    evaluation = await caller.need(caller.view, Evaluation, job.id)
    if job.attempt <= _ATTEMPTS:
        running = asyncio.create_task(_run_cases(caller, evaluation))
        watching = asyncio.create_task(_stop_if_cancelled(caller, evaluation, running))
        try:
            await asyncio.wait([running])
        finally:
            running.cancel()
            watching.cancel()
            await asyncio.gather(running, watching, return_exceptions=True)
        if running.cancelled():
            return
        running.result()
    await _finish(caller, evaluation.id)


async def _stop_if_cancelled(caller: Caller, evaluation: Evaluation, running: asyncio.Task[None]) -> None:
    only = EventFilter(subjects=[NodeKind.EVALUATION.key(evaluation.id)], types=[EvaluationCancelled.type])
    with suppress(Unavailable):
        async with aclosing(caller.workspace.feed.follow(only, evaluation.since)) as feed:
            await anext(feed)
            running.cancel()


async def _run_cases(caller: Caller, evaluation: Evaluation) -> None:
    blobs, skill = caller.workspace.blobs, evaluation.skill_id
    base = await load_package(blobs, evaluation.base_digest) if evaluation.base_digest else None
    candidate = await load_package(blobs, evaluation.digest)
    planned = await asyncio.to_thread(plan, base, candidate, caller.limits, is_published=bool(evaluation.version))
    runner, judge = await runner_for(caller), judge_for(caller)
    examiner = Examiner(skill_id=skill, plan=planned, runner=runner, judge=judge, by_person=evaluation.by_person)
    runner_name, judge_name = runner.name if runner else None, judge.name if judge else None
    known = baseline_id(skill, evaluation.base_digest or evaluation.digest, runner_name, judge_name)
    for index, item in list(enumerate(planned.cases))[len(evaluation.verdicts) :]:
        baseline = await caller.view.get(Baseline, known) or Baseline(id=known)
        comparison, change = await examiner.compare(item.case, baseline)
        verdict = CaseVerdict(
            index=index,
            case=item.case.id,
            path=item.case.path,
            fingerprint=item.case.fingerprint,
            capability=item.case.definition.capability,
            origin=item.origin,
            before=comparison.before.outcome if comparison.before else None,
            after=comparison.after.outcome,
            change=change,
        )
        progressed = EvaluationProgressed(
            **about(evaluation), runner=runner_name, judge=judge_name, verdict=verdict, content=comparison
        )
        await _record(caller, progressed)


async def _record(caller: Caller, progressed: EvaluationProgressed) -> None:
    async def decide(state: Overlay) -> Decision:
        evaluation = await caller.need(state, Evaluation, progressed.evaluation)
        is_due = evaluation.state is EvaluationState.RUNNING and len(evaluation.verdicts) == progressed.verdict.index
        return Decision([progressed] if is_due else [])

    await caller.commit(Request(), decide)


async def _finish(caller: Caller, id: str) -> None:
    async def decide(state: Overlay) -> Decision:
        evaluation = await caller.need(state, Evaluation, id)
        if evaluation.state is not EvaluationState.RUNNING:
            return Decision([])
        gate = await gate_of(state, evaluation.skill_id, evaluation.base_digest, evaluation.digest)
        regressions = rules.standing_regressions(evaluation, gate.regressions)
        blockers = () if evaluation.version else rules.blockers(evaluation, regressions, await required_at(state, gate))
        result = rules.state_of(evaluation, regressions)
        finished = (EvaluationFailed if result in _FAILURES else EvaluationCompleted)(
            **about(evaluation),
            requester=evaluation.requested_by.name,
            state=result,
            blockers=tuple(blockers),
            regressions=regressions,
            tallies=tuple(rules.tallies(evaluation)),
        )
        return Decision([finished])

    await caller.commit(Request(), decide)


DUTIES: tuple[Duty, ...] = (
    Duty(name="evaluation", pending=_pending, work=_work, woken_by=frozenset({EvaluationStarted.type})),
)
