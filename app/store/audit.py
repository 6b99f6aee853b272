"""Verify and rebuild: fold the log afresh, compare with the stored projections, and mend what differs.

Both are safe while writes go on. The comparison runs unlocked and only collects suspects. Each suspect is
then judged, and mended, in a short transaction that holds the head, with the fresh fold caught up to it.
"""

import secrets
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from functools import partial

from pymongo import DeleteOne, ReplaceOne, WriteConcern
from pymongo.read_concern import ReadConcern

from app.store.blobs import Blobs
from app.store.chain import BlobCheck, BrokenLog, ChainCheck, ManifestReader
from app.store.codec import document_row, read_document, read_event
from app.store.head import Head, HeadLock
from app.store.log import ALL_EVENTS, PAGE, Log
from app.store.mongo import Mongo, Row, Session, Write, all_rows, row_id
from app.store.overlay import Overlay
from projections.catalog import DOCUMENTS
from projections.documents import Document

_SCRATCH = "scratch_"
_SCRATCH_KEPT_SECONDS = 24 * 3600
_SUSPECTS_AT_ONCE = 200
_PROBLEMS_LISTED = 20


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
        self._log = Log(mongo, workspace)
        self._chain = ChainCheck()
        self._blobs = BlobCheck(Blobs(mongo, workspace), files_of)
        self._folded_into: set[str] = set()
        # The fresh fold goes to disk, so that memory does not grow with the log.
        self._scratch = mongo.database.get_collection(
            f"{_SCRATCH}{int(time.time())}_{secrets.token_hex(4)}",
            write_concern=WriteConcern(w=1),
            read_concern=ReadConcern("local"),
        )

    async def run(self, *, repair: bool) -> AuditReport:
        report = AuditReport(repaired=repair)
        await self._drop_abandoned_scratch()
        try:
            await self._catch_up(None)
            if repair:
                await self._mongo.create_indexes()
            if await self._lock.transact(partial(self._settle_head, repair)) and not repair:
                report.problems.append("The workspace's head is behind the log.")
            for name in await self._collections_in_use():
                await self._compare(name, report, repair)
        except BrokenLog as broken:
            report.problems.append(f"{broken} Restore the data from a backup.")
            report.repaired = False
        finally:
            await self._scratch.drop()
        report.events = self._chain.position
        report.problems += self._blobs.problems[:_PROBLEMS_LISTED]
        return report

    async def _catch_up(self, position: int | None) -> None:
        while rows := await self._log.rows(ALL_EVENTS, self._chain.position, position, PAGE):
            for row in rows:
                self._chain.check(row)
            events = [read_event(row) for row in rows]
            await self._blobs.check(events)
            overlay = Overlay(self._load_fresh, {})
            await overlay.fold(events)
            await self._save_fresh(overlay)
            if len(rows) < PAGE:
                break

    async def _settle_head(self, repair: bool, session: Session, head: Head) -> bool:
        """Whether the stored head was behind the log."""
        last = await self._lock.last_event(session)
        await self._catch_up(last.position)
        self._chain.check_end(head)
        if repair:
            await self._mongo.write([last.write(self._workspace)], session)
        return head.position < last.position

    async def _collections_in_use(self) -> list[str]:
        """Those with a stored row or a fresh one. Most workspaces leave most collections empty."""
        first, *others = DOCUMENTS

        def any_row(name: str) -> list[Row]:
            return [{"$match": all_rows(self._workspace)}, {"$limit": 1}, {"$project": {"_id": {"$literal": name}}}]

        stages = [*any_row(first), *({"$unionWith": {"coll": name, "pipeline": any_row(name)}} for name in others)]
        stored = {row["_id"] for row in await self._mongo[first].aggregate(stages).to_list()}
        return [name for name in DOCUMENTS if name in stored or name in self._folded_into]

    async def _compare(self, name: str, report: AuditReport, repair: bool) -> None:
        suspects = []
        async for id, stored, fresh in self._side_by_side(name):
            report.documents += fresh is not None
            if stored != fresh:
                suspects.append(id)
        for start in range(0, len(suspects), _SUSPECTS_AT_ONCE):
            batch = suspects[start : start + _SUSPECTS_AT_ONCE]
            await self._catch_up(None)
            wrong = await self._lock.transact(partial(self._judge, name, batch, repair))
            report.differing += len(wrong)
            if not repair:
                room = max(0, _PROBLEMS_LISTED - len(report.problems))
                report.problems += [f"In {name}, {id} differs from the log." for id in wrong[:room]]

    async def _judge(self, name: str, ids: list[str], repair: bool, session: Session, head: Head) -> list[str]:
        await self._catch_up(head.position)
        fresh = await self._fresh_rows(name, ids)
        rows = await self._mongo[name].find({"_id": {"$in": ids}}, session=session).to_list()
        stored = {row["_id"]: row for row in rows}
        wrong = [id for id in ids if stored.get(id) != fresh.get(id)]
        if repair and wrong:
            # By `_id` alone: a damaged row may have lost its workspace.
            await self._mongo[name].delete_many({"_id": {"$in": wrong}}, session=session)
            mended = [Write(name, self._workspace, id, fresh[id], is_new=True) for id in wrong if id in fresh]
            await self._mongo.write(mended, session)
        return wrong

    async def _side_by_side(self, name: str) -> AsyncIterator[tuple[str, Row | None, Row | None]]:
        """Each id of a collection, with its stored row and its fresh one."""
        stored_rows = self._mongo[name].find(all_rows(self._workspace), sort=[("_id", 1)])
        fresh_rows = (entry["row"] async for entry in self._scratch.find(all_rows(name), sort=[("_id", 1)]))
        stored, fresh = await anext(stored_rows, None), await anext(fresh_rows, None)
        while stored or fresh:
            id = min(row["_id"] for row in (stored, fresh) if row)
            at_stored, at_fresh = (bool(row and row["_id"] == id) for row in (stored, fresh))
            yield id, stored if at_stored else None, fresh if at_fresh else None
            if at_stored:
                stored = await anext(stored_rows, None)
            if at_fresh:
                fresh = await anext(fresh_rows, None)

    async def _fresh_rows(self, name: str, ids: list[str]) -> dict[str, Row]:
        entries = await self._scratch.find({"_id": {"$in": [row_id(name, id) for id in ids]}}).to_list()
        return {entry["row"]["_id"]: entry["row"] for entry in entries}

    async def _load_fresh(self, kind: type[Document], ids: list[str]) -> list[Document]:
        rows = await self._fresh_rows(kind.collection, [row_id(self._workspace, id) for id in ids])
        return [read_document(kind, row) for row in rows.values()]

    async def _save_fresh(self, overlay: Overlay) -> None:
        operations: list[ReplaceOne[Row] | DeleteOne] = []
        for (kind, id), document in overlay.changed.items():
            self._folded_into.add(kind.collection)
            key = {"_id": row_id(kind.collection, row_id(self._workspace, id))}
            entry = document and {"row": document_row(self._workspace, document)}
            operations.append(ReplaceOne(key, entry, upsert=True) if entry else DeleteOne(key))
        if operations:
            await self._scratch.bulk_write(operations, ordered=False)

    async def _drop_abandoned_scratch(self) -> None:
        for name in await self._mongo.database.list_collection_names():
            started = name.removeprefix(_SCRATCH).partition("_")[0]
            if started.isdigit() and int(started) < time.time() - _SCRATCH_KEPT_SECONDS:
                await self._mongo.database.drop_collection(name)
