"""Documents that are kept in memory once they have been read."""

import time
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from app.infra.store.driver import Row
from app.infra.store.frozen import frozen
from projections.documents import D

# Of stored text. Parsed, it takes a few times that.
_MOST_BYTES = 8 * 1024 * 1024
_BYTES_OF_A_ROW = 500
# A damaged row of a constant kind does change, when a rebuild on some node mends it.
_KEPT_SECONDS = 60


class ReadCache:
    """Nothing in it is ever replaced, so a key must name one state of the documents."""

    def __init__(self) -> None:
        self.forget()

    def get(self, key: Hashable) -> Sequence[Any] | None:
        if time.monotonic() > self._kept_until:
            self.forget()
        return self._documents.get(key)

    def keep(self, key: Hashable, documents: Iterable[D], rows: Sequence[Row]) -> Sequence[D]:
        """Returns the frozen copies that every reader now gets."""
        texts = (value for row in rows for value in row.values() if type(value) is str)
        size = _BYTES_OF_A_ROW * max(1, len(rows)) + sum(map(len, texts))
        if self._bytes + size > _MOST_BYTES:
            self.forget()
        self._documents[key] = kept = tuple(map(frozen, documents))
        self._bytes += size
        return kept

    def forget(self) -> None:
        self._documents: dict[Hashable, Sequence[Any]] = {}
        self._bytes = 0
        self._kept_until = time.monotonic() + _KEPT_SECONDS
