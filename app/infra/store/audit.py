"""Verify and rebuild: fold the log afresh, compare with the stored projections, and mend what differs.

Both are safe while writes go on. The comparison runs unlocked and only finds suspects. Each suspect is
then judged, and mended, in a short transaction that holds the head, with the fresh fold caught up to it.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bson.raw_bson import RawBSONDocument

from app.infra.store import driver
from app.infra.store.chain import BrokenLog, ManifestReader
from app.infra.store.driver import Row, Session
from app.infra.store.head import Head, HeadLock
from app.infra.store.mongo import Mongo, all_rows, row_id
from app.infra.store.replay import Replay
from app.infra.store.spill import ROWS_AT_ONCE, UNDECODED, Scratch, decoded, encoded
from living_skills.errors import Unavailable
from projections.catalog import DOCUMENTS

_SUSPECTS_AT_ONCE = 1000
_SUSPECT_BYTES_AT_ONCE = 4 * 1024 * 1024
_PROBLEMS_LISTED = 20
_DURABLE_WITHIN_SECONDS = 10

# A collection, an `_id`, and the stored and the fresh row there, as BSON.
_Pair = tuple[str, str, bytes | None, bytes | None]


@dataclass
class AuditReport:
    events: int = 0
    documents: int = 0
    # Documents that differed from a fresh fold. After a rebuild they no longer do.
    differing: int = 0
    repaired: bool = False
    problems: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems


class Audit:
    def __init__(self, mongo: Mongo, workspace: str, lock: HeadLock, files_of: ManifestReader) -> None:
        self._mongo = mongo
        self._workspace = workspace
        self._lock = lock
        self._scratch = Scratch(mongo, workspace)
        self._replay = Replay(mongo, workspace, files_of, self._scratch)

    async def run(self, *, repair: bool) -> AuditReport:
        report = AuditReport(repaired=repair)
        (await self._lock.read()).require_current()
        try:
            await self._replay.catch_up()
            if repair:
                await self._mongo.create_indexes()
            if repair or not self._replay.chain.ends_at(await self._lock.read()):
                await self._replay.catch_up()
                if await self._lock.transact(partial(self._settle_head, repair)) and not repair:
                    report.problems.append("The workspace's head is behind the log.")
            await self._compare(report, repair)
        except BrokenLog as broken:
            report.problems.append(f"{broken} Restore the data from a backup.")
            report.repaired = False
        finally:
            await self._scratch.drop()
        report.events = self._replay.chain.position
        report.problems += self._replay.blobs.problems[:_PROBLEMS_LISTED]
        return report

    async def _settle_head(self, repair: bool, session: Session, head: Head) -> bool:
        """Whether the stored head was behind the log."""
        head.require_current()
        last = await self._lock.last_event(session)
        await self._reach(last.position)
        self._replay.chain.check_end(head)
        if repair:
            await self._mongo.write([last.write(self._workspace)], session)
        return head.position < last.position

    async def _reach(self, position: int) -> None:
        """A transaction sees another node's commit before it is durable, and the log is read only once it is."""
        give_up_at = time.monotonic() + _DURABLE_WITHIN_SECONDS
        await self._replay.catch_up(position)
        while self._replay.chain.position < position:
            if time.monotonic() > give_up_at:
                raise Unavailable("The database has not confirmed its newest writes. Check its members, and try again.")
            await asyncio.sleep(0.002)
            await self._replay.catch_up(position)

    async def _compare(self, report: AuditReport, repair: bool) -> None:
        collection, size = "", 0
        suspects: list[str] = []
        pairs = self._held_pairs() if self._replay.fits_in_memory else self._spilled_pairs()
        async for name, id, stored, fresh in pairs:
            report.documents += fresh is not None
            if _alike(stored, fresh):
                continue
            if name != collection or len(suspects) == _SUSPECTS_AT_ONCE or size > _SUSPECT_BYTES_AT_ONCE:
                await self._settle(collection, suspects, report, repair)
                collection, suspects, size = name, [], 0
            suspects.append(id)
            size += len(fresh or stored or b"")
        await self._settle(collection, suspects, report, repair)

    async def _settle(self, name: str, suspects: list[str], report: AuditReport, repair: bool) -> None:
        if not suspects:
            return
        # As much as possible is done before writers have to wait.
        await self._replay.catch_up()
        rows = await self._fresh_rows(name, suspects, {})
        wrong = await self._lock.transact(partial(self._judge, name, suspects, rows, repair))
        report.differing += len(wrong)
        if not repair:
            room = max(0, _PROBLEMS_LISTED - len(report.problems))
            report.problems += [f"In {name}, {id} differs from the log." for id in wrong[:room]]

    async def _judge(
        self,
        name: str,
        ids: list[str],
        earlier: dict[str, tuple[int, bytes]],
        repair: bool,
        session: Session,
        head: Head,
    ) -> list[str]:
        head.require_current()
        await self._reach((await self._lock.last_event(session)).position)
        fresh = {id: row for id, (_, row) in (await self._fresh_rows(name, ids, earlier)).items()}
        rows = self._undecoded(name)
        found = await rows.find({"_id": {"$in": ids}}, session=session, batch_size=len(ids) + 1).to_list()
        stored = {row["_id"]: row.raw for row in found}
        wrong = [id for id in ids if not _alike(stored.get(id), fresh.get(id))]
        # By `_id` alone: a damaged row may have lost its workspace.
        if repair and (damaged := [id for id in wrong if id in stored]):
            await rows.delete_many({"_id": {"$in": damaged}}, session=session)
        if repair and (mended := [RawBSONDocument(fresh[id]) for id in wrong if id in fresh]):
            await rows.insert_many(mended, session=session)
        if repair and wrong:
            await self._mongo.write([head.unmarked().write(self._workspace)], session)
        return wrong

    async def _fresh_rows(
        self, name: str, ids: list[str], earlier: dict[str, tuple[int, bytes]]
    ) -> dict[str, tuple[int, bytes]]:
        """By `_id`, with the position of each one's last change. Only changes since `earlier` are encoded."""
        start = len(row_id(self._workspace, ""))
        rows = {}
        for document in (await self._replay.documents(DOCUMENTS[name], [id[start:] for id in ids])).values():
            id = row_id(self._workspace, document.id)
            is_unchanged = id in earlier and earlier[id][0] == document.revised
            rows[id] = earlier[id] if is_unchanged else (document.revised, encoded(self._workspace, document))
        return rows

    async def _held_pairs(self) -> AsyncIterator[_Pair]:
        """One query reads every collection: most workspaces leave most of them empty."""
        fresh = {(kind.collection, row_id(self._workspace, id)): one for (kind, id), one in self._replay.held().items()}
        first, *others = DOCUMENTS

        def rows_of(name: str) -> list[Row]:
            return [{"$match": all_rows(self._workspace)}, {"$project": {"in": {"$literal": name}, "row": "$$ROOT"}}]

        stages = [*rows_of(first), *({"$unionWith": {"coll": name, "pipeline": rows_of(name)}} for name in others)]
        async for entry in await driver.aggregate(self._undecoded(first), stages, batchSize=ROWS_AT_ONCE):
            document = fresh.pop((entry["in"], entry["_id"]), None)
            row = encoded(self._workspace, document) if document else None
            yield entry["in"], entry["_id"], bytes(entry["row"].raw), row
        for name, id in sorted(fresh):
            yield name, id, None, encoded(self._workspace, fresh[name, id])

    async def _spilled_pairs(self) -> AsyncIterator[_Pair]:
        await self._replay.spill()
        for name in DOCUMENTS:
            cursor = self._undecoded(name).find(all_rows(self._workspace), sort=[("_id", 1)], batch_size=ROWS_AT_ONCE)
            stored_rows = ((row["_id"], row.raw) async for row in cursor)
            fresh_rows = self._scratch.in_order(name)
            stored, fresh = await anext(stored_rows, None), await anext(fresh_rows, None)
            while stored or fresh:
                id = min(row[0] for row in (stored, fresh) if row)
                here = [row[1] if row and row[0] == id else None for row in (stored, fresh)]
                yield name, id, here[0], here[1]
                if here[0]:
                    stored = await anext(stored_rows, None)
                if here[1]:
                    fresh = await anext(fresh_rows, None)

    def _undecoded(self, name: str) -> Any:
        return self._mongo[name].with_options(codec_options=UNDECODED)


def _alike(stored: bytes | None, fresh: bytes | None) -> bool:
    """The order of fields does not count."""
    return stored == fresh or (stored is not None and fresh is not None and decoded(stored) == decoded(fresh))
