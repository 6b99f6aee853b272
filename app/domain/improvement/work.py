"""One improvement from its start to its end. After a restart it is done again, from the results that are logged."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import TypeVar

from app.domain.access.caller import Caller
from app.domain.evaluations import queries as evaluations
from app.domain.evaluations.attempts import harness_for
from app.domain.evaluations.commands import evaluate_found
from app.domain.evaluations.gate import standing
from app.domain.improvement import rules
from app.domain.improvement.conclusion import SearchOutcome, conclude
from app.domain.improvement.contrast import record_of
from app.domain.improvement.edits import SkillFile, TextEdit
from app.domain.improvement.grading import Labels, varied
from app.domain.improvement.measuring import Measurer
from app.domain.improvement.pruning import Pruning
from app.domain.improvement.queries import improvements, starts_of
from app.domain.improvement.questions import Questions
from app.domain.improvement.search import EditSearch
from app.domain.improvement.writing import EditWriter, contrasted
from app.domain.llm.fallback import with_any_model
from app.domain.skills.contents import load_package
from app.infra.inputs.base import Request
from app.infra.store.overlay import Overlay
from app.infra.store.writer import Decision
from living_skills.enums import ExecutionResult
from projections.examples import Example
from projections.executions import Execution
from projections.improvements import (
    Improvement,
    ImprovementAdvanced,
    ImprovementKind,
    ImprovementPhase,
    ImprovementRuns,
    ImprovementStarted,
    ImprovementState,
    Worth,
    about,
)
from projections.knowledge import Knowledge
from projections.spending import Purpose

Erasable = TypeVar("Erasable", Example, Execution, Knowledge)

_FAILURES_AT_ONCE = 3


async def carry_out(caller: Caller, improvement: Improvement) -> None:
    (started,) = await starts_of(caller.view, [improvement])
    file = SkillFile(await load_package(caller.workspace.blobs, improvement.base_digest))
    work = _Work(await with_any_model(caller), improvement, started, file)
    kinds = {
        ImprovementKind.SEARCH: work.search,
        ImprovementKind.UNTESTED: work.write_untested,
        ImprovementKind.MEASUREMENT: work.measure,
    }
    await conclude(caller, improvement, await kinds[improvement.kind]())


@dataclass(frozen=True)
class _Work:
    caller: Caller
    improvement: Improvement
    started: ImprovementStarted
    file: SkillFile

    async def search(self) -> SearchOutcome:
        train = await self._load(Example, self.started.train)
        validation = await self._load(Example, self.started.validation)
        measurer = await self._measurer(Labels.of([*train, *validation]))
        kept = await self._best_edits(measurer, train, validation)
        edits = tuple(kept)
        before, after = await measurer.measure((), validation), await measurer.measure(edits, validation)
        outcome = SearchOutcome(state=ImprovementState.NO_IMPROVEMENT, validation=rules.compared(before, after))

        # Only now are the held-out examples loaded.
        held_out, package = await self._load(Example, self.started.held_out), self.file.edited(edits)
        await self._advance(ImprovementPhase.TESTING, package.manifest.digest if edits else None)
        base = await measurer.results(self.file.package, held_out, must_work=True)
        if not edits:
            return replace(outcome, held_out=rules.compared(base, None))
        comparison = rules.compared(base, await measurer.results(package, held_out, must_work=True))
        comparison = await asyncio.to_thread(rules.tested, comparison, await self._use_number(package.manifest.digest))
        answers = [] if measurer.labels.names else [one.expected for one in train if one.expected]
        outcome = replace(outcome, held_out=comparison)
        outcome = await asyncio.to_thread(outcome.having, self.file, kept, [*(one.task for one in train), *answers])
        return await self._if_no_case_breaks(outcome) if comparison.is_significant else outcome

    async def write_untested(self) -> SearchOutcome:
        runs = await self._load(Execution, self.started.executions)
        records = {run.id: await record_of(self.caller.view, run) for run in runs}
        failed = [run.id for run in runs if run.verdict is ExecutionResult.FAILED]
        succeeded = [id for id in records if id not in failed]
        questions, knowledge = await self._questions(), await self._load(Knowledge, self.started.knowledge)
        for start in range(0, len(failed), _FAILURES_AT_ONCE):
            shown = failed[start : start + _FAILURES_AT_ONCE]
            failures, successes = ([records[id] for id in ids] for ids in (shown, succeeded))
            edit = await contrasted(questions.ask, self.file, (), failures, successes, knowledge)
            if edit and self.file.allows(edit):
                kept = {replace(edit, execution_ids=(*shown, *succeeded)): None}
                return SearchOutcome(state=ImprovementState.PROPOSED).having(self.file, kept, list(records.values()))
        reason = "The learning model wrote no edit that could be used. Try again, or use an abler model."
        return SearchOutcome(state=ImprovementState.NO_IMPROVEMENT, reason=reason)

    async def measure(self) -> SearchOutcome:
        held_out = await self._load(Example, self.started.held_out)
        measurer = await self._measurer(Labels.of(held_out))
        await self._advance(ImprovementPhase.TESTING)
        having = await measurer.results(self.file.package, held_out, must_work=True)
        lacking = await measurer.results(self.file.emptied(), held_out, must_work=False)
        comparison = await asyncio.to_thread(rules.tested, rules.compared(lacking, having), 1)
        return SearchOutcome(state=ImprovementState.MEASURED, held_out=comparison)

    async def _best_edits(
        self, measurer: Measurer, train: Sequence[Example], validation: Sequence[Example]
    ) -> Mapping[TextEdit, Worth]:
        has_writer = self.improvement.writer and self.caller.settings.model_for(Purpose.LEARNING)
        writer = EditWriter(
            file=self.file,
            train=train,
            labels=measurer.labels,
            knowledge=await self._load(Knowledge, self.started.knowledge),
            ask=(await self._questions()).ask if has_writer else None,
            most_edits=len(validation),
        )
        edits = await EditSearch(
            train=varied(train, writer.labels), validation=validation, measuring=measurer, revise=writer.revise
        ).best()
        await self._advance(ImprovementPhase.PRUNING)
        return await Pruning(edits=edits, train=train, validation=validation, measuring=measurer).kept()

    async def _if_no_case_breaks(self, outcome: SearchOutcome) -> SearchOutcome:
        caller, improvement = self.caller, self.improvement
        candidate = await asyncio.to_thread(outcome.prepared, improvement, caller.limits)
        if not candidate.as_fields()["has_cases"]:
            return replace(outcome, state=ImprovementState.PROPOSED)
        await self._advance(ImprovementPhase.CHECKING_CASES)
        id = await evaluate_found(caller, improvement, candidate.package)
        async with aclosing(evaluations.follow(caller, id)) as states:
            async for _ in states:
                pass
        digests = (improvement.base_digest, candidate.package.manifest.digest)
        broken = (await standing(caller.view, improvement.skill_id, *digests, has_cases=True)).regressions
        state = ImprovementState.NO_IMPROVEMENT if broken else ImprovementState.PROPOSED
        reason = f"But it breaks an eval case (`living-skills skill evals --show {id}`)." if broken else None
        return replace(outcome, state=state, evaluation=id, reason=reason)

    async def _use_number(self, digest: str) -> int:
        """This package's place among those that were tested on any of these held-out examples."""
        everyone = self.caller.workspace.view()
        found = await everyone.find(improvements(self.improvement.skill_id))
        tested = sorted((one for one in found if one.tested_digest), key=lambda one: one.since)
        own, starts = set(self.started.held_out), await starts_of(everyone, tested)
        sharing = [one.tested_digest for one, start in zip(tested, starts, strict=True) if own & set(start.held_out)]
        return list(dict.fromkeys([*sharing, digest])).index(digest) + 1

    async def _measurer(self, labels: Labels) -> Measurer:
        improvement = self.improvement
        paid = await self.caller.view.get(ImprovementRuns, improvement.id)
        return Measurer(
            caller=self.caller,
            improvement=improvement,
            harness=await harness_for(self.caller, improvement.skill_id),
            file=self.file,
            labels=labels,
            is_fresh=self.started.fresh,
            allowance=improvement.budget - 2 * len(self.started.held_out),
            unspent=improvement.budget - (paid.runs if paid else 0),
        )

    async def _questions(self) -> Questions:
        """One that follows an unfinished one takes over its edits, and so its results."""
        latest = await self.caller.view.first(improvements(self.improvement.skill_id), 5)
        before = [one for one in latest if one.since < self.improvement.since and one.kind is self.improvement.kind][:1]
        unfinished = [one for one in before if one.state in (ImprovementState.FAILED, ImprovementState.CANCELLED)]
        return await Questions.resumed(self.caller, self.improvement, [] if self.started.fresh else unfinished)

    async def _load(self, kind: type[Erasable], ids: Sequence[str]) -> list[Erasable]:
        found = await self.caller.view.get_many(kind, ids)
        return [found[id] for id in ids if id in found and not found[id].erased]

    async def _advance(self, phase: ImprovementPhase, tested_digest: str | None = None) -> None:
        async def decide(state: Overlay) -> Decision:
            now, phases = await self.caller.need(state, Improvement, self.improvement.id), list(ImprovementPhase)
            is_news = phases.index(phase) > phases.index(now.phase) or tested_digest not in (None, now.tested_digest)
            advanced = ImprovementAdvanced(**about(now), phase=phase, tested_digest=tested_digest)
            return Decision([advanced] if is_news and now.state is ImprovementState.RUNNING else [])

        await self.caller.commit(Request(), decide)
