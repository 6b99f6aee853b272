"""Running examples. Each result is logged as it comes, and is not paid for again."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from app.domain.access.caller import Caller
from app.domain.evaluations.attempts import Harness, attempt_of
from app.domain.evaluations.plan import for_agent
from app.domain.examples.queries import as_case
from app.domain.improvement.answers import says, without_task
from app.domain.improvement.edits import SkillFile
from app.domain.improvement.grading import Graded, Labels
from app.domain.improvement.search import Edits
from app.infra.inputs.base import Request
from app.infra.settings.server import Settings
from app.infra.store.overlay import Overlay
from app.infra.store.writer import Decision
from living_skills.errors import Refusal
from living_skills.ids import digest_of_json
from living_skills.packages.edits import unversioned_digest
from living_skills.packages.package import Package
from projections.evaluations import Attempt, CaseOutcome, CheckOutcome
from projections.events import Event
from projections.examples import Example
from projections.improvements import ExampleAnswer, ExampleRan, ExampleResult, Improvement
from projections.spending import Purpose

# What answers to a model's name changes over time, and a stale result of the base would make any edit look good.
_RESULTS_HOLD = timedelta(days=7)
_FAULTS_KEPT = 5


class CannotGoOn(Refusal):
    """The runner is down, or the spending limit is reached."""

    code = "UNAVAILABLE"


@dataclass(kw_only=True)
class Measurer:
    caller: Caller
    improvement: Improvement
    harness: Harness
    file: SkillFile
    labels: Labels
    is_fresh: bool
    # The runs that the search may use.
    allowance: int
    # The runs that are still within the budget. After a restart this counts all that were paid for before it.
    unspent: int
    _results: dict[str, ExampleRan] = field(default_factory=dict)

    @property
    def runs_left(self) -> int:
        """Only the results that were needed so far count, so a restart finds the same figure at the same step."""
        return self.allowance - sum(fact.improvement == self.improvement.id for fact in self._results.values())

    async def measure(self, edits: Edits, examples: Sequence[Example]) -> list[Graded]:
        """Crashes with an edited skill may be the edits' doing, so they only count against it."""
        package = await asyncio.to_thread(self.file.edited, edits)
        return await self.results(package, examples, must_work=not edits)

    async def results(self, package: Package, examples: Sequence[Example], *, must_work: bool) -> list[Graded]:
        context = await asyncio.to_thread(self._context, package)
        keys = [digest_of_json([context, example.id, example.fingerprint]) for example in examples]
        await self._recall(keys)
        missing = {key: example for key, example in zip(keys, examples, strict=True) if key not in self._results}
        if len(missing) > self.unspent:
            raise CannotGoOn(
                "Its examples or its runner changed while it ran, and its budget is spent. Start it again."
            )
        self.unspent -= len(missing)
        crashes: list[str] = []
        waiting = iter(missing.items())

        async def work() -> None:
            for key, example in waiting:
                attempt = await self._run(key, example, package)
                crashes.extend([attempt.error] if attempt.error else [])
                if must_work and 2 * len(crashes) > max(len(examples), 1):
                    raise CannotGoOn(f"Most examples could not be run. {crashes[-1]}")

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(self.caller.settings.examples_at_once):
                    workers.create_task(work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return [self._graded(example, self._results[key]) for key, example in zip(keys, examples, strict=True)]

    def _context(self, package: Package) -> str:
        text = unversioned_digest(for_agent(package), self.caller.limits)
        return digest_of_json([text, *_runner_identity(self.caller.settings)])

    async def _recall(self, keys: Sequence[str]) -> None:
        view = self.caller.view
        known = await view.get_many(ExampleResult, (key for key in keys if key not in self._results))
        for event in (await view.log.at([one.revised for one in known.values()])).values():
            if isinstance(event.fact, ExampleRan) and self._holds(event, event.fact):
                self._results[event.fact.key] = event.fact

    def _holds(self, event: Event, fact: ExampleRan) -> bool:
        if fact.improvement == self.improvement.id:
            return True
        is_recent = self.improvement.started_at - event.recorded_at < _RESULTS_HOLD
        return is_recent and not self.is_fresh and fact.outcome is not CaseOutcome.ERROR

    async def _run(self, key: str, example: Example, package: Package) -> Attempt:
        case = await as_case(self.caller.view, example)
        run = await self.harness.run(case, package)
        if run.is_outage and run.error:
            raise CannotGoOn(run.error)

        def contains(answer: str, expected: str) -> bool:
            return says(without_task(answer, example.task, expected), expected)

        attempt = await asyncio.to_thread(attempt_of, case, package, run, contains)
        failed = [one for one in attempt.checks if one.outcome is CheckOutcome.FAILED][:_FAULTS_KEPT]
        faults = tuple(f"{one.assertion}. {one.detail}" if one.detail else one.assertion for one in failed)
        fact = ExampleRan(
            improvement=self.improvement.id,
            skill=example.skill_id,
            project=example.project,
            example=example.id,
            key=key,
            outcome=attempt.outcome,
            content=ExampleAnswer(answer=attempt.output or "", faults=faults),
        )

        async def decide(state: Overlay) -> Decision:
            now = await state.get(Example, example.id)
            return Decision([fact if now and not now.erased else fact.model_copy(update={"content": None})])

        await self.caller.commit(Request(), decide)
        self._results[key] = fact
        return attempt

    def _graded(self, example: Example, fact: ExampleRan) -> Graded:
        said = fact.content or ExampleAnswer()
        if fact.outcome is CaseOutcome.PASSED and self.labels.is_rival(example, said.answer):
            return Graded(example=example, passed=False, answer=said.answer, faults=("names another answer first",))
        passed = {CaseOutcome.PASSED: True, CaseOutcome.FAILED: False}.get(fact.outcome)
        return Graded(example=example, passed=passed, answer=said.answer, faults=said.faults)


def _runner_identity(settings: Settings) -> list[object]:
    """All that can be seen here of what gives and judges an answer, down to when a command's files were changed."""
    purposes = [Purpose.JUDGE, *([Purpose.RUNNER] if settings.runner == "model" else [])]
    models = [(one.provider, one.target, one.url) for one in map(settings.model_for, purposes) if one]
    changed = []
    for word in settings.runner_command:
        with suppress(OSError, ValueError):
            changed.append(Path(word).stat().st_mtime_ns if Path(word).is_file() else None)
    sampling = (settings.runner_model_temperature, settings.model_max_output_tokens)
    return [settings.runner, settings.runner_command, changed, models, sampling]
