"""Measures the degradation detector, and the guard against chance patterns, on seeded simulated runs.

python -m benchmarks.degradation [--trials 1000] [--seed 1]

The rules are asked after every run, which is the most often that the service can ask them.
"""

import argparse
import random
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from app.domain.signals.degradation import Count, VerdictHistory, find_fall
from app.domain.signals.patterns import Association, patterns_in
from living_skills.enums import ExecutionResult
from projections.executions import ExecutionCompleted, Feature, Measures, Shape, Usage
from projections.metrics import RECENT
from projections.signals import FeatureTable, count_features

GOOD, BAD, WITHIN, STEADY_RUNS = 0.9, 0.6, 50, 1000


def lived(chance: random.Random, version: str, rates: list[float]) -> Iterator[VerdictHistory]:
    """The version's history after each run. `rates` holds each run's chance of success."""
    total = Count()
    recent: list[int] = []
    for index, rate in enumerate(rates):
        failed = chance.random() >= rate
        total, recent = total.plus(Count(failed, 1)), [*recent[1 - RECENT :], index * 2 + failed]
        yield VerdictHistory(version, total, recent)


def is_caught(chance: random.Random, good_runs: int, *, with_version: bool) -> bool:
    """An alarm before the fall is no catch."""
    if with_version:
        *_, earlier = lived(chance, "1", [GOOD] * good_runs)
        return any(find_fall(history, earlier) for history in lived(chance, "2", [BAD] * WITHIN))
    histories = lived(chance, "1", [GOOD] * good_runs + [BAD] * WITHIN)
    return any(find_fall(history, None) for history in histories if history.total.judged > good_runs)


def is_falsely_flagged(chance: random.Random, rate: float, new_version_at: int = STEADY_RUNS) -> bool:
    first = list(lived(chance, "1", [rate] * new_version_at))
    second = lived(chance, "2", [rate] * (STEADY_RUNS - new_version_at))
    return any(find_fall(one, None) for one in first) or any(find_fall(one, first[-1]) for one in second)


def has_chance_pattern(chance: random.Random, rate: float, runs: int = 300, tools: int = 30) -> bool:
    """Runs call tools and meet errors, of which some are common and some rare. None of it bears on the verdict."""
    traits = {Feature(shape, f"t{n}").key: 0.8 / (n + 1) for n in range(tools) for shape in (Shape.CALLS, Shape.ERROR)}
    none = dict.fromkeys(("steps", "tool_errors", "retries", "postconditions_checked", "hints_offered"), 0)
    none |= dict.fromkeys(("evidence_required", "evidence_attached", "knowledge_used", "interrupted"), 0)
    table = None
    for position in range(1, runs + 1):
        verdict = ExecutionResult.SUCCEEDED if chance.random() < rate else ExecutionResult.FAILED
        had = [key for key, share in traits.items() if chance.random() < share]
        ended_at = datetime(2026, 1, 1, tzinfo=UTC)
        run = Measures(**none, ended_at=ended_at, verdict=verdict, usage=Usage(), failed_postconditions=(), traits=had)
        fact = ExecutionCompleted(
            execution="run", skill="skill", project=None, owner=None, version="1", result=verdict, measures=run
        )
        table = next(count_features(fact, position)).apply(table, position)
        assert isinstance(table, FeatureTable)
        # Only a failure can make a pattern strong at once. A success counts from the next failure on.
        if run.verdict is ExecutionResult.FAILED and any(
            one.association is Association.STRONG for one in patterns_in([table])
        ):
            return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)

    def report(
        what: str, trial: Callable[..., bool], *arguments: Any, trials: int = options.trials, **more: Any
    ) -> None:
        share = sum(trial(chance, *arguments, **more) for _ in range(trials)) / trials
        print(f"{share:6.1%}  {what}", flush=True)

    for runs in (50, 100, 200, 500):
        report(f"caught within {WITHIN} runs, after {runs} good ones", is_caught, runs, with_version=False)
        report("  when the fall comes with a new version", is_caught, runs, with_version=True)
    for rate in (GOOD, BAD):
        report(f"falsely flagged in {STEADY_RUNS} runs at {rate}", is_falsely_flagged, rate)
    report(f"falsely flagged at {GOOD}, with a new version at run 200", is_falsely_flagged, GOOD, 200)
    for rate in (GOOD, BAD):
        report(
            f"a strong pattern by chance in 300 runs at {rate}", has_chance_pattern, rate, trials=options.trials // 5
        )


if __name__ == "__main__":
    main()
