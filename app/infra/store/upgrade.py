"""Bringing a workspace's projections up to this release: the outdated collections are emptied and folded again.

Each step is one transaction that holds the head, and saves there how far the rebuild has come. So a node that is killed
loses one step at most, and nodes that start together take turns at the same work. Until the last step the head tells
every node to refuse the workspace, so nothing reads half a projection and the log stands still.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from app.infra.store.chain import BrokenLog, ChainCheck
from app.infra.store.codec import GENESIS, document_write, event_size, read_document, read_event
from app.infra.store.driver import Row, Session
from app.infra.store.format import CURRENT, StoreLayout
from app.infra.store.head import Head, HeadLock, Rebuild, TransactionRejected
from app.infra.store.log import ALL_EVENTS, PAGE, Log
from app.infra.store.mongo import Mongo, Write, all_rows, row_id
from app.infra.store.overlay import Overlay
from projections.catalog import DOCUMENTS, changes, rebuilt_together
from projections.documents import Change, Document, Key

# Larger transactions strain MongoDB's cache.
_STEP_DOCUMENTS = 2000
_STEP_BYTES = 4 * 1024 * 1024
_SECONDS_BETWEEN_REPORTS = 2


class Upgrade:
    def __init__(self, mongo: Mongo, workspace: str, lock: HeadLock, announce: Callable[[str], None]) -> None:
        self._mongo = mongo
        self._workspace = workspace
        self._lock = lock
        self._announce = announce
        self._log = Log(mongo, workspace)
        self._most_documents = _STEP_DOCUMENTS

    async def run(self) -> None:
        head = await self._lock.read()
        if head.is_current and not head.is_lost:
            return
        head = await self._lock.transact(self._begin)
        if not head.rebuild:
            return
        names = head.rebuild.collections
        what = "every projection" if DOCUMENTS.keys() <= set(names) else ", ".join(names)
        resumed = f", going on after event {head.rebuild.position:,}" if head.rebuild.position else ""
        self._announce(f"Workspace {self._workspace}: rebuilding {what} from {head.position:,} events{resumed}.")
        reported_at = time.monotonic()
        while head.rebuild:
            if time.monotonic() - reported_at > _SECONDS_BETWEEN_REPORTS:
                self._announce(f"Workspace {self._workspace}: {_progress(head, head.rebuild)}.")
                reported_at = time.monotonic()
            head = await self._step(head, head.rebuild)
        self._announce(f"Workspace {self._workspace} is up to date.")

    async def _begin(self, session: Session, head: Head) -> Head:
        head.refuse_newer()
        if head.is_lost:
            outdated = set(DOCUMENTS)
        elif (stored := StoreLayout.parse(head.layout)) != CURRENT:
            # What an earlier release left half rebuilt starts again.
            outdated = stored.differences(CURRENT) | set(head.rebuild.collections if head.rebuild else ())
        else:
            return head
        names = sorted(rebuilt_together(outdated))
        rebuild = Rebuild(collections=names, to_empty=names, position=0, hash=GENESIS) if names else None
        return await self._save(replace(head, layout=CURRENT.text, rebuild=rebuild, is_lost=False), [], session)

    async def _step(self, seen: Head, rebuild: Rebuild) -> Head:
        rows = [] if rebuild.to_empty else await self._log.rows(ALL_EVENTS, rebuild.position, seen.position, PAGE)

        async def step(session: Session, head: Head) -> Head:
            head.refuse_newer()
            if head.rebuild != rebuild:
                return head  # Another node took this step.
            if rebuild.to_empty:
                return await self._empty(head, rebuild, session)
            return await self._fold(head, rebuild, rows, session)

        try:
            return await self._lock.transact(step)
        except TransactionRejected:
            if self._most_documents == 1:
                raise
            self._most_documents //= 2
            return seen

    async def _empty(self, head: Head, rebuild: Rebuild, session: Session) -> Head:
        """In the transaction too: a node that fell behind must not delete what another has folded since."""
        left, room = list(rebuild.to_empty), self._most_documents
        own = {"workspace": self._workspace} if self._mongo.is_cluster else {}
        while left and room:
            rows = self._mongo[left[0]]
            found = rows.find(own | all_rows(self._workspace), {"_id": True}, limit=room, session=session)
            if ids := [row["_id"] for row in await found.batch_size(room).to_list()]:
                await rows.delete_many(own | {"_id": {"$in": ids}}, session=session)
            if len(ids) < room:
                left.pop(0)
            room -= len(ids)
        return await self._save(replace(head, rebuild=replace(rebuild, to_empty=left)), [], session)

    async def _fold(self, head: Head, rebuild: Rebuild, rows: list[Row], session: Session) -> Head:
        chain = ChainCheck(rebuild.position, rebuild.hash)
        wanted = set(rebuild.collections)
        steps: list[tuple[int, Change[Any]]] = []
        touched: set[Key] = set()
        size = 0
        for row in rows:
            chain.check(row)
            own = [change for change in changes(read_event(row)) if change.kind.collection in wanted]
            steps += [(chain.position, change) for change in own]
            touched.update(change.key for change in own)
            size += event_size(row)
            if len(touched) >= self._most_documents or size >= _STEP_BYTES:
                break
        if not rows and chain.position < head.position:
            raise BrokenLog(f"Events {chain.position + 1} to {head.position} are missing from the log.")

        overlay = Overlay(partial(self._load, session), {})
        await overlay.apply(steps)
        writes = [document_write(self._workspace, key, after) for key, after in overlay.changed.items()]
        rest = replace(rebuild, position=chain.position, hash=chain.hash) if chain.position < head.position else None
        return await self._save(replace(head, rebuild=rest), writes, session)

    async def _load(self, session: Session, kind: type[Document], ids: list[str]) -> list[Document]:
        row_ids = [row_id(self._workspace, id) for id in ids]
        rows = await self._mongo.rows_by_id(kind.collection, self._workspace, row_ids, session)
        return [read_document(kind, row) for row in rows]

    async def _save(self, head: Head, writes: list[Write], session: Session) -> Head:
        await self._mongo.write([head.unmarked().write(self._workspace), *writes], session)
        return head


def _progress(head: Head, rebuild: Rebuild) -> str:
    if rebuild.to_empty:
        return f"emptying {rebuild.to_empty[0]}"
    return f"{rebuild.position:,} of {head.position:,} events ({rebuild.position / head.position:.0%})"
