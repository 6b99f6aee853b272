"""Background work under leases, so that any number of nodes is safe.

What is to be done is always read from the projections or the log, never kept in memory. So work that a node left
unfinished is found again, by another node or after a restart.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Coroutine, Sequence
from dataclasses import dataclass, replace
from typing import Any

from app.domain.access.caller import Caller
from app.infra.store.leases import Lease
from app.infra.store.ledger import LEDGER
from app.infra.store.log import EventFilter
from app.infra.store.mongo import DatabaseError
from app.infra.store.store import Store
from living_skills.errors import Unavailable
from projections.events import Event

log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.5


@dataclass(frozen=True)
class Job:
    id: str
    # The service itself. Its commits are refused once another node has taken the job over.
    caller: Caller
    lease: Lease

    @property
    def attempt(self) -> int:
        """Above 1, an earlier attempt failed or its node died."""
        return self.lease.attempt

    async def unless_logged(self, ending: EventFilter, after: int, work: Coroutine[Any, Any, None]) -> None:
        """Does the work, and stops it at once if such an event is logged past that position."""

        async def watch() -> None:
            with contextlib.suppress(Unavailable):
                async with contextlib.aclosing(self.caller.workspace.feed.follow(ending, after)) as feed:
                    await anext(feed)
                    working.cancel()

        working, watching = asyncio.create_task(work), asyncio.create_task(watch())
        try:
            await asyncio.wait([working])
        finally:
            working.cancel()
            watching.cancel()
            await asyncio.gather(working, watching, return_exceptions=True)
        if not working.cancelled():
            working.result()


@dataclass(frozen=True, kw_only=True, eq=False)
class JobType:
    name: str
    # The ids of the jobs that need work now, most urgent first.
    pending: Callable[[Caller], Awaitable[Sequence[str]]]
    # Must leave the job no longer pending. It may be cancelled at any point, and then runs again.
    work: Callable[[Job], Awaitable[None]]
    # The types of event that can make a job pending.
    woken_by: Collection[str] = ()
    # For work that becomes due with time alone: how often to check.
    every_seconds: float | None = None
    # For work that is in no log: the workspaces that have some now. It is asked twice a second.
    found_in: Callable[[Store], Awaitable[Sequence[str]]] | None = None
    # A pause before checking, so that a burst of events is handled at once.
    settle_seconds: float = 0
    # Jobs that one node runs together, over all workspaces.
    at_once: int = 4


def following(
    name: str,
    types: Collection[str],
    handle: Callable[[Caller, list[Event]], Awaitable[None]],
    settle_seconds: float = 0,
) -> JobType:
    """A job type that hands over every event of these types, in order and at least once, a page at a time."""

    async def pages(caller: Caller, only: EventFilter, after: int, up_to: int) -> AsyncIterator[int]:
        async for events in caller.workspace.log.pages(only, after=after, up_to=up_to):
            await handle(caller, events)
            yield events[-1].position

    return _follower(name, types, pages, settle_seconds)


def following_skills(
    name: str, types: Collection[str], handle: Callable[[Caller, list[str]], Awaitable[None]], settle_seconds: float
) -> JobType:
    """Likewise, but it hands over only the ids of the events' skills, and so need not read the events."""

    async def pages(caller: Caller, only: EventFilter, after: int, up_to: int) -> AsyncIterator[int]:
        async for skills, position in caller.workspace.log.pages_of_skills(only, after, up_to):
            await handle(caller, skills)
            yield position

    return _follower(name, types, pages, settle_seconds)


def _follower(
    name: str,
    types: Collection[str],
    pages: Callable[[Caller, EventFilter, int, int], AsyncIterator[int]],
    settle_seconds: float,
) -> JobType:
    """`pages` handles the events between two positions, and yields how far it has come."""
    only = EventFilter(types=list(types))

    async def pending(caller: Caller) -> list[str]:
        after = await caller.workspace.leases.checkpoint(name)
        return [name] if await caller.workspace.log.read(only, after=after, limit=1) else []

    async def work(job: Job) -> None:
        workspace = job.caller.workspace
        after = await workspace.leases.checkpoint(name)
        async for position in pages(job.caller, only, after, await workspace.position()):
            # A handler may take the fence's refusal for an ordinary conflict, and return with its work undone.
            await workspace.leases.check(job.lease)
            await workspace.leases.advance(name, position)

    return JobType(name=name, pending=pending, work=work, woken_by=frozenset(types), settle_seconds=settle_seconds)


_Queue = tuple[JobType, str]


