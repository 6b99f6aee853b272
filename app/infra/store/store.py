"""The store, and its handle on one workspace."""

import asyncio
import contextlib
import copy
import logging
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from app.infra.store import driver
from app.infra.store.audit import Audit, AuditReport
from app.infra.store.blobs import Blobs
from app.infra.store.chain import BrokenLog, ManifestReader
from app.infra.store.embeddings import Embeddings
from app.infra.store.feed import Feed
from app.infra.store.head import Head, HeadLock
from app.infra.store.leases import Lease, Leases
from app.infra.store.log import EVERYONE, Audience, Log
from app.infra.store.mongo import EVENTS, HEADS, SPANS, DatabaseError, Mongo
from app.infra.store.sharding import shard_new_collections
from app.infra.store.spans import SpanBuffer
from app.infra.store.token_uses import TokenUses
from app.infra.store.upgrade import Upgrade
from app.infra.store.view import View
from app.infra.store.writer import Command, Writer
from projections.events import Event

log = logging.getLogger(__name__)


class Workspace:
    """All that the areas get: nothing reached from here can touch another workspace."""

    def __init__(
        self,
        mongo: Mongo,
        name: str,
        on_commit: Callable[[str, set[str]], None] = lambda *_: None,
        on_follow: Callable[[], None] = lambda: None,
    ) -> None:
        self.name = name
        self._on_commit = on_commit
        self._lease: Lease | None = None
        self.leases = Leases(mongo, name)
        self.token_uses = TokenUses(mongo, name)
        self._mongo = mongo
        self._lock = HeadLock(mongo, name)
        self.log = Log(mongo, name)
        self.blobs = Blobs(mongo, name)
        self.embeddings = Embeddings(mongo, name)
        self.spans = SpanBuffer(mongo, name)
        self.feed = Feed(self.log, self._lock, mongo.counters, on_follow)
        self.writer = Writer(mongo, name, self._lock, self._committed)

    async def commit(self, command: Command) -> str:
        if self._lease:
            command = replace(command, fence=partial(self.leases.check, self._lease))
        return await self.writer.commit(command)

    def fenced(self, lease: Lease) -> "Workspace":
        """This workspace, for a job: it commits only while the lease is held."""
        twin = copy.copy(self)
        twin._lease = lease
        return twin

    async def head(self) -> Head:
        head = await self._lock.read()
        head.require_current()
        return head

    @property
    def last_read_head(self) -> Head | None:
        return self._lock.last_read

    async def position(self) -> int:
        return (await self.head()).position

    @property
    def known_position(self) -> int:
        """The furthest that this process has written, read or heard of. It costs no round trip."""
        return self._lock.high_water_mark.position

    async def moved_past(self, position: int, seconds: float) -> None:
        """Waits at most that long. Word of another node's commit can be late or lost, so look anyway afterwards."""
        await self._lock.high_water_mark.moved_past(position, seconds)

    def heard_of(self, position: int) -> None:
        self._lock.high_water_mark.advance(position)
        self.feed.heard_of(position)

    def view(self, audience: Audience = EVERYONE) -> View:
        return View(self._mongo, self.name, self.log, self.blobs, audience)

    async def audit(self, files_of: ManifestReader, *, repair: bool) -> AuditReport:
        report = await Audit(self._mongo, self.name, self._lock, files_of).run(repair=repair)
        if repair:
            self._mongo.read_cache.forget()
        return report

    async def upgrade(self, announce: Callable[[str], None]) -> None:
        await Upgrade(self._mongo, self.name, self._lock, announce).run()

    def _committed(self, events: list[tuple[Event, int]]) -> None:
        self._mongo.counters.events += len(events)
        self.feed.extend(events)
        self._on_commit(self.name, {event.fact.type for event, _ in events})


class Store:
    def __init__(self, mongo: Mongo) -> None:
        self._mongo = mongo
        self.counters = mongo.counters
        self._workspaces: dict[str, Workspace] = {}
        self._followed = asyncio.Event()
        # Told the workspace and the types of event of each of this process's commits.
        self.on_commit: Callable[[str, set[str]], None] = lambda *_: None

    @classmethod
    @contextlib.asynccontextmanager
    async def open(cls, url: str, database: str | None = None) -> AsyncIterator["Store"]:
        mongo = await Mongo.connect(url, database)
        store = cls(mongo)
        watcher = asyncio.create_task(store._watch_heads())
        try:
            await shard_new_collections(mongo)
            yield store
        finally:
            store.close_feeds()
            watcher.cancel()
            await asyncio.wait([watcher])
            for workspace in list(store._workspaces.values()):
                await workspace.writer.drained()
            await mongo.aclose()

    def workspace(self, name: str) -> Workspace:
        if name not in self._workspaces:
            self._workspaces[name] = Workspace(
                self._mongo, name, lambda *commit: self.on_commit(*commit), self._followed.set
            )
        return self._workspaces[name]

    async def existing_workspace(self, name: str) -> Workspace | None:
        """For names that a caller supplies: a made-up one must not cost memory."""
        if name in self._workspaces or await self._mongo[EVENTS].find_one({"workspace": name}, {"_id": True}):
            return self.workspace(name)
        return None

    async def workspace_names(self) -> list[str]:
        return sorted(await self._mongo[EVENTS].distinct("workspace"))

    async def with_due_spans(self) -> list[str]:
        return await self._mongo[SPANS].distinct("workspace", {"due_at": {"$lte": datetime.now(UTC)}})

    async def positions(self) -> dict[str, int]:
        heads = self._mongo[HEADS].find({"position": {"$exists": True}}, {"workspace": True, "position": True})
        return {head["workspace"]: head["position"] async for head in heads}

    async def upgrade(self, announce: Callable[[str], None]) -> None:
        """Rebuilds the projections that are outdated or lost. A workspace whose log is damaged stays closed."""
        await self._mongo.raise_format()
        for name in await self.workspace_names():
            try:
                await self.workspace(name).upgrade(announce)
            except BrokenLog as broken:
                log.error("Workspace %s cannot be opened. %s Restore the data from a backup.", name, broken)

    async def ping(self) -> None:
        await self._mongo.database.command("ping")

    def close_feeds(self) -> None:
        for workspace in self._workspaces.values():
            workspace.feed.close()

    async def _watch_heads(self) -> None:
        """Wakes feeds when another node commits. Nothing depends on it but latency: feeds also poll.

        The stream is open only while a feed is followed, because MongoDB unpacks every transaction for it.
        """
        moved = [{"$project": {"fullDocument.workspace": True, "fullDocument.position": True}}]
        while True:
            await self._followed.wait()
            try:
                async with await driver.watch(self._mongo[HEADS], moved, max_await_time_ms=250) as stream:
                    while self._mongo.counters.subscribers and stream.alive:
                        head = (await stream.try_next() or {}).get("fullDocument") or {}
                        if workspace := self._workspaces.get(head.get("workspace", "")):
                            workspace.heard_of(head.get("position", 0))
            except DatabaseError as error:
                log.debug("The change stream ended, and will be opened again: %s", error)
            if self._mongo.counters.subscribers:
                await asyncio.sleep(1)
            else:
                self._followed.clear()
