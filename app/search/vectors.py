"""Exact cosine similarity over items that have any number of passages."""

import numpy as np

from app.search.arrays import Floats, Slots, with_room

# Copying the wanted rows out costs more than scoring them, so it pays only when they are few.
_FEW = 0.2


class VectorIndex:
    def __init__(self) -> None:
        self._vectors: Floats = np.zeros((0, 0), np.float32)
        # For each row, its item's slot plus one. Zero is a free row.
        self._owners: Slots = np.zeros(0, np.intp)
        self._used = 0
        self._free: list[int] = []
        self._rows: dict[int, tuple[int, ...]] = {}

    def add(self, slot: int, vectors: list[Floats]) -> None:
        self._rows[slot] = tuple(self._store(slot, vector) for vector in vectors)

    def remove(self, slot: int) -> None:
        for row in self._rows.pop(slot, ()):
            self._owners[row] = self._vectors[row] = 0
            self._free.append(row)

    def similarities(self, query: Floats, among: Slots) -> Floats:
        """Of each item's closest passage, from -1 to 1. NaN for an item that has no vector."""
        owners = self._owners[: self._used]
        best = np.full(max(owners.max(initial=0), among.max(initial=0) + 1) + 1, -np.inf, np.float32)
        wanted = np.zeros(len(best), np.bool_)
        wanted[among + 1] = True
        rows = np.flatnonzero(wanted[owners])
        if len(rows) > _FEW * self._used:
            np.maximum.at(best, owners, self._vectors[: self._used] @ query)
        elif len(rows):
            np.maximum.at(best, owners[rows], self._vectors[rows] @ query)
        best[np.isinf(best)] = np.nan
        return best[among + 1]

    def _store(self, slot: int, vector: Floats) -> int:
        if not self._used:
            self._vectors = np.zeros((0, len(vector)), np.float32)
        if not self._free:
            self._free.append(self._used)
            self._used += 1
            self._vectors = with_room(self._vectors, self._used)
            self._owners = with_room(self._owners, self._used)
        row = self._free.pop()
        self._vectors[row], self._owners[row] = vector, slot + 1
        return row
