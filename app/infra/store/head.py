"""A workspace's head: the end of its log, and the lock that every writing transaction takes first."""

import asyncio
import contextlib
import random
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import TypeVar

from pymongo import ReturnDocument
from pymongo.errors import DuplicateKeyError, OperationFailure, PyMongoError

from app.infra.store import driver
from app.infra.store.codec import EPOCH, GENESIS
from app.infra.store.driver import Row, Session
from app.infra.store.format import CURRENT, FORMAT_1, StoreLayout
from app.infra.store.mongo import EVENTS, HEADS, Mongo, Write, all_rows
from app.infra.store.reaper import TransactionReaper
from app.infra.store.shared_read import SharedRead
from living_skills.errors import Unavailable

T = TypeVar("T")

_GIVE_UP_SECONDS = 30
# TemporarilyUnavailable and TransactionTooLargeForCache. They can be labelled transient, and are not.
_OVERFLOW_CODES = {365, 388}
# What a statement gets when another node ends its transaction. It carries no label.
_INTERRUPTED = 11601
_NO_SUCH_TRANSACTION = 251
_CURRENT_LAYOUT = CURRENT.text


class TransactionRejected(Exception):
    """MongoDB refused a transaction's writes for good. None of them took effect."""


@dataclass(frozen=True, kw_only=True)
class Rebuild:
    """How far an upgrade has come: the collections are first emptied, and then folded up to an event."""

    collections: list[str]
    to_empty: list[str]
    position: int
    hash: str


@dataclass(frozen=True)
class Head:
    position: int
    hash: str
    recorded_at: datetime
    # Replaced by every transaction. A process that finds its own mark knows that nobody wrote in between.
    mark: str | None = None
    # No token was revoked past this position. While it stays the same, a token that was valid still is.
    last_revocation: int = 0
    # Replaced whenever a document of a kind that `changes_rarely` is changed, also by a repair.
    cache_mark: str = ""
    # The text of the `StoreLayout` that the projections have, or will have once the `rebuild` is done.
    layout: str = _CURRENT_LAYOUT
    rebuild: Rebuild | None = None
    # None is stored, so this one was read off the log.
    is_lost: bool = False

    @classmethod
    def of(cls, row: Row) -> "Head":
        return cls(
            row["position"],
            row.get("last_hash") or row["hash"],
            row["recorded_at"],
            row["mark"],
            row.get("last_revocation", 0),
            row.get("cache_mark", ""),
            row.get("layout") or FORMAT_1.text,
            Rebuild(**row["rebuild"]) if row.get("rebuild") else None,
        )

    @property
    def is_current(self) -> bool:
        return self.layout == _CURRENT_LAYOUT and self.rebuild is None

    def outdating_caches(self) -> "Head":
        return replace(self, cache_mark=secrets.token_hex(12))

    def unmarked(self) -> "Head":
        """After projections were changed from outside the writers. None of them, and no reader, trusts its cache."""
        return replace(self, mark=None).outdating_caches()

    def require_current(self) -> None:
        """This node would misread other projections than its own, and damage them by writing."""
        if not self.is_current:
            self.refuse_newer()
            raise Unavailable(
                "This workspace's projections are outdated, or are being rebuilt. "
                "`living-skills serve` rebuilds them as it starts: start it, or wait for it."
            )

    def refuse_newer(self) -> None:
        if self.layout != _CURRENT_LAYOUT and StoreLayout.parse(self.layout).is_newer_than(CURRENT):
            raise Unavailable("A newer release has upgraded this workspace. Upgrade Living Skills on this node too.")

    def write(self, workspace: str, over: "Head | None" = None) -> Write:
        """With `over`, the write fails unless that is the stored head."""
        row = {
            "_id": workspace,
            "workspace": workspace,
            "position": self.position,
            # Format 1 calls it `hash`, and checks the format only as it starts. A node of it that is still running
            # reads that field for every request and every write, so without it the node can do neither.
            "last_hash": self.hash,
            "recorded_at": self.recorded_at,
            "mark": self.mark,
            "last_revocation": self.last_revocation,
            "cache_mark": self.cache_mark,
            "layout": self.layout,
            "rebuild": self.rebuild and asdict(self.rebuild),
        }
        return Write(HEADS, workspace, workspace, row, expected={"mark": over.mark} if over else None)


