"""Whether reads, memory and restarts keep up as the log grows.

Each size is a database of its own in one MongoDB, with a server of its own, so the two are measured in turns. What is
loaded stays in the directory: a later run reuses it, and an interrupted load goes on.
"""

import random
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil
import uvloop
from pymongo import MongoClient

from app.domain.access.workspaces import FIRST_WORKSPACE
from app.domain.service import Service
from app.infra.settings.server import Settings
from app.infra.store.embedded import embedded_mongo
from app.infra.store.mongo import EMBEDDINGS
from app.server.process import collect_garbage_seldom
from benchmarks.serving import Server, running_server
from benchmarks.speed import history
from benchmarks.speed.figures import Row, timed_ms
from benchmarks.speed.growth_reads import Call, reads
from benchmarks.speed.stage import check
from living_skills.limits import ENV_PREFIX
from projections.catalog import DOCUMENTS

_ROUNDS, _WARM_UP = 23, 2
_QUESTIONS = 40
_RECALL = "query($task: String!, $skill: ID) { recall(task: $task, skillId: $skill, first: 5) { content } }"
_IDLE_PERCENT = 10
_SETTLE_SECONDS = 600
_MEGABYTE = 1e6


@dataclass
class _Installation:
    events: int
    mongo_url: str
    data_dir: Path
    peak_bytes: int = 0

    @property
    def database(self) -> str:
        return f"growth_{self.events}"

    @contextmanager
    def serving(self) -> Iterator[Server]:
        stopped = threading.Event()
        with running_server(self.data_dir, mongo_url=self.mongo_url, mongo_database=self.database) as server:
            threading.Thread(target=self._watch_memory, args=(self._process(), stopped), daemon=True).start()
            try:
                yield server
            finally:
                stopped.set()

    def load(self) -> None:
        """Beside a server, which embeds and does its background work as the events come in."""
        with self.serving() as server:
            server.wait_for_index()
            uvloop.run(self._grow())
            _say(f"Waiting for the server of {self.events:,} events to catch up")
            server.wait_for_index()
            self.settle()

    def settle(self) -> None:
        process, deadline = self._process(), time.monotonic() + _SETTLE_SECONDS
        while process.cpu_percent(interval=1) > _IDLE_PERCENT and time.monotonic() < deadline:
            pass

    def embedding_writes(self) -> int:
        """By MongoDB's own count, since a text that was embedded again would only replace its row."""
        with MongoClient[dict[str, dict[str, dict[str, int]]]](self.mongo_url) as client:
            stats = client[self.database][EMBEDDINGS].aggregate([{"$collStats": {"latencyStats": {}}}])
            return next(stats)["latencyStats"]["writes"]["ops"]

    def memory(self, work: str) -> Row:
        return Row(work, self.peak_bytes / _MEGABYTE, "limit", 800, "MB", within=1)

    def drop_projections(self) -> None:
        with MongoClient[dict[str, object]](self.mongo_url) as client:
            for name in DOCUMENTS:
                client[self.database].drop_collection(name)

    async def _grow(self) -> None:
        began = time.monotonic()
        # Loading makes many short-lived objects and few cycles.
        collect_garbage_seldom()

        def progress(events: int) -> None:
            if events % (20 * history.ROUND) == 0:
                _say(f"{events:,} of {self.events:,} events after {time.monotonic() - began:.0f} s")

        settings = Settings(mongo_database=self.database, embedding_model="none")
        async with Service.open(settings, self.mongo_url) as service:
            await history.grow(service.system(FIRST_WORKSPACE), self.events, progress=progress)

    def _process(self) -> psutil.Process:
        def is_ours(child: psutil.Process) -> bool:
            return "serve" in child.cmdline() and child.environ().get(ENV_PREFIX + "MONGO_DATABASE") == self.database

        return next(filter(is_ours, psutil.Process().children()))

    def _watch_memory(self, process: psutil.Process, stopped: threading.Event) -> None:
        with suppress(psutil.NoSuchProcess):
            while not stopped.wait(0.1):
                self.peak_bytes = max(self.peak_bytes, process.memory_info().rss)


