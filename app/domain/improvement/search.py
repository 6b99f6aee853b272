"""The search: gepa grows a set of edits on the training examples, and keeps the set that validates best.

gepa is synchronous, and runs and models are not. So it never waits: where it needs an answer that it has not had, it
is unwound, the answer is awaited, and it starts again with all answers so far. It is seeded, so it takes the same path.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from typing import Any, Protocol, TypeVar, cast

from app.domain.improvement import rules
from app.domain.improvement.edits import TextEdit
from app.domain.improvement.grading import Graded
from projections.examples import Example

T = TypeVar("T")
Edits = tuple[TextEdit, ...]

_MOST_ROUNDS = 30
# Rounds in a row that may bring no better candidate.
_PATIENCE = 6


class Measuring(Protocol):
    @property
    def runs_left(self) -> int: ...

    async def measure(self, edits: Edits, examples: Sequence[Example]) -> list[Graded]: ...


@dataclass(frozen=True, kw_only=True)
class EditSearch:
    train: Sequence[Example]
    validation: Sequence[Example]
    measuring: Measuring
    # From a candidate and its runs on some training examples, the next candidate.
    revise: Callable[[Edits, Sequence[Graded]], Awaitable[Edits]]

    async def best(self) -> Edits:
        answers: list[Any] = []
        budget = self.measuring.runs_left
        while True:
            try:
                return await asyncio.to_thread(_Adapter(self, budget, iter(answers)).optimize)
            except _Paused as waiting:
                step = waiting.step
            answers.append(await step())


class _Paused(BaseException):
    """No `Exception`, which gepa would take for a failed round."""

    def __init__(self, step: Callable[[], Awaitable[Any]]) -> None:
        self.step = step


@dataclass
class _Adapter:
    """gepa's adapter, sampler, stopper and logger. To gepa, a candidate is its number in `candidates`."""

    search: EditSearch
    budget: int
    answers: Iterator[Any]
    candidates: list[Edits] = field(default_factory=lambda: [()])

    def optimize(self) -> Edits:
        # Slow to import.
        from gepa.api import optimize
        from gepa.utils.stop_condition import NoImprovementStopper

        own: Any = self
        result: Any = optimize(
            {"edits": "0"},
            trainset=list(self.search.train),
            valset=list(self.search.validation),
            adapter=own,
            batch_sampler=own,
            logger=own,
            stop_callbacks=[own.is_done, NoImprovementStopper(_PATIENCE)],
            # A budget affords few rounds, and the Pareto front would spend many of them on the base.
            candidate_selection_strategy="current_best",
        )
        return self._edits(result.best_candidate)

    def evaluate(self, batch: list[Example], candidate: dict[str, str], capture_traces: bool = False) -> Any:
        from gepa.core.adapter import EvaluationBatch

        results = self._wait(partial(self.search.measuring.measure, self._edits(candidate), batch))
        # What cannot be checked is no failure to learn from, and no gain.
        return EvaluationBatch([None] * len(batch), [float(one.passed is True) for one in results], results)

    def make_reflective_dataset(self, candidate: dict[str, str], batch: Any, components: list[str]) -> Any:
        return {"edits": [{"run": one} for one in batch.trajectories]}

    def propose_new_texts(self, candidate: dict[str, str], dataset: Mapping[str, Any], _: list[str]) -> dict[str, str]:
        parent = self._edits(candidate)
        child = self._wait(partial(self.search.revise, parent, [row["run"] for row in dataset["edits"]]))
        if set(child) == set(parent):
            return {}
        self.candidates.append(child)
        return {"edits": str(len(self.candidates) - 1)}

    def next_minibatch_ids(self, _: object, state: Any) -> list[int]:
        start = state.i * self._minibatch
        return list(islice(cycle(range(len(self.search.train))), start, start + self._minibatch))

    def is_done(self, state: Any) -> bool:
        """A round starts only if it can end, and leave enough to weigh each edit."""
        scores, validation = state.program_full_scores_val_set, len(self.search.validation)
        edits = self._edits(state.program_candidates[scores.index(max(scores))])
        for_pruning = max(2 * validation, min((len(edits) + 1) * validation, self.budget // 2))
        needed = 2 * self._minibatch + validation + for_pruning
        return max(scores) == 1 or state.i + 1 >= _MOST_ROUNDS or self._wait(self._runs_left) < needed

    def log(self, message: str) -> None:
        """Its messages would be repeated at every start."""

    @property
    def _minibatch(self) -> int:
        return rules.minibatch_size(self.budget, len(self.search.train))

    async def _runs_left(self) -> int:
        return self.search.measuring.runs_left

    def _edits(self, candidate: dict[str, str]) -> Edits:
        return self.candidates[int(candidate["edits"])]

    def _wait(self, step: Callable[[], Awaitable[T]]) -> T:
        for answer in self.answers:
            return cast(T, answer)
        raise _Paused(step)
