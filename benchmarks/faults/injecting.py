"""The faults. Each returns once what it broke is running again."""

import asyncio
import random
import signal
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field

import psutil
from pymongo.errors import OperationFailure, PyMongoError

from app.store.mongo import HEADS, LEASES
from benchmarks.faults.nodes import DATABASE, LEASE_SECONDS, WORKSPACE, Node
from benchmarks.faults.processes import until
from benchmarks.faults.replicas import Client, ReplicaSet, Row
from benchmarks.faults.subscribers import Subscriber
from benchmarks.faults.writers import SKILLS, Writer

KILL_NODE, KILL_IN_TRANSACTION = "node killed", "node killed inside a transaction"
FREEZE, KILL_PRIMARY, STALL = "node frozen past its lease", "primary killed", "subscribers stalled"
KINDS = (KILL_NODE, KILL_IN_TRANSACTION, FREEZE, KILL_PRIMARY, STALL)
_STALL_SECONDS = 2
_WRITE_CONFLICT = 112


def schedule(seed: int, count: int) -> list[str]:
    """Rounds of one fault of each kind, each round shuffled."""
    chance = random.Random(seed)
    return [kind for _ in range(0, count, len(KINDS)) for kind in chance.sample(KINDS, len(KINDS))][:count]


@dataclass
class Injector:
    replicas: ReplicaSet
    nodes: Sequence[Node]
    subscribers: Sequence[Subscriber]
    writer_on: Callable[[Sequence[Node]], Writer]
    # Returns once the writes that go with the current fault are acknowledged.
    share_written: Callable[[], Awaitable[None]]
    chance: random.Random
    # By kind of fault: seconds from each fault until a new write was acknowledged.
    resumed_after: dict[str, list[float]] = field(default_factory=dict)
    leases_taken_over: int = 0

    async def inject(self, kind: str) -> None:
        await {
            KILL_NODE: self._kill_node,
            KILL_IN_TRANSACTION: self._kill_in_transaction,
            FREEZE: self._freeze,
            KILL_PRIMARY: self._kill_primary,
            STALL: self._stall,
        }[kind]()

    async def _kill_node(self) -> None:
        await self._kill(self.chance.choice(self.nodes), KILL_NODE, time.monotonic())

    async def _kill_in_transaction(self) -> None:
        node = self.chance.choice(self.nodes)

        async def frozen_at() -> float | None:
            primary = (await self.replicas.whole()).client
            for _ in range(20):
                with suppress(PyMongoError):
                    if await _open_transactions(primary, node):
                        node.process.send_signal(signal.SIGSTOP)
                        moment = time.monotonic()
                        if await _holds_the_head(primary, node):
                            return moment
                node.process.send_signal(signal.SIGCONT)
                await asyncio.sleep(0.01)
            return None

        # The clock starts at the freeze, since that is when writes stop.
        moment = await until(frozen_at, f"{node.name} to be caught holding the head", pause=0)
        await self._kill(node, KILL_IN_TRANSACTION, moment)

    async def _kill(self, node: Node, kind: str, since: float) -> None:
        node.process.kill()
        await asyncio.to_thread(node.process.wait)
        await self._time_a_write(kind, since, self._others(node))
        await node.start()

    async def _freeze(self) -> None:
        leases = (await self.replicas.whole()).client[DATABASE][LEASES]
        running = {"holder": {"$exists": True}, "$expr": {"$gt": ["$expires_at", "$$NOW"]}}

        async def frozen_holder() -> tuple[Node, Row] | None:
            with suppress(PyMongoError):
                lease = await leases.find_one(running, {"holder": True})
                for node in self.nodes:
                    if lease and f":{node.process.pid}:" in lease["holder"]:
                        node.process.send_signal(signal.SIGSTOP)
                        await asyncio.sleep(0.1)  # Its release may be on the way.
                        if await leases.find_one(lease):
                            return node, lease
            for node in self.nodes:
                node.process.send_signal(signal.SIGCONT)
            return None

        node, lease = await until(frozen_holder, "a node to be caught holding a lease", pause=0.01)
        thaw_at = time.monotonic() + LEASE_SECONDS + 1

        async def is_taken_over() -> bool:
            with suppress(PyMongoError):
                return not await leases.find_one(lease)
            return False

        await self._time_a_write(FREEZE, thaw_at - LEASE_SECONDS - 1.1, self._others(node))
        await asyncio.sleep(thaw_at - time.monotonic())
        # If the frozen node had all but finished, nobody needs its lease.
        with suppress(TimeoutError):
            await asyncio.wait_for(until(is_taken_over, "the lease to be taken over"), 2 * LEASE_SECONDS)
            self.leases_taken_over += 1
        node.process.send_signal(signal.SIGCONT)

    async def _kill_primary(self) -> None:
        primary = await self.replicas.whole()
        primary.process.kill()
        since = time.monotonic()
        await asyncio.to_thread(primary.process.wait)
        await self._time_a_write(KILL_PRIMARY, since, self.nodes)
        primary.start()
        await self.replicas.whole()

    async def _stall(self) -> None:
        for subscriber in self.subscribers:
            subscriber.reading.clear()
        await asyncio.gather(asyncio.sleep(_STALL_SECONDS), self.share_written())
        for subscriber in self.subscribers:
            subscriber.reading.set()

    async def _time_a_write(self, kind: str, since: float, nodes: Sequence[Node]) -> None:
        """A new write, since a retry of an older one could be answered from its receipt."""
        with closing(self.writer_on(nodes)) as writer:
            await writer.whole_run(SKILLS[0])
        self.resumed_after.setdefault(kind, []).append(time.monotonic() - since)

    def _others(self, node: Node) -> list[Node]:
        return [other for other in self.nodes if other is not node]


async def _open_transactions(primary: Client, node: Node) -> set[tuple[bytes, int]]:
    """Those that came over the node's own connections."""
    stages: list[Row] = [
        {"$currentOp": {"allUsers": True, "idleSessions": True}},
        {"$match": {"transaction.timeOpenMicros": {"$exists": True}}},
        {"$project": {"client": True, "lsid.id": True, "transaction.parameters.txnNumber": True}},
    ]
    found = await (await primary.admin.aggregate(stages)).to_list()
    links = psutil.Process(node.process.pid).net_connections("tcp4") if found else []
    own = {f"{link.laddr[0]}:{link.laddr[1]}" for link in links if link.laddr}
    return {
        (bytes(one["lsid"]["id"]), one["transaction"]["parameters"]["txnNumber"])
        for one in found
        if one.get("client") in own
    }


async def _holds_the_head(primary: Client, node: Node) -> bool:
    """The frozen node has a transaction open both before and after a rival's write to the head is turned away."""
    await asyncio.sleep(0.1)  # Its commit may be on the way.
    if not (before := await _open_transactions(primary, node)):
        return False
    async with primary.start_session() as session:
        await session.start_transaction()  # Never committed: leaving the session aborts it.
        try:
            await primary[DATABASE][HEADS].update_one({"_id": WORKSPACE}, {"$set": {"rival": 1}}, session=session)
        except OperationFailure as error:
            return error.code == _WRITE_CONFLICT and bool(before & await _open_transactions(primary, node))
    return False