class HighWaterMark:
    """The furthest position of a workspace's log that this process knows to be committed."""

    def __init__(self) -> None:
        self.position = 0
        self._moved = asyncio.Event()

    def advance(self, position: int) -> None:
        if position > self.position:
            self.position = position
            waiting, self._moved = self._moved, asyncio.Event()
            waiting.set()

    async def moved_past(self, position: int, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.position <= position:
                    await self._moved.wait()


class HeadLock:
    def __init__(self, mongo: Mongo, workspace: str) -> None:
        self._mongo = mongo
        self._workspace = workspace
        self._key = mongo.key(workspace, workspace)
        # Within one process, wait in line instead of colliding in the database.
        self._turn = asyncio.Lock()
        self.high_water_mark = HighWaterMark()
        self.read = SharedRead(self._read)
        self.last_read: Head | None = None

    async def _read(self) -> Head:
        head = self.last_read = await self._head_from(await self._mongo[HEADS].find_one(self._key), None)
        self.high_water_mark.advance(head.position)
        return head

    async def transact(self, body: Callable[[Session, Head], Awaitable[T]], guess: Head | None = None) -> T:
        """Run `body` in a transaction that holds the head. It may run again, so it has no side effects.

        Writing the head first is what orders the log: a rival fails at once with a write conflict, and
        whatever the winner reads afterwards cannot change before it commits.

        A `guess` at the head saves that round trip. `body` must then write the head `over` the one that it is
        given, so that nothing commits if the guess was wrong.
        """
        async with self._turn, await driver.start_session(self._mongo.client) as session:
            began = time.monotonic()
            reaper = TransactionReaper(self._mongo)
            while True:
                try:
                    result = await self._attempt(session, body, guess, give_up_at=began + _GIVE_UP_SECONDS)
                    self._mongo.counters.writer_seconds += time.monotonic() - began
                    return result
                except TransactionRejected:
                    if guess is None:
                        raise
                except PyMongoError as error:
                    if not _is_transient(error):
                        raise
                    if time.monotonic() - began > _GIVE_UP_SECONDS:
                        raise Unavailable("The database is too busy to take the write. Try again.") from error
                guess = None
                self._mongo.counters.retries += 1
                await reaper.reap()
                await asyncio.sleep(random.uniform(0.25, 1) * _longest_pause(time.monotonic() - began))

    async def _attempt(
        self, session: Session, body: Callable[[Session, Head], Awaitable[T]], guess: Head | None, give_up_at: float
    ) -> T:
        await driver.start_transaction(session)
        try:
            result = await body(session, guess or await self._take(session))
        except BaseException as error:
            with contextlib.suppress(PyMongoError):
                await session.abort_transaction()
            if isinstance(error, OperationFailure) and not _is_transient(error):
                raise TransactionRejected(str(error)) from error
            raise
        while True:
            try:
                await session.commit_transaction()
                self._mongo.counters.transactions += 1
                return result
            except PyMongoError as error:
                if not _is_undecided(error):
                    raise
                if time.monotonic() > give_up_at:
                    raise Unavailable(
                        "The database did not confirm the write, which may or may not have taken effect. "
                        "Send it again with the same idempotency key."
                    ) from error
                await asyncio.sleep(0.05)

    async def _take(self, session: Session) -> Head:
        try:
            row = await self._mongo[HEADS].find_one_and_update(
                self._key,
                {"$set": {"workspace": self._workspace, "mark": f"{random.getrandbits(96):x}"}},
                upsert=True,
                return_document=ReturnDocument.BEFORE,
                session=session,
            )
        except DuplicateKeyError as error:
            # Two nodes made a new workspace's head at once.
            raise PyMongoError(str(error), ["TransientTransactionError"]) from error
        return await self._head_from(row, session)

    async def _head_from(self, row: Row | None, session: Session | None) -> Head:
        if row and "position" in row:
            return Head.of(row)
        return replace(await self.last_event(session), is_lost=True)

    async def last_event(self, session: Session | None) -> Head:
        """The head as the log has it. Like any projection, the stored head can be lost."""
        last = await self._mongo[EVENTS].find_one(all_rows(self._workspace), sort=[("_id", -1)], session=session)
        if last is None:
            return Head(0, GENESIS, EPOCH)
        head = Head(last["position"], last["hash"], last["recorded_at"], last_revocation=last["position"])
        return head.outdating_caches()


def _longest_pause(blocked_seconds: float) -> float:
    """Behind a large group, quick retries would only take the processor from it."""
    return min(max(0.004, blocked_seconds / 2), 0.05)


def _is_transient(error: PyMongoError) -> bool:
    code = _code(error)
    return code == _INTERRUPTED or (error.has_error_label("TransientTransactionError") and code not in _OVERFLOW_CODES)


def _is_undecided(error: PyMongoError) -> bool:
    """Whether a commit that failed so has to be sent again, to learn its outcome.

    The label "transient" does not prove an abort. The driver repeats a commit whose answer was lost, and the repeat can
    meet a passing fault although the first took effect. Running the body again would then apply it twice.
    """
    if error.has_error_label("UnknownTransactionCommitResult"):
        return True
    return _is_transient(error) and _code(error) != _NO_SUCH_TRANSACTION


def _code(error: PyMongoError) -> int | None:
    return error.code if isinstance(error, OperationFailure) else None
