"""One case against the base and against the candidate."""

import asyncio
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass

from app.errors import Refusal
from app.evaluations import excerpts
from app.evaluations.assertions import judged_checks, package_checks, run_checks
from app.evaluations.matching import PatternTooSlow
from app.evaluations.plan import Plan, for_agent
from app.evaluations.rules import change_between, outcome_of
from app.packages.cases.reading import Case
from app.packages.package import Package
from app.runners.trial import Judge, Judgement, Observed, Runner, RunnerError, Trial
from projections.evaluations import Attempt, Baseline, CaseChange, CaseOutcome, Check, Comparison

log = logging.getLogger(__name__)

# A change of one space makes a new candidate, which would otherwise be a new throw of the dice.
_PASSES_AFTER_A_BREAK = 3


@dataclass(frozen=True, kw_only=True)
class _Run:
    observed: Observed | None = None
    judgements: Sequence[Judgement] | None = None
    error: str | None = None
    duration_ms: int | None = None


@dataclass(frozen=True, kw_only=True)
class Examiner:
    skill_id: str
    plan: Plan
    runner: Runner | None
    judge: Judge | None
    by_person: bool

    async def compare(self, case: Case, baseline: Baseline) -> tuple[Comparison, CaseChange]:
        plan = self.plan
        run = await self._run(case, plan.candidate)
        after = await asyncio.to_thread(_attempt, case, plan.candidate, run)
        if plan.base is None:
            return Comparison(after=after), CaseChange.UNCHANGED
        base_run = run if plan.acts_alike else await self._run(case, plan.base)
        before = await asyncio.to_thread(_attempt, case, plan.base, base_run)
        if plan.acts_alike or run.observed is None:
            return Comparison(before=before, after=after), change_between(before, after)

        note = None
        if case.fingerprint in baseline.broken and after.outcome.holds:
            note = (
                f"It broke under an earlier candidate or run, so it must pass {_PASSES_AFTER_A_BREAK} times in a row."
            )
            for _ in range(_PASSES_AFTER_A_BREAK - 1):
                if after.outcome.holds and change_between(before, after) is not CaseChange.REGRESSED:
                    run = await self._run(case, plan.candidate)
                    after = await asyncio.to_thread(_attempt, case, plan.candidate, run)
        change = change_between(before, after)
        has_passed = case.fingerprint in baseline.passed and not self.by_person
        if has_passed and not before.outcome.holds and not after.outcome.holds:
            note, change = "It passed on the base in an earlier evaluation.", CaseChange.REGRESSED
        return Comparison(before=before, after=after, note=note), change

    async def _run(self, case: Case, package: Package) -> _Run:
        definition, expect = case.definition, case.expect
        if case.faults or definition.task is None or self.runner is None or not case.needs_runner:
            return _Run()
        trial = Trial(
            skill_id=self.skill_id,
            package=for_agent(package),
            task=definition.task,
            capability=definition.capability,
            inputs=definition.inputs,
            files=case.files,
            tool_replies=definition.tool_replies,
            timeout_seconds=definition.timeout,
        )
        started, observed, judgements, error = time.monotonic(), None, None, None
        try:
            observed = await self.runner.run(trial)
            if self.judge and expect.expectations:
                judgements = await self.judge.judge(trial, observed, expect.expectations)
        except (RunnerError, Refusal) as crash:
            error = f"{'The judge failed: ' if observed else ''}{crash}"
        except Exception:
            log.exception("The runner or the judge failed on case %s of %s.", case.id, self.skill_id)
            error = "The runner or the judge failed unexpectedly. The server's log has the cause."
        duration = round((time.monotonic() - started) * 1000)
        return _Run(observed=observed, judgements=judgements, error=error, duration_ms=duration)


def _attempt(case: Case, package: Package, run: _Run) -> Attempt:
    if case.faults:
        faults = "\n".join(map(str, case.faults))
        return Attempt(outcome=CaseOutcome.INVALID, error=excerpts.cut(faults, excerpts.OUTPUT_LENGTH))
    observed, error = run.observed, run.error
    checks: list[Check] = []
    try:
        checks += package_checks(case.expect, package)
        if observed:
            checks += [*run_checks(case.expect, observed), *judged_checks(case.expect, run.judgements)]
    except PatternTooSlow as slow:
        error = str(slow)
    outcome = outcome_of(checks, crashed=error is not None, lacks_runner=case.needs_runner and observed is None)
    steps = observed.steps if observed else None
    return Attempt(
        outcome=outcome,
        error=excerpts.shown(error, excerpts.OUTPUT_LENGTH),
        checks=tuple(checks),
        output=excerpts.shown(observed and (observed.output or observed.outputs), excerpts.OUTPUT_LENGTH),
        trajectory=None if steps is None else excerpts.trajectory(steps),
        step_count=None if steps is None else len(steps),
        cost_usd=observed.usage.cost_usd if observed else None,
        duration_ms=run.duration_ms,
    )
