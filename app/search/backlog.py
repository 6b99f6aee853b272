"""The passages that a corpus still lacks vectors for, and the work of getting them."""

import hashlib
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from app.search.corpus import Corpus, Entry
from app.search.model import Model
from app.store.embeddings import Embeddings

# Reading the cache is quick, and embedding is not: a short step lets a new item's first field go ahead soon.
_ITEMS_PER_LOOKUP = 256
_PASSAGES_PER_STEP = 16


@dataclass(frozen=True)
class _Waiting:
    passages: Sequence[str]
    # The log was indexed up to here when the item joined the queue.
    after: int
    digests: Sequence[str]


class Backlog:
    def __init__(self, corpus: Corpus[Any], model: Model, cache: Embeddings) -> None:
        self._corpus = corpus
        self._model = model
        self._cache = cache
        # Field → item → passages, oldest first. Items wait for the cache, and then for the model if they must.
        self._unread: defaultdict[str, OrderedDict[str, _Waiting]] = defaultdict(OrderedDict)
        self._uncached: defaultdict[str, OrderedDict[str, _Waiting]] = defaultdict(OrderedDict)

    def add(self, entry: Entry[Any], after: int) -> None:
        self.discard(entry.id)
        for field, passages in entry.passages.items():
            digests = [hashlib.sha256(passage.encode()).hexdigest() for passage in passages]
            self._unread[field][entry.id] = _Waiting(passages, after, digests)

    def discard(self, id: str) -> None:
        for queue in self._queues():
            queue.pop(id, None)

    def done_up_to(self) -> int | None:
        """The position that the oldest waiting item came after. None if nothing waits."""
        return min((next(iter(queue.values())).after for queue in self._queues() if queue), default=None)

    def is_nearly_done(self) -> bool:
        """Whether the first field is unfinished, but only by the cache or a step or two."""
        field = next(iter(self._unread), None)
        if field is None or not (self._unread[field] or self._uncached[field]):
            return False
        return len(self._uncached[field]) <= 2 * _PASSAGES_PER_STEP

    async def step(self) -> None:
        """Does the most urgent piece of the work."""
        model = (await self._model.loaded()).fingerprint
        for field in self._unread:
            if self._unread[field]:
                return await self._read_cache(field, model)
            if self._uncached[field]:
                return await self._embed(field, model)
        return None

    async def _read_cache(self, field: str, model: str) -> None:
        queue = self._unread[field]
        batch = dict(islice(queue.items(), _ITEMS_PER_LOOKUP))
        vectors = await self._cache.find(model, (digest for item in batch.values() for digest in item.digests))
        self._uncached[field].update(self._deliver(field, queue, batch, vectors))

    async def _embed(self, field: str, model: str) -> None:
        queue = self._uncached[field]
        batch: dict[str, _Waiting] = {}
        texts: dict[str, str] = {}
        for id, item in islice(queue.items(), _PASSAGES_PER_STEP):
            if len(texts) < _PASSAGES_PER_STEP:
                batch[id] = item
                texts.update(zip(item.digests, item.passages, strict=True))
        # Another node may have embedded them meanwhile, and a new version shares passages with the old.
        vectors = await self._cache.find(model, texts)
        if missing := [digest for digest in texts if digest not in vectors]:
            computed = await self._model.embed_backlog([texts[digest] for digest in missing])
            new = {digest: vector.astype("<f4").tobytes() for digest, vector in zip(missing, computed, strict=True)}
            await self._cache.put(model, new)
            vectors |= new
        self._deliver(field, queue, batch, vectors)

    def _deliver(
        self, field: str, queue: OrderedDict[str, _Waiting], batch: dict[str, _Waiting], vectors: dict[str, bytes]
    ) -> dict[str, _Waiting]:
        """Takes the batch off its queue, and returns the items that still lack a vector."""
        lacking = {}
        for id, item in batch.items():
            # The item may have been replaced or removed while its vectors were fetched.
            if queue.get(id) is not item:
                continue
            del queue[id]
            if all(digest in vectors for digest in item.digests):
                rows = [np.frombuffer(vectors[digest], "<f4") for digest in item.digests]
                self._corpus.vectors[field].add(self._corpus.slots[id], rows)
            else:
                lacking[id] = item
        return lacking

    def _queues(self) -> list[OrderedDict[str, _Waiting]]:
        return [*self._unread.values(), *self._uncached.values()]
