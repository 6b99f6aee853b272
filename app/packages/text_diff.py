"""Unified diffs whose time and size are bounded, however many files there are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import Match, SequenceMatcher
from itertools import accumulate

_CONTEXT = 3
_MAX_FILE_CHARACTERS = 200_000
_MAX_TOTAL_CHARACTERS = 2_000_000
_MAX_FILE_STEPS = 4_000_000
_MAX_TOTAL_STEPS = 16_000_000
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass(frozen=True)
class Patch:
    text: str
    added: int
    removed: int
    truncated: bool


class _Matcher(SequenceMatcher[str]):
    """Matching is quadratic or worse. Once the steps are spent, what is left shows as replaced whole."""

    def __init__(self, old: list[str], new: list[str], steps: int) -> None:
        super().__init__(None, old, new)
        self.steps = steps
        places: dict[str, list[int]] = vars(self)["b2j"]
        self._costs = [0, *accumulate(1 + len(places.get(line, ())) for line in old)]

    def find_longest_match(self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None) -> Match:
        cost = self._costs[-1 if ahi is None else ahi] - self._costs[alo]
        if cost > self.steps:
            return Match(alo, blo, 0)
        self.steps -= cost
        return super().find_longest_match(alo, ahi, blo, bhi)


class Patcher:
    """Writes the patches of one diff, which share a budget."""

    def __init__(self) -> None:
        self._steps = _MAX_TOTAL_STEPS
        self._characters = _MAX_TOTAL_CHARACTERS

    def patch(self, old: str, new: str, old_name: str, new_name: str) -> Patch:
        lines = list(self._hunks(_LINE.findall(old), _LINE.findall(new)))
        text = "".join([f"--- {old_name}\n+++ {new_name}\n", *lines])
        room = min(self._characters, _MAX_FILE_CHARACTERS)
        shown = text if len(text) <= room else text[: text.rfind("\n", 0, room) + 1]
        self._characters -= len(shown)
        added, removed = (sum(line[0] == sign for line in lines) for sign in "+-")
        return Patch(shown, added, removed, truncated=len(shown) < len(text))

    def _hunks(self, old: list[str], new: list[str]) -> Iterator[str]:
        # A small edit of a long file then costs no matching.
        head = _shared_start(old, new)
        tail = max(0, _shared_start(old[head:][::-1], new[head:][::-1]) - _CONTEXT)
        head = max(0, head - _CONTEXT)
        old, new = old[head : len(old) - tail], new[head : len(new) - tail]
        allowed = min(self._steps, _MAX_FILE_STEPS)
        matcher = _Matcher(old, new, allowed)
        groups = list(matcher.get_grouped_opcodes(_CONTEXT))
        self._steps -= allowed - matcher.steps
        for group in groups:
            first, last = group[0], group[-1]
            yield f"@@ -{_span(head + first[1], head + last[2])} +{_span(head + first[3], head + last[4])} @@\n"
            for action, old_start, old_end, new_start, new_end in group:
                yield from _marked(" " if action == "equal" else "-", old[old_start:old_end])
                if action != "equal":
                    yield from _marked("+", new[new_start:new_end])


def _shared_start(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(old), len(new)))


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _marked(sign: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield sign + line if line.endswith("\n") else f"{sign}{line}\n\\ No newline at end of file\n"
