"""Runs a case once against one package, and checks the result."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass

from app.domain.access.caller import Caller
from app.domain.access.policy import policy_in
from app.domain.evaluations.assertions import (
    OUTPUT_LENGTH,
    cut,
    judged_checks,
    not_replayed,
    package_checks,
    run_checks,
    shown,
    trajectory,
)
from app.domain.evaluations.plan import for_agent
from app.domain.evaluations.rules import outcome_of
from app.domain.evaluations.text_tests import Contains, PatternTooSlow
from app.domain.runners.command import CommandRunner
from app.domain.runners.interface import (
    CaseInput,
    CaseJudge,
    JudgedStatement,
    Observed,
    Runner,
    RunnerError,
    RunnerUnavailable,
)
from app.domain.runners.judge import model_judge
from app.domain.runners.model import model_runner
from living_skills.errors import Refusal
from living_skills.packages.cases.suite import Case
from living_skills.packages.package import Package
from projections.evaluations import Attempt, CaseOutcome, Check

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class CaseRun:
    observed: Observed | None = None
    judgements: Sequence[JudgedStatement] | None = None
    error: str | None = None
    # The error comes from the runner or the judge being down, not from the case.
    is_outage: bool = False
    duration_ms: int | None = None


@dataclass(frozen=True, kw_only=True)
class Harness:
    """What runs and judges a skill's cases."""

    skill_id: str
    runner: Runner | None
    judge: CaseJudge | None
    # The same input always gives the same result.
    is_deterministic: bool = False

    def runs(self, case: Case) -> bool:
        return bool(self.runner and case.needs_runner and case.definition.task and not case.faults)

    def varies(self, case: Case) -> bool:
        return self.runs(case) and (not self.is_deterministic or bool(self.judge and case.expect.expectations))

    async def run(self, case: Case, package: Package) -> CaseRun:
        if not (self.runner and self.runs(case)):
            return CaseRun()
        case_input = self.case_input(case, package)
        started, observed, judgements, error, is_outage = time.monotonic(), None, None, None, False
        try:
            observed = await self.runner.run(case_input)
            if self.judge and case.expect.expectations and not observed.unanswered:
                judgements = await self.judge.judge(case_input, observed, case.expect.expectations)
        except (RunnerError, Refusal) as crash:
            error = f"{'The judge failed: ' if observed else ''}{crash}"
            is_outage = observed is not None or isinstance(crash, RunnerUnavailable)
        except Exception:
            log.exception("The runner or the judge failed on case %s of %s.", case.id, self.skill_id)
            error, is_outage = "The runner or the judge failed unexpectedly. The server's log has the cause.", True
        duration = round((time.monotonic() - started) * 1000)
        return CaseRun(observed=observed, judgements=judgements, error=error, is_outage=is_outage, duration_ms=duration)

    def case_input(self, case: Case, package: Package) -> CaseInput:
        definition = case.definition
        return CaseInput(
            skill_id=self.skill_id,
            package=for_agent(package),
            task=definition.task or "",
            capability=definition.capability,
            inputs=definition.inputs,
            files=case.files,
            tool_replies=definition.tool_replies,
            recorded_calls=case.recorded_calls,
            only_text=case.expect.is_about_text,
            timeout_seconds=definition.timeout,
        )


async def harness_for(caller: Caller, skill_id: str) -> Harness:
    runner, is_deterministic = await runner_for(caller), caller.settings.runner_deterministic
    return Harness(skill_id=skill_id, runner=runner, judge=model_judge(caller), is_deterministic=is_deterministic)


def attempt_of(case: Case, package: Package, run: CaseRun, contains: Contains | None = None) -> Attempt:
    """It may be slow, so call it in a thread. `contains` decides that assertion for the output."""
    if case.faults:
        faults = "\n".join(map(str, case.faults))
        return Attempt(outcome=CaseOutcome.INVALID, error=cut(faults, OUTPUT_LENGTH))
    observed, error = run.observed, run.error
    checks: list[Check] = []
    try:
        checks += package_checks(case.expect, package)
        if observed and observed.unanswered:
            checks = [not_replayed(observed.unanswered)]
        elif observed:
            checks += [*run_checks(case.expect, observed, contains), *judged_checks(case.expect, run.judgements)]
    except PatternTooSlow as slow:
        error = str(slow)
    outcome = outcome_of(checks, crashed=error is not None, lacks_runner=case.needs_runner and observed is None)
    steps = observed.steps if observed else None
    return Attempt(
        outcome=outcome,
        error=shown(error, OUTPUT_LENGTH),
        checks=tuple(checks),
        output=shown(observed and (observed.output or observed.outputs), OUTPUT_LENGTH),
        trajectory=None if steps is None else trajectory(steps),
        step_count=None if steps is None else len(steps),
        cost_usd=observed.usage.cost_usd if observed else None,
        duration_ms=run.duration_ms,
    )


async def runner_for(caller: Caller) -> Runner | None:
    """A runner that lacks a sandbox or a permission is still returned. It reports that when it is run."""
    settings = caller.settings
    if settings.runner == "model":
        return model_runner(caller)
    if settings.runner or settings.runner_command:
        return CommandRunner(settings, await policy_in(caller.view))
    return None