class Scheduler:
    """A local commit wakes its job types at once. A sweep finds what other nodes left, and what fell due."""

    def __init__(
        self, store: Store, system: Callable[[str], Caller], job_types: Sequence[JobType], lease_seconds: float
    ) -> None:
        self._store = store
        self._system = system
        self._job_types = job_types
        self._lease_seconds = lease_seconds
        self._slots = {job_type: asyncio.Semaphore(job_type.at_once) for job_type in job_types}
        self._tasks: set[asyncio.Task[None]] = set()
        # Queues that are being polled, and whether each was woken again meanwhile.
        self._polling: dict[_Queue, bool] = {}
        self._running: set[tuple[_Queue, str]] = set()
        # The position at which a queue was last seen to have nothing to do, and when it was last swept.
        self._idle_at: dict[_Queue, int] = {}
        self._swept: dict[_Queue, float] = {}
        self._stopped = False

    async def run(self) -> None:
        """Until it is cancelled."""
        self._store.on_commit = self._committed
        pause = min(
            [self._lease_seconds, *(job_type.every_seconds for job_type in self._job_types if job_type.every_seconds)]
        )
        for job_type in self._job_types:
            if job_type.found_in:
                self._spawn(self._look_for(job_type, job_type.found_in))
        try:
            while True:
                try:
                    await self._sweep()
                except DatabaseError as error:
                    log.warning("Could not look for background work, and will try again: %s", error)
                await asyncio.sleep(pause)
        finally:
            self._stopped = True
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _look_for(self, job_type: JobType, found_in: Callable[[Store], Awaitable[Sequence[str]]]) -> None:
        while True:
            # The sweep reports an outage.
            with contextlib.suppress(DatabaseError):
                for workspace in await found_in(self._store):
                    self._wake((job_type, workspace))
            await asyncio.sleep(_LOOK_SECONDS)

    async def _sweep(self) -> None:
        now = time.monotonic()
        positions = await self._store.positions()
        positions.pop(LEDGER, None)
        for workspace, position in positions.items():
            for job_type in self._job_types:
                queue = (job_type, workspace)
                is_due = job_type.every_seconds and now - self._swept.get(queue, -1e9) >= job_type.every_seconds
                if is_due or (job_type.woken_by and self._idle_at.get(queue) != position):
                    self._swept[queue] = now
                    if not await self._start_pending(queue):
                        self._idle_at[queue] = position

    def _committed(self, workspace: str, types: set[str]) -> None:
        for job_type in self._job_types:
            if not types.isdisjoint(job_type.woken_by):
                self._wake((job_type, workspace))

    def _wake(self, queue: _Queue) -> None:
        if queue not in self._polling:
            self._spawn(self._poll(queue))
        self._polling[queue] = True

    async def _poll(self, queue: _Queue) -> None:
        try:
            while self._polling[queue]:
                await asyncio.sleep(queue[0].settle_seconds)
                self._polling[queue] = False
                await self._start_pending(queue)
        finally:
            del self._polling[queue]

    async def _start_pending(self, queue: _Queue) -> bool:
        """Whether there is, or may be, work."""
        job_type, workspace = queue
        try:
            ids = await job_type.pending(self._system(workspace))
        except Exception as error:
            log.warning("Could not look for %s work in %s, and will try again: %r", job_type.name, workspace, error)
            return True
        for id in ids:
            if (queue, id) not in self._running:
                self._running.add((queue, id))
                self._spawn(self._run_job(queue, id))
        return bool(ids)

    async def _run_job(self, queue: _Queue, id: str) -> None:
        job_type, workspace = queue
        caller = self._system(workspace)
        try:
            async with self._slots[job_type]:
                lease = await caller.workspace.leases.take(f"{job_type.name}:{id}", self._lease_seconds)
                if lease and await self._work_under(lease, job_type, id, caller):
                    self._wake(queue)
        except Exception as error:
            # The lease is left to run out, which spaces the attempts.
            log.warning("The %s job %s in %s failed, and will be tried again: %r", job_type.name, id, workspace, error)
        finally:
            self._running.discard((queue, id))

    async def _work_under(self, lease: Lease, job_type: JobType, id: str, caller: Caller) -> bool:
        """Whether the work was finished."""
        leases = caller.workspace.leases

        async def work() -> None:
            # Another node may have finished it just before the lease was taken.
            if id in await job_type.pending(caller):
                await job_type.work(Job(id, replace(caller, workspace=caller.workspace.fenced(lease)), lease))

        working = asyncio.create_task(work())
        try:
            while not (await asyncio.wait([working], timeout=self._lease_seconds / 3))[0]:
                with contextlib.suppress(DatabaseError):
                    if not await leases.renew(lease, self._lease_seconds):
                        return False
            working.result()
        finally:
            working.cancel()
            await asyncio.wait([working])
            # A stopping node hands its work over at once.
            if working.cancelled() or not working.exception():
                with contextlib.suppress(DatabaseError):
                    await leases.release(lease)
        return True

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        if self._stopped:
            work.close()
            return
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
