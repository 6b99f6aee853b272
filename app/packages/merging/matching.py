"""Which lines changed between two texts: Myers' O(ND) algorithm, within a budget of steps.

A text with repeated lines has many shortest diffs, and the choice decides what a merge gives. Ties are broken
as Git breaks them, so that a merge here and a merge there agree.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

# Past this many edits a search settles for the furthest point that it reached.
_MAX_DEPTH = 256
_NEIGHBOURHOOD = 100
_ABSENT, _RARE, _COMMON = range(3)


@dataclass
class Budget:
    """Steps of work that several comparisons share. A million take about half a second."""

    steps: int

    def spend(self, steps: int) -> bool:
        self.steps -= steps
        return not self.spent

    @property
    def spent(self) -> bool:
        return self.steps < 0


class Hunk(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def hunks_between(old: Sequence[Hashable], new: Sequence[Hashable], budget: Budget) -> list[Hunk]:
    """Always a true diff. Once the budget is spent, what is left to match shows as replaced whole."""
    budget.spend(len(old) + len(new))
    head, tail = shared_ends(old, new)
    # One more flag than lines: the last is always False, and also serves as the flag before the first.
    gone, come = ([False] * head + [True] * (len(side) - head - tail) + [False] * (tail + 1) for side in (old, new))
    if not budget.spent:
        old_places = _worth_matching(old, new, head, tail, budget)
        new_places = _worth_matching(new, old, head, tail, budget)
        for x, y in _matches([old[at] for at in old_places], [new[at] for at in new_places], budget):
            gone[old_places[x]] = come[new_places[y]] = False
        _slide(old, gone, come)
        _slide(new, come, gone)
    return list(_hunks(gone, come))


def shared_ends(one: Sequence[object], other: Sequence[object]) -> tuple[int, int]:
    """How many items both start with, and how many of the rest both end with."""
    most = min(len(one), len(other))
    head = next((at for at in range(most) if one[at] != other[at]), most)
    return head, next((at for at in range(most - head) if one[-1 - at] != other[-1 - at]), most - head)


def _worth_matching(
    lines: Sequence[Hashable], others: Sequence[Hashable], head: int, tail: int, budget: Budget
) -> list[int]:
    """Leaves out lines that the other text lacks, and the odd blank line or brace in the midst of those."""
    counts = Counter(others)
    often = min(1024, 2 ** ((len(lines).bit_length() + 1) // 2))
    kinds = [
        _ABSENT if line not in counts else _COMMON if counts[line] >= often else _RARE
        for line in lines[head : len(lines) - tail]
    ]
    filtering = _ABSENT in kinds
    return [
        head + at
        for at, kind in enumerate(kinds)
        if kind == _RARE or (kind == _COMMON and not (filtering and _stranded(kinds, at, budget)))
    ]


def _stranded(kinds: list[int], at: int, budget: Budget) -> bool:
    absent, common = 0, 2
    budget.spend(4)
    for around in (kinds[max(0, at - _NEIGHBOURHOOD) : at][::-1], kinds[at + 1 : at + 1 + _NEIGHBOURHOOD]):
        run = around[: around.index(_RARE)] if _RARE in around else around
        if _ABSENT not in run:
            return False
        absent += run.count(_ABSENT)
        common += run.count(_COMMON)
    return absent > 3 * common


def _matches(old: list[Hashable], new: list[Hashable], budget: Budget) -> Iterator[tuple[int, int]]:
    boxes = [(0, len(old), 0, len(new))]
    while boxes:
        left, right, top, bottom = boxes.pop()
        while left < right and top < bottom and old[left] == new[top]:
            yield left, top
            left, top = left + 1, top + 1
        while left < right and top < bottom and old[right - 1] == new[bottom - 1]:
            right, bottom = right - 1, bottom - 1
            yield right, bottom
        if left < right and top < bottom and (middle := _middle(old, new, (left, right, top, bottom), budget)):
            x, y = middle
            boxes += [(left, x, top, y), (x, right, y, bottom)]


def _middle(
    old: list[Hashable], new: list[Hashable], box: tuple[int, int, int, int], budget: Budget
) -> tuple[int, int] | None:
    """Where shortest paths from the box's two corners meet. Each holds its furthest x by diagonal, x - y."""
    left, right, top, bottom = box
    start, finish = left - top, right - bottom
    odd = (start - finish) % 2

    def diagonals(centre: int, depth: int) -> range:
        high = min(centre + depth, right - top)
        return range(high - (centre + depth - high) % 2, max(centre - depth, left - bottom) - 1, -2)

    ahead, behind = {start: left}, {finish: right}
    for depth in range(1, _MAX_DEPTH + 1):
        steps = 0
        for diagonal in diagonals(start, depth):
            x = first = max(ahead.get(diagonal - 1, -2) + 1, ahead.get(diagonal + 1, -1))
            while x < right and x - diagonal < bottom and old[x] == new[x - diagonal]:
                x += 1
            ahead[diagonal] = x
            steps += 2 + (x - first) // 4
            if odd and diagonal in behind and behind[diagonal] <= x:
                return x, x - diagonal
        for diagonal in diagonals(finish, depth):
            x = first = min(behind.get(diagonal - 1, right + 1), behind.get(diagonal + 1, right + 2) - 1)
            while x > left and x - diagonal > top and old[x - 1] == new[x - diagonal - 1]:
                x -= 1
            behind[diagonal] = x
            steps += 2 + (first - x) // 4
            if not odd and diagonal in ahead and x <= ahead[diagonal]:
                return x, x - diagonal
        if not budget.spend(steps):
            return None
    inside = [(x, x - diagonal) for diagonal, x in ahead.items() if x <= right and x - diagonal <= bottom]
    return max(inside, key=sum)


def _slide(lines: Sequence[Hashable], changed: list[bool], opposite: list[bool]) -> None:
    """Moves each run of changed lines as far down as it can go, or to where the other text changed too."""
    faces_change = [False]  # By how many unchanged lines come before.
    for flag in opposite:
        if flag:
            faces_change[-1] = True
        else:
            faces_change.append(False)
    start = kept = 0
    while start < len(lines):
        if not changed[start]:
            start, kept = start + 1, kept + 1
            continue
        end, size = changed.index(False, start), 0
        facing = None
        while size != end - start:  # Sliding can join two runs, and the longer run may slide further.
            size = end - start
            while start and lines[start - 1] == lines[end - 1]:
                start, end, kept = start - 1, end - 1, kept - 1
                changed[start], changed[end] = True, False
                while changed[start - 1]:
                    start -= 1
            facing = end if faces_change[kept] else None
            while end < len(lines) and lines[start] == lines[end]:
                changed[start], changed[end] = False, True
                start, end, kept = start + 1, changed.index(False, end), kept + 1
                facing = end if faces_change[kept] else facing
        while facing is not None and end > facing:
            start, end, kept = start - 1, end - 1, kept - 1
            changed[start], changed[end] = True, False
        start = end


def _hunks(gone: list[bool], come: list[bool]) -> Iterator[Hunk]:
    x = y = 0
    while x < len(gone):
        if gone[x] or come[y]:
            hunk = Hunk(x, gone.index(False, x), y, come.index(False, y))
            yield hunk
            x, y = hunk.end, hunk.new_end
        x, y = x + 1, y + 1
