"""Group commit: one task per workspace drains the waiting commands into one transaction."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import islice
from typing import cast

from app.infra.event_loop import give_way
from app.infra.store.codec import document_write, event_row, event_size, fact_row, read_document
from app.infra.store.driver import Row, Session
from app.infra.store.head import Head, HeadLock, TransactionRejected
from app.infra.store.mongo import EVENTS, DatabaseError, Mongo, Write, row_id
from app.infra.store.overlay import Guess, Overlay
from app.infra.store.prefetch import HotKeys
from living_skills.errors import Conflict
from projections.copying import replace
from projections.documents import D, Document, Key
from projections.events import Actor, Event, Fact, Receipt
from projections.receipts import KeptReceipt, receipt_id

# Larger transactions strain MongoDB's cache. A group stops growing at either mark.
_GROUP_DOCUMENTS = 1000
_GROUP_BYTES = 4 * 1024 * 1024
_GROUP_COMMANDS = 256
_NOT_WORTH_HALVING = 8
_TAKING_TURNS_SECONDS = 0.5
_LULL_SECONDS, _LONGEST_GATHERING_SECONDS = 0.002, 0.05
# A smaller group would use too few of the usual documents.
_WORTH_READING_AHEAD = 4
# Documents stay in memory between transactions until this much has been read or written.
_CACHE_BYTES = 16 * 1024 * 1024
_CACHE_DOCUMENTS = 10_000
# Each workspace has its own cache, so those that are not in use give theirs up.
_IDLE_SECONDS = 60
_MILLISECOND = timedelta(milliseconds=1)


@dataclass(frozen=True)
class Decision:
    facts: Sequence[Fact]
    # What the caller is told, such as an id. The receipt keeps it, so it holds no free text.
    result: str = ""


Decide = Callable[[Overlay], Awaitable[Decision]]


@dataclass(frozen=True, kw_only=True)
class Command:
    actor: Actor
    source: str
    # Runs inside the transaction, perhaps more than once. It reads only through the overlay and writes nothing.
    decide: Decide
    idempotency_key: str | None = None
    # Tells a retry from another request that reuses the key.
    fingerprint: str = ""
    # Documents that `decide` will probably read. They are fetched once for the whole group.
    reads: Sequence[Key] = ()
    # For frequent commands. `decide` runs before the transaction, and again in it only if what it read was stale.
    decides_early: bool = False
    # Raises, inside the transaction, if the command may no longer commit.
    fence: Callable[[Session], Awaitable[None]] | None = None

    @property
    def receipt_id(self) -> str | None:
        return None if self.idempotency_key is None else receipt_id(self.actor.name, self.idempotency_key)


@dataclass(frozen=True)
class _Encoded:
    decision: Decision
    fact_rows: list[Row]

    @classmethod
    async def of(cls, command: Command, state: Overlay) -> "_Encoded":
        decision = await command.decide(state)
        return cls(decision, list(map(fact_row, decision.facts)))


@dataclass(frozen=True)
class _Waiting:
    command: Command
    answer: asyncio.Future[str]
    # What the command decided before the transaction, if it did, and on what.
    early: _Encoded | None
    guess: Guess


@dataclass
class _Group:
    """One attempt at a transaction."""

    overlay: Overlay
    head: Head
    # Nobody else had written since this process last did.
    is_uncontested: bool
    outcomes: list[str | Exception] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    events: list[tuple[Event, int]] = field(default_factory=list)
    size: int = 0

    @property
    def is_full(self) -> bool:
        return self.size >= _GROUP_BYTES or len(self.rows) + len(self.overlay.changed) >= _GROUP_DOCUMENTS


class Writer:
    def __init__(
        self,
        mongo: Mongo,
        workspace: str,
        lock: HeadLock,
        committed: Callable[[list[tuple[Event, int]]], None],
    ) -> None:
        self._mongo = mongo
        self._workspace = workspace
        self._lock = lock
        self._committed = committed
        self._queue: deque[_Waiting] = deque()
        self._task: asyncio.Task[None] | None = None
        self._last_head: Head | None = None
        self._last_changes: dict[Key, Document | None] = {}
        self._is_uncontested = False
        # Until then, both this node and another are taken to be under load.
        self._taking_turns_until = 0.0
        self._hot_keys = HotKeys()
        # Valid while the stored head still carries this mark.
        self._mark: str | None = None
        self._cache: dict[Key, Document | None] = {}
        self._cache_bytes = 0
        # The cache of the latest commit. It may be stale, or hold what is not committed, so it serves only guesses.
        self._last_seen: dict[Key, Document | None] = {}
        self._forgetting: asyncio.TimerHandle | None = None

    async def commit(self, command: Command) -> str:
        """Returns once the command's events are durable, or raises its refusal."""
        guess, early = Guess(self._last_seen), None
        if command.decides_early:
            # A failure may be due to the guess. If not, it comes again in the transaction.
            with suppress(Exception):
                early = await _Encoded.of(command, guess)
        waiting = _Waiting(command, asyncio.get_running_loop().create_future(), early, guess)
        self._queue.append(waiting)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())
        return await waiting.answer

    def just_written(self, kind: type[D], id: str) -> D | None:
        """The document, if this process's latest transaction stored it."""
        return cast(D | None, self._last_changes.get((kind, id)))

    async def drained(self) -> None:
        if self._task:
            await self._task

    async def _drain(self) -> None:
        if self._forgetting:
            self._forgetting.cancel()
        most = _GROUP_COMMANDS
        while self._queue:
            if is_taking_turns := time.monotonic() < self._taking_turns_until:
                await self._let_requests_arrive()
            commands = list(islice(self._queue, most))
            guess = None if is_taking_turns else self._likely_head()
            try:
                group = await self._lock.transact(partial(self._run, commands, most, guess), guess)
            except Exception as error:
                if isinstance(error, TransactionRejected) and len(commands) > 1:
                    # Too large, or one command is at fault: halve the group until it stands alone. No commit was
                    # sent, so none of it can have taken effect.
                    most = len(commands) // 2
                else:
                    self._answer([error] * len(commands))
                continue
            # Another node fills the pauses between this one's transactions, so it need not write in halves.
            most = _GROUP_COMMANDS if is_taking_turns else _next_group_size(len(self._queue))
            self._mark, self._cache = group.head.mark, group.overlay.known
            self._last_seen = group.overlay.known
            self._cache_bytes += group.size
            self._last_head, self._last_changes = group.head, group.overlay.changed
            self._is_uncontested = group.is_uncontested
            if not group.is_uncontested and len(group.outcomes) > 1:
                self._taking_turns_until = time.monotonic() + _TAKING_TURNS_SECONDS
            self._hot_keys.note(group.overlay.asked)
            self._lock.high_water_mark.advance(group.head.position)
            # First off the queue: if a listener raised with the commands still there, they would run again.
            self._answer(group.outcomes)
            self._committed(group.events)
        self._forgetting = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._forget)

    def _forget(self) -> None:
        self._cache, self._last_seen, self._last_changes, self._cache_bytes = {}, {}, {}, 0

    async def _let_requests_arrive(self) -> None:
        """Other nodes wait while this one holds the head, so it should not hold it while it is busy with requests."""
        waiting, until = 0, time.monotonic() + _LONGEST_GATHERING_SECONDS
        while waiting < len(self._queue) and time.monotonic() < until:
            waiting = len(self._queue)
            await asyncio.sleep(_LULL_SECONDS)

    def _likely_head(self) -> Head | None:
        """A wrong guess wastes a whole attempt, so there is none while another node writes too."""
        last = self._last_head
        is_current = last and last.mark == self._mark and last.position == self._lock.high_water_mark.position
        return last if self._is_uncontested and is_current else None

    def _answer(self, outcomes: Sequence[str | Exception]) -> None:
        for outcome in outcomes:
            answer = self._queue.popleft().answer
            if answer.cancelled():
                continue
            if isinstance(outcome, Exception):
                answer.set_exception(outcome)
            else:
                answer.set_result(outcome)

    async def _run(self, queued: list[_Waiting], most: int, guess: Head | None, session: Session, head: Head) -> _Group:
        head.require_current()
        # More may have come while it waited for the head.
        queued[:] = islice(self._queue, most)
        commands = [waiting.command for waiting in queued]
        is_uncontested = head.mark is not None and head.mark == self._mark
        overlay = Overlay(partial(self._load, session), self._take_cache(is_uncontested), freezes=True)
        group = _Group(overlay, replace(head, mark=secrets.token_hex(12)), is_uncontested)
        now = _next_moment(head.recorded_at)
        receipts: list[Key] = [(KeptReceipt, id) for command in commands if (id := command.receipt_id)]
        # Few commands are retries, so a guess takes their keys to be new too. Inserting their receipts proves it.
        assumed = {key for key in receipts if key not in overlay.known} if head is guess else set()
        overlay.known.update(dict.fromkeys(assumed))
        usual = self._hot_keys.likely() if len(commands) >= _WORTH_READING_AHEAD and not is_uncontested else []
        reads = (key for waiting in queued for key in (*waiting.command.reads, *waiting.guess.known))
        await overlay.prefetch([*receipts, *usual, *reads])
        for waiting in queued:
            await give_way()
            try:
                if fence := waiting.command.fence:
                    await fence(session)
                group.outcomes.append(await self._decide(group, waiting, now))
            except DatabaseError:
                raise
            except Exception as error:
                group.outcomes.append(error)
            if group.is_full:
                break
        unproven = [id for _, id in assumed - overlay.changed.keys()]
        if await self._load(session, KeptReceipt, unproven):
            raise TransactionRejected("A command that wrote nothing was a retry, and is owed its first answer.")
        if any(kind.changes_rarely for kind, _ in overlay.changed):
            group.head = group.head.outdating_caches()
        head_write = group.head.write(self._workspace, over=head if head is guess else None)
        await self._mongo.write([head_write, *self._writes(group, assumed)], session)
        for (event, _), row in zip(group.events, group.rows, strict=True):
            if event.fact.erases_subject:
                await self._mongo.erase(row, session)
        return group

    def _take_cache(self, is_current: bool) -> dict[Key, Document | None]:
        # The attempt takes the cache with it: if it fails, its uncommitted changes are dropped too.
        cache, self._cache, self._mark = self._cache, {}, None
        is_small = self._cache_bytes < _CACHE_BYTES and len(cache) < _CACHE_DOCUMENTS
        if is_current and is_small:
            return cache
        self._cache_bytes = 0
        return {}

    async def _decide(self, group: _Group, waiting: _Waiting, now: datetime) -> str:
        command = waiting.command
        if (id := command.receipt_id) and (kept := await group.overlay.get(KeptReceipt, id)):
            return kept_result(kept, command.fingerprint)

        early = waiting.early if waiting.guess.holds_in(group.overlay) else None
        encoded = early or await _Encoded.of(command, group.overlay)
        decision = encoded.decision
        events = [
            Event(
                workspace=self._workspace,
                position=position,
                recorded_at=now,
                actor=command.actor,
                source=command.source,
                fact=fact,
            )
            for position, fact in enumerate(decision.facts, group.head.position + 1)
        ]
        if not events:
            return decision.result
        if (key := command.idempotency_key) is not None:
            receipt = Receipt(key=key, fingerprint=command.fingerprint, result=decision.result)
            events[-1] = replace(events[-1], receipt=receipt)
        rows: list[Row] = []
        for event, of_fact in zip(events, encoded.fact_rows, strict=True):
            rows.append(event_row(event, of_fact, rows[-1]["hash"] if rows else group.head.hash))

        # Nothing above touched the group and nothing after the fold can fail, so a refusal leaves no trace.
        await group.overlay.fold(events)
        sizes = [event_size(row) for row in rows]
        group.rows += rows
        group.events += zip(events, sizes, strict=True)
        group.size += sum(sizes)
        group.head = replace(group.head, position=events[-1].position, hash=rows[-1]["hash"], recorded_at=now)
        if any(fact.revokes_access for fact in decision.facts):
            group.head = replace(group.head, last_revocation=group.head.position)
        return decision.result

    async def _load(self, session: Session, kind: type[Document], ids: list[str]) -> list[Document]:
        row_ids = [row_id(self._workspace, id) for id in ids]
        rows = await self._mongo.rows_by_id(kind.collection, self._workspace, row_ids, session)
        self._cache_bytes += sum(len(value) for row in rows for value in row.values() if type(value) is str)
        return [read_document(kind, row) for row in rows]

    def _writes(self, group: _Group, new: set[Key]) -> list[Write]:
        workspace = self._workspace
        return [
            *(Write(EVENTS, workspace, row["_id"], row, is_new=True) for row in group.rows),
            *(document_write(workspace, key, after, key in new) for key, after in group.overlay.changed.items()),
        ]


def _next_group_size(writing: int) -> int:
    """Half of those who are writing, the group just committed included.

    One group of all would leave this process idle while MongoDB works. Of two halves, one is answered and heard again
    while the other commits.
    """
    return min(_GROUP_COMMANDS, max(_NOT_WORTH_HALVING, -(-writing // 2)))


class KeyInUse(Conflict):
    def __init__(self, kept: KeptReceipt) -> None:
        super().__init__("This idempotency key was used for a different request. Choose a new key.")
        self.kept = kept


def kept_result(kept: KeptReceipt, fingerprint: str) -> str:
    if kept.fingerprint != fingerprint:
        raise KeyInUse(kept)
    return kept.result


def _next_moment(last: datetime) -> datetime:
    """Now, rounded up to what BSON keeps, and after `last` even if the clock went back.

    Rounding down would date a write before a moment that the caller noted just ahead of it.
    """
    now = datetime.now(UTC)
    return max(now.replace(microsecond=now.microsecond // 1000 * 1000), last) + _MILLISECOND
