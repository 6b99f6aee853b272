"""From a commit to its subscribers: one on another node, and a thousand at once."""

import resource
import selectors
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime
from operator import sub
from typing import NamedTuple

from benchmarks.serving import Server, running_server
from benchmarks.speed.figures import Row
from benchmarks.speed.runs import RECORD
from benchmarks.speed.stage import Stage, check, connect
from benchmarks.speed.wire import Subscriber

_FOLLOW = """subscription($after: Long) {
  timeline(filter: {types: ["skill.execution.completed"]}, after: $after) {
    position type subject summary recordedAt } }"""
_RUN = {"skillId": "skill-0", "result": "SUCCEEDED"}
_EVENTS_A_SECOND = 10
_QUIET_SECONDS = 2


class _Delay(NamedTuple):
    """Medians, until the last subscriber has the event."""

    from_request_ms: float
    from_commit_ms: float


def across_nodes(stage: Stage) -> list[Row]:
    workspace, events = stage.workspace(), stage.count(100)
    stage.add_skills(workspace)
    with running_server(mongo_url=stage.mongo_url) as other:
        other.wait_for_index()
        ours = _last_has_it(workspace, other.client.url, 1, events)
    floor = "a bare insert to a change stream", _change_stream_ms(stage, events)
    return [
        Row("commit to a subscriber on another node", ours.from_commit_ms, *floor, within=3),
        Row("the same, from sending the mutation", ours.from_request_ms, *floor),
    ]


def fan_out(stage: Stage) -> list[Row]:
    workspace, subscribers, events = stage.workspace(), stage.count(1000), stage.count(100)
    stage.add_skills(workspace)
    one, many = (
        _last_has_it(workspace, workspace.client.url, count, events).from_request_ms for count in (1, subscribers)
    )
    work = f"the last of {subscribers:,} subscribers, at {_EVENTS_A_SECOND} events/s"
    return [Row(work, many, "one subscriber", one, within=30, note="none missed")]


def allow_many_sockets() -> None:
    """Servers that start later inherit the limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and soft < 4096:
        resource.setrlimit(resource.RLIMIT_NOFILE, (4096 if hard == resource.RLIM_INFINITY else min(4096, hard), hard))


def _last_has_it(workspace: Server, url: str, count: int, events: int) -> _Delay:
    with ExitStack() as stack, connect(workspace) as api, selectors.DefaultSelector() as waiting:
        after = workspace.client.send("{ status { position } }")["status"]["position"]
        subscribers = [
            stack.enter_context(Subscriber(url, workspace.client.token, _FOLLOW, after=after)) for _ in range(count)
        ]
        # Whoever has had one event is live.
        api(RECORD, input=_RUN)
        for subscriber in subscribers:
            waiting.register(subscriber, selectors.EVENT_READ, subscriber)
            while not subscriber.results():
                subscriber.read()

        def listen(seconds: float) -> bool:
            ready = waiting.select(seconds)
            for key, _ in ready:
                key.data.read()
            return bool(ready)

        # On a schedule that does not wait for answers: a server that falls behind is charged for it.
        sent, start = [], time.perf_counter()
        epoch = time.time() - start
        for number in range(1, events + 1):
            while (wait := start + number / _EVENTS_A_SECOND - time.perf_counter()) > 0:
                listen(wait)
            sent.append(time.perf_counter())
            api.send(RECORD, input=_RUN)
        while listen(_QUIET_SECONDS):
            pass
        runs = [api.receive()["id"] for _ in sent]
        received = [subscriber.results() for subscriber in subscribers]
    for results in received:
        check(len(results) == events, f"a subscriber got {len(results)} of {events} events")
        in_order = all(event["subject"].endswith(run) for (_, event), run in zip(results, runs, strict=True))
        check(in_order, "a subscriber got other events, or in another order")
    arrived = [max(results[number][0] for results in received) for number in range(events)]
    # An event's time is taken as its transaction begins, and rounded up by at most a millisecond.
    begun = [datetime.fromisoformat(event["recordedAt"]).timestamp() - 0.001 - epoch for _, event in received[0]]
    return _Delay(*(1000 * statistics.median(map(sub, arrived, starts)) for starts in (sent, begun)))


def _change_stream_ms(stage: Stage, events: int) -> float:
    """At the same pace, from the start of an insert until a waiting reader has it."""
    with stage.bare_collection() as collection, collection.watch() as stream, ThreadPoolExecutor(1) as reader:

        def arrival() -> float:
            next(stream)
            return time.perf_counter()

        times = []
        for _ in range(events):
            arrived = reader.submit(arrival)
            time.sleep(1 / _EVENTS_A_SECOND)
            began = time.perf_counter()
            collection.insert_one(dict(_RUN))
            times.append(arrived.result() - began)
    return 1000 * statistics.median(times)
