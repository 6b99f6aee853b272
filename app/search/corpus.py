"""Items with their keyword, vector and label indexes, in memory. Change it and read it on one thread."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from app.search.arrays import Mask, with_room
from app.search.keywords import KeywordIndex
from app.search.vectors import VectorIndex

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Entry(Generic[T]):
    """What to index of one item. Every entry of a corpus has the same fields."""

    id: str
    # Stays in memory, so keep it small.
    item: T
    # Field → its terms.
    terms: Mapping[str, Mapping[str, int]]
    # Field → its passages. An earlier field is embedded for all items before a later one is for any.
    passages: Mapping[str, Sequence[str]]
    # What to filter by, such as "project:billing".
    labels: Collection[str] = ()


class Corpus(Generic[T]):
    """A slot is reused once its item is removed, so do not hold one across an `await`."""

    def __init__(self) -> None:
        self.keywords: defaultdict[str, KeywordIndex] = defaultdict(KeywordIndex)
        self.vectors: defaultdict[str, VectorIndex] = defaultdict(VectorIndex)
        self.slots: dict[str, int] = {}
        self.items: dict[int, T] = {}
        self._labels = KeywordIndex()
        self._present: Mask = np.zeros(0, np.bool_)
        self._free: list[int] = []

    def put(self, entry: Entry[T]) -> None:
        """Its vectors are added later, by slot."""
        self.remove(entry.id)
        slot = self._free.pop() if self._free else len(self.slots)
        self.slots[entry.id], self.items[slot] = slot, entry.item
        self._present = with_room(self._present, slot + 1)
        self._present[slot] = True
        self._labels.add(slot, dict.fromkeys(entry.labels, 1))
        for field, terms in entry.terms.items():
            self.keywords[field].add(slot, terms)

    def remove(self, id: str) -> None:
        if (slot := self.slots.pop(id, None)) is None:
            return
        for keywords in (self._labels, *self.keywords.values()):
            keywords.remove(slot)
        for vectors in self.vectors.values():
            vectors.remove(slot)
        del self.items[slot]
        self._present[slot] = False
        self._free.append(slot)

    def everything(self) -> Mask:
        """Combine masks with `&`, `|` and `~`. `np.flatnonzero` then gives the slots to rank."""
        return self._present.copy()

    def labelled(self, *labels: str) -> Mask:
        """The items that have any of the labels."""
        mask = np.zeros_like(self._present)
        for label in labels:
            mask[self._labels.slots_with(label)] = True
        return mask
