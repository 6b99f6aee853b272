"""Items with their keyword, vector and label indexes, in memory. Change it and read it on one thread."""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from app.infra.search.arrays import Mask, Slots, with_room
from app.infra.search.keywords import KeywordIndex
from app.infra.search.vectors import VectorIndex

T = TypeVar("T")
# From this many items on, a label is kept as a mask: a byte for every item of the corpus, and nothing to compute.
_COMMON = 256


@dataclass(frozen=True, kw_only=True)
class IndexEntry(Generic[T]):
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
    # What to order by, such as an age.
    numbers: Mapping[str, float] = field(default_factory=dict)


class LabelIndex:
    """Which items have which labels, as masks."""

    def __init__(self) -> None:
        self._rare: dict[str, list[int]] = {}
        self._common: dict[str, Mask] = {}
        self._of: dict[int, tuple[str, ...]] = {}

    def __contains__(self, label: str) -> bool:
        return label in self._rare or label in self._common

    def add(self, slot: int, labels: Collection[str]) -> None:
        self._of[slot] = tuple(set(map(sys.intern, labels)))
        for label in self._of[slot]:
            if (having := self._common.get(label)) is not None:
                if slot >= len(having):
                    self._common[label] = having = with_room(having, slot + 1)
                having[slot] = True
                continue
            slots = self._rare.setdefault(label, [])
            slots.append(slot)
            if len(slots) == _COMMON:
                self._common[label] = self.mask([label], max(slots) + 1)
                del self._rare[label]

    def remove(self, slot: int) -> None:
        """A label goes with its last item, since it may be text that was erased."""
        for label in self._of.pop(slot):
            if label in self._common:
                self._common[label][slot] = False
                if not self._common[label].any():
                    del self._common[label]
            else:
                self._rare[label].remove(slot)
                if not self._rare[label]:
                    del self._rare[label]

    def mask(self, labels: Iterable[str], length: int) -> Mask:
        mask = np.zeros(length, np.bool_)
        for label in labels:
            if label in self._common:
                having = self._common[label][:length]
                mask[: len(having)] |= having
            elif label in self._rare:
                mask[self._rare[label]] = True
        return mask


class Corpus(Generic[T]):
    """A slot is reused once its item is removed, so do not hold one across an `await`."""

    def __init__(self, is_compact: bool = False) -> None:
        self.keywords: defaultdict[str, KeywordIndex] = defaultdict(KeywordIndex)
        self.vectors: defaultdict[str, VectorIndex] = defaultdict(lambda: VectorIndex(is_compact))
        # Field → slot → the signs of its token vectors, if the source keeps them.
        self.tokens: defaultdict[str, dict[int, bytes]] = defaultdict(dict)
        self.slots: dict[str, int] = {}
        self.items: dict[int, T] = {}
        self._ids: list[str] = []
        self._labels = LabelIndex()
        self._numbers: defaultdict[str, NDArray[np.float64]] = defaultdict(lambda: np.zeros(0))
        self._text_hashes: dict[int, int] = {}
        self._present: Mask = np.zeros(0, np.bool_)
        self._free: list[int] = []

    def put(self, entry: IndexEntry[T]) -> bool:
        """Whether its texts are new. If so it has no vectors, and they are added later, by slot."""
        slot, text_hash = self.slots.get(entry.id), _hash_of_texts(entry)
        if slot is not None and self._text_hashes[slot] == text_hash:
            self._labels.remove(slot)
            self._describe(slot, entry)
            return False
        self.remove(entry.id)
        slot = self._free.pop() if self._free else len(self.slots)
        self.slots[entry.id], self._text_hashes[slot] = slot, text_hash
        self._ids[slot : slot + 1] = [entry.id]
        self._present = with_room(self._present, slot + 1)
        self._present[slot] = True
        self._describe(slot, entry)
        for name, terms in entry.terms.items():
            self.keywords[name].add(slot, terms)
        return True

    def remove(self, id: str) -> None:
        if (slot := self.slots.pop(id, None)) is None:
            return
        self._labels.remove(slot)
        for keywords in self.keywords.values():
            keywords.remove(slot)
        for vectors in self.vectors.values():
            vectors.remove(slot)
        for tokens in self.tokens.values():
            tokens.pop(slot, None)
        del self.items[slot], self._text_hashes[slot]
        self._present[slot] = False
        self._free.append(slot)

    def ids(self, slots: Slots) -> list[str]:
        return [self._ids[slot] for slot in slots.tolist()]

    def everything(self) -> Mask:
        """Combine masks with `&`, `|` and `~`. `np.flatnonzero` then gives the slots to rank."""
        return self._present.copy()

    def labelled(self, *labels: str) -> Mask:
        """The items that have any of the labels."""
        return self._labels.mask(labels, len(self._present))

    def has_label(self, label: str) -> bool:
        return label in self._labels

    def numbers(self, name: str) -> NDArray[np.float64]:
        """By slot, and as long as a mask."""
        numbers = self._numbers[name]
        if len(numbers) < len(self._present):
            self._numbers[name] = numbers = np.pad(numbers, (0, len(self._present) - len(numbers)))
        return numbers

    def _describe(self, slot: int, entry: IndexEntry[T]) -> None:
        self.items[slot] = entry.item
        self._labels.add(slot, entry.labels)
        for name, number in entry.numbers.items():
            self.numbers(name)[slot] = number


def _hash_of_texts(entry: IndexEntry[T]) -> int:
    terms = (tuple(terms.items()) for terms in entry.terms.values())
    return hash((*terms, *map(tuple, entry.passages.values())))