def measure(data_dir: Path, sizes: Sequence[int]) -> list[Row]:
    data_dir.mkdir(parents=True, exist_ok=True)
    with embedded_mongo(data_dir, announce=_say) as url, ExitStack() as running:
        small, large = both = [_Installation(size, url, data_dir / f"server-{size}") for size in sizes]
        for installation in both:
            installation.load()
        servers = [running.enter_context(small.serving())]
        servers[0].wait_for_index()
        restart = _restart(large, running, servers)
        for installation in both:
            installation.settle()
        rows = [*_reads(servers, sizes), *_recall(servers, sizes), *restart]
        rows.append(large.memory("the server's peak memory, without mongod"))
        rows.append(_rebuild(servers[1], f"rebuild {large.events:,} events, over sound projections"))
        rows.append(large.memory("the same peak, with that rebuild"))
        small.drop_projections()
        return [*rows, _rebuild(servers[0], f"rebuild {small.events:,} events, from nothing")]


def _restart(installation: _Installation, running: ExitStack, servers: list[Server]) -> list[Row]:
    """Adds the started server to `servers`. MongoDB has stayed up."""
    writes, began = installation.embedding_writes(), time.monotonic()
    servers.append(server := running.enter_context(installation.serving()))
    question = history.lesson(random.Random(0))
    while not server.client.send(_RECALL, task=question, skill=history.HOT)["recall"]:
        time.sleep(0.1)
    answering = time.monotonic() - began
    keyword_only = server.wait_for_index()
    whole = time.monotonic() - began
    return [
        Row("restart, until recall answers", answering, unit="s"),
        Row("restart, until all is searchable", whole, unit="s", note=keyword_only or ""),
        Row("restart, batches embedded again", installation.embedding_writes() - writes, unit="batches"),
    ]


def _reads(servers: list[Server], sizes: Sequence[int]) -> Iterator[Row]:
    def send(server: Server, rounds: Iterator[list[Call]]) -> None:
        for call in next(rounds):
            server.client.send(call.text, **call.variables)

    plans, at_largest = list(map(_rounds_of_reads, servers, sizes)), {}
    for work in plans[0][0]:
        turns = [
            partial(send, server, iter([calls[work] for calls in plan]))
            for server, plan in zip(servers, plans, strict=True)
        ]
        before, after = _in_turns(turns, _ROUNDS)
        yield Row(f"{work}, at {sizes[1]:,} events", after, f"at {sizes[0]:,}", before, within=1.5)
        at_largest[work] = after
    yield Row(
        "the hot skill's graph",
        at_largest["graph, hot skill"],
        "its page",
        at_largest["skill page, hot skill"],
        within=3,
    )


def _rounds_of_reads(server: Server, size: int) -> list[dict[str, list[Call]]]:
    """Each has its own T and ordinary skill. What one T costs depends on how near it happens to be to a checkpoint."""
    count = _WARM_UP + _ROUNDS
    first = size // 2 // history.ROUND * history.ROUND + history.ROUND // 2
    positions = [first + number * history.ROUND % (size - first) for number in range(count)]
    return [reads(position, _moment(server, position)) for position in positions]


def _recall(servers: list[Server], sizes: Sequence[int]) -> Iterator[Row]:
    def ask(server: Server, chance: random.Random, skill: str | None) -> None:
        server.client.send(_RECALL, task=history.lesson(chance), skill=skill)

    for seed, (work, skill) in enumerate((("recall", None), ("recall for the hot skill", history.HOT)), 1):
        before, after = _in_turns([partial(ask, server, random.Random(seed), skill) for server in servers], _QUESTIONS)
        yield Row(f"{work}, at {sizes[1] // 10:,} memories", after, f"at {sizes[0] // 10:,}", before, within=3)


def _rebuild(server: Server, work: str) -> Row:
    began = time.monotonic()
    report = server.client.send("mutation { rebuild { events differing problems } }")["rebuild"]
    check(not report["problems"], "; ".join(report["problems"][:3]))
    note = f"{report['differing']:,} documents written"
    return Row(work, report["events"] / (time.monotonic() - began), unit="events/s", note=note)


def _in_turns(works: Sequence[Callable[[], None]], rounds: int) -> list[float]:
    """The median of each. Whatever else the machine does slows all of them alike."""
    times = [[timed_ms(work) for work in works] for _ in range(_WARM_UP + rounds)]
    return [statistics.median(column) for column in zip(*times[_WARM_UP:], strict=True)]


def _moment(server: Server, position: int) -> str:
    query = "query($after: Long) { events(after: $after, first: 1) { nodes { recordedAt } } }"
    return str(server.client.send(query, after=position - 1)["events"]["nodes"][0]["recordedAt"])


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
