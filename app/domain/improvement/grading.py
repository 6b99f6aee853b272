"""What counts as a pass, and which examples are alike. Pure."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeVar

from app.domain.improvement.answers import choice_among, without_task
from app.infra.search.text import terms_of
from projections.examples import Example

_MOST_LABELS = 200
_LONGEST_LABEL = 80
_LEAST_USES = 2


@dataclass(frozen=True, kw_only=True)
class Graded:
    """One run of one example."""

    example: Example
    # None if it could not be checked, or the runner crashed.
    passed: bool | None
    answer: str = ""
    # The assertions that failed.
    faults: tuple[str, ...] = ()

    @property
    def task(self) -> str:
        return self.example.task


@dataclass(frozen=True)
class Labels:
    """The few answers that a table's rows share, such as queues. A table of free answers has none."""

    names: tuple[str, ...] = ()

    @classmethod
    def of(cls, examples: Iterable[Example]) -> "Labels":
        uses = Counter(one.expected for one in examples if one.expected and "output" in one.expect)
        # The working of a sum names many numbers.
        are_words = all(len(name) <= _LONGEST_LABEL and any(map(str.isalpha, name)) for name in uses)
        are_few = 2 <= len(uses) <= min(_MOST_LABELS, uses.total() // _LEAST_USES)
        return cls(tuple(sorted(uses)) if are_words and are_few else ())

    def named_in(self, text: str) -> list[str]:
        """In the order in which they first occur."""
        return list(dict.fromkeys(map(self._name_of, self._mentions(text))))

    def chosen(self, example: Example, answer: str) -> str | None:
        """An answer that lists every label holds the expected one too. So only one of them is its choice."""
        own_words = without_task(answer, example.task, example.expected or "")
        choice = choice_among(self._mentions(own_words))
        return self._name_of(choice) if choice else None

    def is_rival(self, example: Example, answer: str) -> bool:
        chosen = self.chosen(example, answer)
        return bool(chosen and example.expected in self.names and chosen.casefold() != example.expected.casefold())

    def _mentions(self, text: str) -> list[re.Match[str]]:
        return list(self._pattern.finditer(text)) if self.names else []

    def _name_of(self, mention: re.Match[str]) -> str:
        return self._longest_first[(mention.lastindex or 1) - 1]

    @cached_property
    def _longest_first(self) -> list[str]:
        return sorted(self.names, key=len, reverse=True)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        choices = "|".join(f"({re.escape(name)})" for name in self._longest_first)
        return re.compile(rf"(?<![a-z0-9_])(?:{choices})(?![a-z0-9_])", re.IGNORECASE)


class HasTask(Protocol):
    @property
    def task(self) -> str | None: ...


T = TypeVar("T", bound=HasTask)


def nearest(to: Iterable[HasTask], among: Iterable[T]) -> list[T]:
    """By the share of words that a task has in common with the closest of these."""
    targets = [_terms(one.task or "") for one in to]

    def closeness(one: T) -> float:
        own = _terms(one.task or "")
        return max((len(own & other) / (len(own | other) or 1) for other in targets), default=0)

    return sorted(among, key=closeness, reverse=True)


def varied(examples: Sequence[Example], labels: Labels) -> list[Example]:
    """The labels take turns, so that any stretch of the list has them all."""
    seen: Counter[str | None] = Counter()
    turns = {}
    for one in examples if labels.names else ():
        seen[one.expected] += 1
        turns[one.id] = seen[one.expected]
    return sorted(examples, key=lambda one: turns.get(one.id, 0))


def _terms(text: str) -> frozenset[str]:
    return frozenset(terms_of(text[:2000]))
