"""How a budget is shared out, and when a gain counts as proven. Pure."""

import math
from collections.abc import Sequence

from app.domain.improvement.grading import Graded
from projections.improvements import PairedCounts

DEFAULT_BUDGET = 1000
LEAST_BUDGET = 10
MOST_BUDGET = 100_000
MOST_TRAIN = 1000
MOST_HELD_OUT = 1000
# The chance of ever proposing a change that is no better, over all tests on the same held-out examples.
_FALSE_PROPOSALS = 0.05
_MOST_VALIDATION = 200
_MINIBATCH = 16
_BYTES_A_TOKEN = 4


def held_out_size(budget: int) -> int:
    """Each is run twice, so they take at most two fifths of the budget."""
    return min(budget // 5, MOST_HELD_OUT)


def validation_size(budget: int, held_out: int) -> int:
    return min((budget - 2 * held_out) // 6, _MOST_VALIDATION)


def minibatch_size(search_budget: int, train: int) -> int:
    return max(1, min(_MINIBATCH, train, search_budget // 12))


def compared(base: Sequence[Graded], candidate: Sequence[Graded] | None) -> PairedCounts:
    """A pass that can no longer be checked is lost, and one that could not be checked before is not won.

    Otherwise a change could gain by sending the agent where no record can follow it.
    """
    pairs = list(zip(base, candidate or base, strict=True))
    return PairedCounts(
        examples=len(base),
        base=passes(base),
        candidate=None if candidate is None else passes(candidate),
        not_checked=sum(None in (before.passed, after.passed) for before, after in pairs),
        won=tuple(before.example.id for before, after in pairs if before.passed is False and after.passed),
        lost=tuple(before.example.id for before, after in pairs if before.passed and not after.passed),
    )


def passes(results: Sequence[Graded]) -> int:
    return sum(one.passed is True for one in results)


def p_value(won: int, lost: int) -> float:
    """McNemar's exact test, one-sided: how often two equally good texts would differ this much."""
    # Slow to import.
    from scipy.special import bdtrc

    return float(bdtrc(won - 1, won + lost, 0.5)) if won else 1.0


def threshold(use: int) -> float:
    """For the first, second, … candidate that is tested on the same examples. They add up to the whole allowance."""
    return _FALSE_PROPOSALS / (use * (use + 1))


def fewest_wins(threshold: float) -> int:
    """With no loss."""
    return math.ceil(-math.log2(threshold))


def tested(comparison: PairedCounts, use: int) -> PairedCounts:
    chance = p_value(len(comparison.won), len(comparison.lost))
    return comparison.model_copy(update={"p_value": chance, "threshold": threshold(use)})


def tokens_between(before: str, after: str) -> int:
    """About: each model counts in its own way."""
    return round((len(after.encode()) - len(before.encode())) / _BYTES_A_TOKEN)
