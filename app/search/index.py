"""A corpus that follows one workspace's log. Every process keeps its own, so nodes need no coordination."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from app.errors import Unavailable
from app.search.backlog import Backlog
from app.search.corpus import Corpus, Entry
from app.search.model import Model
from app.store.log import EventFilter
from app.store.mongo import DatabaseError
from app.store.store import Workspace
from app.store.view import Selection, View
from projections.nodes import split_key

log = logging.getLogger(__name__)

T = TypeVar("T")

_PAGE = 100
# Searches catch up by themselves. This only gives the embeddings a head start.
_IDLE_SECONDS = 2
# How long a search waits for embeddings that are almost there.
_PATIENCE_SECONDS = 2
_PATIENCE_STEP_SECONDS = 0.005


@dataclass(frozen=True, eq=False, kw_only=True)
class Source(Generic[T]):
    """What an index holds, and what changes it."""

    # The documents to start from.
    selection: Selection[Any]
    # After one of these events, the document that is its subject is read again.
    event_types: Sequence[str]
    # Entries for those of the documents that should be found. The others leave the index.
    entries: Callable[[View, Sequence[Any]], Awaitable[Sequence[Entry[T]]]]


class Index(Generic[T]):
    """It holds what every audience can see. Whoever searches it filters for the caller."""

    def __init__(self, source: Source[T], workspace: Workspace, model: Model) -> None:
        self.corpus: Corpus[T] = Corpus()
        self._source = source
        self._workspace = workspace
        self._model = model
        self._backlog = Backlog(self.corpus, model, workspace.embeddings)
        # Keywords and labels reflect the log up to here at least.
        self._position = 0
        self._reading: asyncio.Task[None] | None = None
        self._work_arrived = asyncio.Event()
        self._workers = [asyncio.create_task(_keep_doing(work)) for work in (self._follow, self._embed)]

    @property
    def indexed_position(self) -> int:
        """Up to here, all is indexed that can be."""
        embedded = None if self._model.problem else self._backlog.done_up_to()
        return self._position if embedded is None else embedded

    async def catch_up(self) -> None:
        """Brings keywords and labels up to the workspace's head."""
        head = await self._workspace.position()
        while self._position < head:
            if self._reading is None or self._reading.done():
                self._reading = asyncio.create_task(self._read_up_to(head))
            # Callers share the reading, and one that gives up must not end it.
            await asyncio.shield(self._reading)

    async def ready(self) -> Corpus[T]:
        """For a search: caught up, and with the first field embedded if that takes only a moment."""
        await self.catch_up()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                while self._backlog.is_nearly_done() and not self._model.keyword_only_reason:
                    await asyncio.sleep(_PATIENCE_STEP_SECONDS)
        return self.corpus

    async def close(self) -> None:
        tasks = [*self._workers, *filter(None, [self._reading])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _read_up_to(self, head: int) -> None:
        """Documents may be newer than `head`. That is harmless: their events make them be read once more."""
        view, source = self._workspace.view(), self._source
        if self._position == 0:
            # Left by a first reading that failed, and perhaps no longer in the selection.
            await self._replace(view, list(self.corpus.slots), [])
            cursor = None
            while (page := await view.page(source.selection, _PAGE, cursor)).items:
                await self._replace(view, [], page.items)
                cursor = page.end_cursor
        else:
            pages = view.log.pages(EventFilter(types=source.event_types), after=self._position, up_to=head)
            ids = list({split_key(event.fact.subject())[1]: None async for events in pages for event in events})
            for start in range(0, len(ids), _PAGE):
                changed = ids[start : start + _PAGE]
                await self._replace(view, changed, list((await view.get_many(source.selection.kind, changed)).values()))
        self._position = head

    async def _replace(self, view: View, ids: Sequence[str], documents: Sequence[Any]) -> None:
        entries = await self._source.entries(view, documents)
        for id in set(ids) - {entry.id for entry in entries}:
            self.corpus.remove(id)
            self._backlog.discard(id)
        for entry in entries:
            self.corpus.put(entry)
            if not self._model.is_off:
                self._backlog.add(entry, after=self._position)
                self._work_arrived.set()
            await asyncio.sleep(0)  # Requests go in between.

    async def _follow(self) -> None:
        await self.catch_up()
        await asyncio.sleep(_IDLE_SECONDS)

    async def _embed(self) -> None:
        await self._work_arrived.wait()
        while self._backlog.done_up_to() is not None:
            await self._backlog.step()
        self._work_arrived.clear()


async def _keep_doing(work: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await work()
        except Exception as error:
            expected = isinstance(error, DatabaseError | Unavailable)
            log.warning("The search index is behind, and will try again: %s", error, exc_info=not expected)
            await asyncio.sleep(_IDLE_SECONDS)
