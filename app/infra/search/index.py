"""A corpus that follows one workspace's log. Every process keeps its own, so nodes need no coordination."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from enum import IntEnum, auto
from typing import Any, Generic, TypeVar

import numpy as np

from app.infra.search.arrays import highest
from app.infra.search.corpus import Corpus
from app.infra.search.embedding_queue import EmbeddingQueue
from app.infra.search.filters import having
from app.infra.search.kept import KeptDocuments
from app.infra.search.model import EmbeddingModel
from app.infra.search.source import PART_OF, SINCE, IndexSource
from app.infra.store.log import EventFilter
from app.infra.store.mongo import DatabaseError
from app.infra.store.store import Workspace
from app.infra.store.view import Selection
from living_skills.errors import Unavailable
from projections.nodes import split_key

log = logging.getLogger(__name__)

T = TypeVar("T")

# Searches catch up by themselves, and following the log only gives the embeddings a head start. So it waits for a
# pause in the writes, which it would slow.
_PAUSE_SECONDS = 1
_LONGEST_LAG_SECONDS = 10
_IDLE_SECONDS = 2
_LONGEST_IDLE_SECONDS = 30
# How long a search waits for embeddings that are almost there.
_WAIT_SECONDS = 2
_WAIT_STEP_SECONDS = 0.002
_UNKNOWN = "unknown"
# Requests get a turn this often while entries are added.
_TURN_SECONDS = 0.001


class IndexStage(IntEnum):
    """How much of its items an index holds. Each stage includes those before it."""

    KEYWORDS = auto()
    # The first field is embedded, so an item can be found by meaning.
    MEANING = auto()
    COMPLETE = auto()


class Index(Generic[T]):
    """It holds what every audience can see. Whoever searches it filters for the caller.

    It follows the log from the moment that it starts, and loads what is older beside that. So a new write never
    waits for a large load, neither to be read nor to be embedded.
    """

    def __init__(self, source: IndexSource[T], workspace: Workspace, model: EmbeddingModel) -> None:
        self.corpus: Corpus[T] = Corpus(is_compact=source.keeps_tokens)
        self.documents = KeptDocuments(workspace)
        self._source = source
        self._workspace = workspace
        self._model = model
        queues: list[EmbeddingQueue] = []
        queues += [EmbeddingQueue(source, self.corpus, model, workspace.embeddings, peers=queues) for _ in range(2)]
        self._recent, self._older = queues
        # The keywords and labels of what is loaded reflect the log up to here at least. None before the start.
        self._position: int | None = None
        self._generation: str | None = _UNKNOWN
        self._is_loaded = False
        self._load_began = self._moved_at = time.monotonic()
        # The selections that were read ahead of the load under way.
        self._read_ahead: set[str] = set()
        # Items that a load under way has not met yet. It ends by dropping them.
        self._unconfirmed: set[str] = set()
        # Held from reading documents until they are in the corpus, so that none replaces a newer one.
        self._lock = asyncio.Lock()
        self._reading: asyncio.Task[None] | None = None
        self._loading: asyncio.Task[None] | None = None
        works = (self._follow, self._stay_loaded, self._recent.work, self._older.work)
        self._workers = [asyncio.create_task(_repeat(work)) for work in works]

    def position_of(self, stage: IndexStage) -> int:
        """Up to here, every item has reached the stage, or gone as far as it can without a model."""
        if not self._is_loaded or self._position is None:
            return 0
        queues = () if stage is IndexStage.KEYWORDS or self._model.problem else (self._recent, self._older)
        waiting = (queue.done_up_to(first_field_only=stage is IndexStage.MEANING) for queue in queues)
        return min(position for position in (self._position, *waiting) if position is not None)

    def notice(self, head: int, notices: Mapping[IndexStage, str]) -> str | None:
        """That of the first stage that it has not reached, for what was written up to `head`."""
        return next((notices[stage] for stage in sorted(notices) if self.position_of(stage) < head), None)

    async def catch_up(self, head: int) -> None:
        """Brings keywords and labels up to that position at least."""
        while self._position is None or self._position < head:
            if self._reading is None or self._reading.done():
                self._reading = asyncio.create_task(self._read_up_to(head))
            # Callers share the reading, and one that gives up must not end it.
            await asyncio.shield(self._reading)

    async def loaded(self) -> None:
        """Waits until every document has been loaded."""
        while not self._is_loaded:
            if self._loading is None or self._loading.done():
                self._loading = asyncio.create_task(self._load())
            await asyncio.shield(self._loading)

    async def ready(self, head: int, wait: float | None = None, at_least: Selection[Any] | None = None) -> Corpus[T]:
        """For a search: caught up to `head`, and with the first field embedded if that takes only a moment.

        With `wait`, it waits only until a load is so many seconds old. It then gets what is loaded so far, and the
        first page of `at_least`.
        """
        await self.catch_up(head)
        if wait is None:
            await self.loaded()
        elif not self._is_loaded:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self._load_began + wait - time.monotonic()):
                    await self.loaded()
            if not self._is_loaded:
                if at_least and (key := repr(at_least)) not in self._read_ahead:
                    await self._read_page(at_least, None)
                    self._read_ahead.add(key)
                return self.corpus
        deadline = time.monotonic() + _WAIT_SECONDS
        while (
            (self._recent.is_nearly_done(head) or self._older.is_nearly_done(head))
            and not self._model.keyword_only_reason
            and time.monotonic() < deadline
        ):
            await asyncio.sleep(_WAIT_STEP_SECONDS)
        return self.corpus

    async def check_generation(self) -> None:
        """Loads everything again if the documents were rebuilt."""
        generation = await self._workspace.embeddings.generation()
        if self._generation not in (_UNKNOWN, generation):
            self._is_loaded, self._load_began = False, time.monotonic()
            self._read_ahead.clear()
            self.documents.clear()
        self._generation = generation

    async def close(self) -> None:
        tasks = [*self._workers, *filter(None, [self._reading, self._loading])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _read_up_to(self, head: int) -> None:
        """Documents may be newer than `head`. That is harmless: their events make them be read once more."""
        if self._position is not None:
            view, source = self._workspace.view(), self._source
            read = self._changed_skills if source.follows_skills else self._changed_subjects
            ids = await read(self._position, head)
            for start in range(0, len(ids), source.page):
                changed = ids[start : start + source.page]
                async with self._lock:
                    documents = await view.get_many(source.selection.kind, changed)
                    await self._replace(changed, list(documents.values()), self._recent, self._position)
        self._position, self._moved_at = head, time.monotonic()

    async def _changed_subjects(self, after: int, head: int) -> list[str]:
        types, ids = self._source.event_types, dict[str, None]()
        only = EventFilter(types=[*types, *self._source.keeps_documents_until])
        async for events in self._workspace.log.pages(only, after=after, up_to=head):
            ids |= {split_key(event.fact.subject())[1]: None for event in events if event.fact.type in types}
            async with self._lock:
                self.documents.drop(event.fact.subject() for event in events)
        return list(ids)

    async def _changed_skills(self, after: int, head: int) -> list[str]:
        pages = self._workspace.log.pages_of_skills(EventFilter(types=self._source.event_types), after, head)
        return list({skill async for skills, _ in pages for skill in skills})

    async def _load(self) -> None:
        await self.catch_up(await self._workspace.position())
        await self.check_generation()
        generation, self._unconfirmed = self._generation, set(self.corpus.slots)
        cursor = await self._read_page(self._source.selection, None)
        while cursor is not None:
            cursor = await self._read_page(self._source.selection, cursor)
        async with self._lock:
            await self._replace(list(self._unconfirmed), [], self._older, 0)
        self._is_loaded = generation == self._generation

    async def _read_page(self, selection: Selection[Any], cursor: str | None) -> str | None:
        """Returns the cursor of the next page, if there is one."""
        async with self._lock:
            page = await self._workspace.view().page(selection, self._source.page, cursor)
            await self._replace([document.id for document in page.items], page.items, self._older, 0)
        return page.end_cursor if page.has_more else None

    async def _replace(self, ids: Sequence[str], documents: Sequence[Any], backlog: EmbeddingQueue, after: int) -> None:
        source = self._source
        entries = await source.entries(self._workspace.view(), documents)
        held = {*ids, *self.corpus.ids(np.flatnonzero(having(self.corpus, PART_OF, *ids)))}
        self._unconfirmed -= held
        if source.keeps_documents_until:
            self.documents.fill(documents)
        for id in held - {entry.id for entry in entries}:
            self._remove(id)
        if erased := [source.subject(document.id) for document in documents if source.is_erased(document)]:
            self._model.forget_texts()
            # The erasure destroyed the rows that it could see. Some node may have been writing one just then.
            await self._workspace.embeddings.forget(erased)
        began = time.monotonic()
        for entry in entries:
            if self.corpus.put(entry) and not self._model.is_off:
                self._discard(entry.id)
                backlog.add(entry, after)
            if time.monotonic() - began > _TURN_SECONDS:
                await asyncio.sleep(0)
                began = time.monotonic()
        if source.most and (surplus := len(self.corpus.slots) - source.most) > 0:
            slots = np.flatnonzero(self.corpus.everything())
            for id in self.corpus.ids(slots[highest(-self.corpus.numbers(SINCE)[slots], surplus)]):
                self._remove(id)

    def _remove(self, id: str) -> None:
        self.corpus.remove(id)
        self._discard(id)

    def _discard(self, id: str) -> None:
        self._recent.discard(id)
        self._older.discard(id)

    async def _follow(self) -> None:
        workspace = self._workspace
        await self.catch_up(seen := await workspace.position())
        await workspace.moved_past(seen, _LONGEST_IDLE_SECONDS)
        deadline = time.monotonic() + _LONGEST_LAG_SECONDS
        while seen < workspace.known_position and time.monotonic() < deadline:
            seen = workspace.known_position
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _stay_loaded(self) -> None:
        await self.loaded()
        # Back off while the log stands still, so that idle workspaces cost next to nothing.
        await asyncio.sleep(min(max(_IDLE_SECONDS, time.monotonic() - self._moved_at), _LONGEST_IDLE_SECONDS))
        await self.check_generation()


async def _repeat(work: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await work()
        except Exception as error:
            expected = isinstance(error, DatabaseError | Unavailable)
            log.warning("The search index is behind, and will try again: %s", error, exc_info=not expected)
            await asyncio.sleep(_IDLE_SECONDS)
