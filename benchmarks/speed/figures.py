"""Measured figures, their targets, and how they are printed."""

import json
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import chain


@dataclass(frozen=True)
class Row:
    """One piece of work, beside a peer or a floor that was measured in the same run.

    Give at most one target. `faster` is how many times less than the baseline our figure must be.
    `within` is the most, and `at_least` the least, that our figure may be as a multiple of the baseline.
    """

    work: str
    ours: float
    against: str = ""
    baseline: float | None = None
    unit: str = "ms"
    faster: float | None = None
    within: float | None = None
    at_least: float | None = None
    note: str = ""

    @property
    def ratio(self) -> float | None:
        if self.baseline is None:
            return None
        return self.baseline / self.ours if self.faster else self.ours / self.baseline

    @property
    def target(self) -> str:
        if self.faster:
            return f"{self.faster:g}x faster"
        if self.within:
            return f"within {self.within:g}x"
        return f"at least {self.at_least:g}x" if self.at_least else ""

    @property
    def met(self) -> bool | None:
        """None when there is no target, or nothing was measured to compare with."""
        if self.ratio is None:
            return None
        if self.within:
            return self.ratio <= self.within
        least = self.faster or self.at_least
        return self.ratio >= least if least else None


def timed_ms(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


# Does a piece of work so many times, and returns the time of each in milliseconds.
Turn = Callable[[int], list[float]]


def turn_of(work: Callable[[], object]) -> Turn:
    return lambda rounds: [timed_ms(work) for _ in range(rounds)]


def in_turns(sides: Sequence[Turn], turns: int, rounds: int = 10) -> list[float]:
    """The median of each side, after a turn that is not counted. A drift in the machine's speed moves all alike."""
    times = [[side(rounds) for side in sides] for _ in range(1 + turns)]
    return [statistics.median(chain(*own)) for own in zip(*times[1:], strict=True)]


def as_markdown(rows: Iterable[Row]) -> str:
    lines = [("Work", "Ours", "Peer or floor", "Ratio", "Target", "Result"), ("---",) * 6, *map(_cells, rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def as_json(rows: Iterable[Row]) -> str:
    return json.dumps([asdict(row) | {"ratio": row.ratio, "met": row.met} for row in rows], indent=2)


def _cells(row: Row) -> tuple[str, ...]:
    baseline = "not measured" if row.baseline is None else f"{_number(row.baseline)} {row.unit}"
    return (
        f"{row.work} ({row.note})" if row.note else row.work,
        f"{_number(row.ours)} {row.unit}",
        f"{row.against}: {baseline}" if row.against else "",
        "" if row.ratio is None else f"{_number(row.ratio)}x{' faster' if row.faster else ''}",
        row.target,
        {True: "met", False: "missed", None: ""}[row.met],
    )


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or not value else f"{value:.1f}" if value >= 10 else f"{value:.2f}"
