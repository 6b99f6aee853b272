"""The indexes of this process. One starts when it is first needed, so a workspace that is not in use costs nothing."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from app.infra.search.embedding_queue import FEW_ITEMS
from app.infra.search.index import Index, IndexStage
from app.infra.search.model import EmbeddingModel
from app.infra.search.source import IndexSource
from app.infra.store.store import Workspace

T = TypeVar("T")

_STATUS_WAIT_SECONDS = 1


@dataclass(frozen=True)
class IndexProgress:
    findable_position: int
    indexed_position: int
    keyword_only_reason: str | None


class Indexes:
    def __init__(self, model: EmbeddingModel, sources: Sequence[IndexSource[Any]]) -> None:
        self.model = model
        self._sources = sources
        self._started: dict[tuple[IndexSource[Any], str], Index[Any]] = {}
        self._written: Counter[tuple[IndexSource[Any], str]] = Counter()

    @classmethod
    @contextlib.asynccontextmanager
    async def open(cls, model: str, sources: Sequence[IndexSource[Any]]) -> AsyncIterator["Indexes"]:
        indexes = cls(EmbeddingModel(model), sources)
        try:
            yield indexes
        finally:
            await asyncio.gather(*(index.close() for index in indexes._started.values()))
            indexes.model.close()

    def of(self, source: IndexSource[T], workspace: Workspace) -> Index[T]:
        key = (source, workspace.name)
        if key not in self._started:
            self._started[key] = Index(source, workspace, self.model)
        return self._started[key]

    def expect(self, source: IndexSource[Any], workspace: Workspace, count: int) -> None:
        """So many items were written. The index starts once there are more than a first search would wait for."""
        self._written[source, workspace.name] += count
        if self._written[source, workspace.name] > FEW_ITEMS:
            self.of(source, workspace)

    async def start_over(self, workspace: Workspace) -> None:
        """For documents that changed with no event. Other nodes notice within seconds."""
        await workspace.embeddings.renew_generation()
        for (_, name), index in list(self._started.items()):
            if name == workspace.name:
                await index.check_generation()

    async def progress(self, workspace: Workspace) -> IndexProgress:
        """Starts every index of the workspace, since clients poll this until it reaches the head."""
        indexes = [self.of(source, workspace) for source in self._sources]
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_STATUS_WAIT_SECONDS):
                head = await workspace.position()
                for index in indexes:
                    await index.catch_up(head)
                    await index.loaded()
        return IndexProgress(
            findable_position=min(index.position_of(IndexStage.MEANING) for index in indexes),
            indexed_position=min(index.position_of(IndexStage.COMPLETE) for index in indexes),
            keyword_only_reason=self.model.keyword_only_reason,
        )
