"""The passages that a corpus still lacks vectors for, and the work of getting them."""

import asyncio
import hashlib
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np

from app.infra.search.corpus import Corpus, IndexEntry
from app.infra.search.encoder import Encoder, Meaning
from app.infra.search.model import EmbeddingModel
from app.infra.search.source import IndexSource
from app.infra.search.tokens import packed
from app.infra.store.embeddings import Embeddings

# Reading the cache is quick, and embedding is not: a short step lets a new item's first field go ahead soon.
_ITEMS_PER_LOOKUP = 256
_PASSAGES_PER_STEP = 16
_FEW_LOOKUPS = 16
_GIVE_WAY_SECONDS = 0.05
# A search waits for so many items to be embedded. More are bulk work.
FEW_ITEMS = 32


@dataclass(frozen=True, slots=True)
class _Unembedded:
    # As UTF-8: one emoji would make a string four times the size, and a whole library may be waiting.
    passages: Sequence[bytes]
    # The log was indexed up to here when the item joined the queue.
    after: int
    digests: Sequence[str]


class EmbeddingQueue:
    def __init__(
        self,
        source: IndexSource[Any],
        corpus: Corpus[Any],
        model: EmbeddingModel,
        cache: Embeddings,
        peers: Sequence["EmbeddingQueue"],
    ) -> None:
        """It embeds no later field while one of its `peers` has a first field to do."""
        self._peers = peers
        self._source = source
        self._corpus = corpus
        self._model = model
        self._cache = cache
        # Field → item → passages, oldest first. Items wait for the cache, and then for the model if they must.
        self._unread: defaultdict[str, OrderedDict[str, _Unembedded]] = defaultdict(OrderedDict)
        self._uncached: defaultdict[str, OrderedDict[str, _Unembedded]] = defaultdict(OrderedDict)
        self._arrived = asyncio.Event()

    def add(self, entry: IndexEntry[Any], after: int) -> None:
        for field, passages in entry.passages.items():
            encoded = [passage.encode() for passage in passages]
            digests = [hashlib.sha256(passage).hexdigest() for passage in encoded]
            self._unread[field][entry.id] = _Unembedded(encoded, after, digests)
        self._arrived.set()

    def discard(self, id: str) -> None:
        for queue in self._queues():
            queue.pop(id, None)

    def done_up_to(self, *, first_field_only: bool = False) -> int | None:
        """The position that the oldest waiting item came after. None if nothing waits."""
        fields = list(self._unread)[: 1 if first_field_only else None]
        queues = (queue for field in fields for queue in (self._unread[field], self._uncached[field]))
        return min((next(iter(queue.values())).after for queue in queues if queue), default=None)

    def is_nearly_done(self, position: int) -> bool:
        """Whether the first field is unfinished up to the position, but only by a few lookups and steps."""
        if (field := next(iter(self._unread), None)) is None:
            return False
        unread, uncached = self._unread[field], self._uncached[field]
        is_unfinished = any(next(iter(queue.values())).after < position for queue in (unread, uncached) if queue)
        is_short = len(unread) <= _FEW_LOOKUPS * _ITEMS_PER_LOOKUP and len(uncached) <= FEW_ITEMS
        return is_unfinished and is_short

    async def work(self) -> None:
        """Waits for items, and returns once none is left."""
        await self._arrived.wait()
        while any(self._queues()):
            await self._step()
        self._arrived.clear()

    async def _step(self) -> None:
        """Does the most urgent piece of the work."""
        model = await self._model.loaded()
        for place, field in enumerate(self._unread):
            if place and any(peer.done_up_to(first_field_only=True) is not None for peer in self._peers):
                return await asyncio.sleep(_GIVE_WAY_SECONDS)
            if self._unread[field]:
                return await self._read_cache(field, model)
            if self._uncached[field]:
                return await self._embed(field, model)
        return None

    async def _read_cache(self, field: str, model: Encoder) -> None:
        queue = self._unread[field]
        batch = dict(islice(queue.items(), _ITEMS_PER_LOOKUP))
        digests = (digest for item in batch.values() for digest in item.digests)
        vectors = await self._cached(model, digests)
        self._uncached[field].update(self._deliver(field, model, queue, batch, vectors))

    async def _embed(self, field: str, model: Encoder) -> None:
        queue = self._uncached[field]
        batch: dict[str, _Unembedded] = {}
        texts: dict[str, str] = {}
        subjects: dict[str, str] = {}
        for id, item in islice(queue.items(), _PASSAGES_PER_STEP):
            if len(texts) < _PASSAGES_PER_STEP:
                batch[id] = item
                texts.update(zip(item.digests, map(bytes.decode, item.passages), strict=True))
                subjects.update(dict.fromkeys(item.digests, self._source.subject(id)))
        # Another node may have embedded them meanwhile, and a new version shares passages with the old.
        vectors = await self._cached(model, texts)
        if missing := [digest for digest in texts if digest not in vectors]:
            computed = await self._model.embed_backlog(
                [texts[digest] for digest in missing], is_bulk=len(queue) > FEW_ITEMS
            )
            new = dict(zip(missing, map(self._stored, computed), strict=True))
            vectors |= new
            if self._source.is_cached:
                await self._cache.put(self._cache_key(model), new, subjects)
                # An item that left meanwhile may have been erased before its rows were there to destroy.
                if gone := [self._source.subject(id) for id in batch if id not in self._corpus.slots]:
                    await self._cache.forget(gone)
        self._deliver(field, model, queue, batch, vectors)

    async def _cached(self, model: Encoder, digests: Iterable[str]) -> dict[str, bytes]:
        return await self._cache.find(self._cache_key(model), digests) if self._source.is_cached else {}

    def _cache_key(self, model: Encoder) -> str:
        return f"{model.fingerprint}+tokens" if self._source.keeps_tokens else model.fingerprint

    def _stored(self, meaning: Meaning) -> bytes:
        return meaning.vector.astype("<f4").tobytes() + (packed(meaning.tokens) if self._source.keeps_tokens else b"")

    def _deliver(
        self,
        field: str,
        model: Encoder,
        queue: OrderedDict[str, _Unembedded],
        batch: dict[str, _Unembedded],
        vectors: dict[str, bytes],
    ) -> dict[str, _Unembedded]:
        """Takes the batch off its queue, and returns the items that still lack a vector."""
        lacking, ready, size = {}, {}, 4 * model.dimensions
        for id, item in batch.items():
            # The item may have been replaced or removed while its vectors were fetched.
            if queue.get(id) is not item:
                continue
            del queue[id]
            if all(digest in vectors for digest in item.digests):
                slot, rows = self._corpus.slots[id], [vectors[digest] for digest in item.digests]
                ready[slot] = [row[:size] for row in rows]
                if tokens := b"".join(row[size:] for row in rows):
                    self._corpus.tokens[field][slot] = tokens
            else:
                lacking[id] = item
        matrix = np.frombuffer(b"".join(chain.from_iterable(ready.values())), "<f4").reshape(-1, model.dimensions)
        self._corpus.vectors[field].add_many([slot for slot, rows in ready.items() for _ in rows], matrix)
        return lacking

    def _queues(self) -> list[OrderedDict[str, _Unembedded]]:
        return [*self._unread.values(), *self._uncached.values()]
