"""How long a run holds its workspace's writer. Nothing else about a write is done one at a time.

Under load from one server the writer is always busy, since it shares a core with the requests that it waits behind.
So this gives it whole groups of waiting runs in a process that does nothing else meanwhile.
"""

import asyncio
import statistics
import uuid
from collections.abc import Sequence
from itertools import cycle, islice
from typing import Any

import uvloop

from app.domain.executions.reports import record_execution
from app.domain.executions.requests import RecordExecution
from app.domain.service import Service
from app.infra.settings.server import Settings
from app.server.process import collect_garbage_seldom
from benchmarks.speed.figures import Row
from benchmarks.speed.runs import CLIENTS, runs_of
from benchmarks.speed.stage import Stage


def holding(stage: Stage) -> list[Row]:
    workspace, runs = stage.workspace(), runs_of(stage.lines("airline-runs.jsonl"))
    stage.add_skills(workspace)
    name = workspace.client.send("{ viewer { workspace } }")["viewer"]["workspace"]

    async def measure() -> list[float]:
        settings = Settings(embedding_model="none")
        async with Service.open(settings, stage.mongo_url) as one, Service.open(settings, stage.mongo_url) as other:
            return [await _median_ms(nodes, name, runs, stage.count(60)) for nodes in ([one], [one, other])]

    collect_garbage_seldom()  # As a server does.
    alone, shared = uvloop.run(measure())
    return [
        Row(f"a run holds the writer, in groups of {CLIENTS}", alone, "the aim", 0.5, within=1),
        Row("the same, with two nodes taking turns", shared, "the aim", 0.5, within=1),
    ]


async def _median_ms(nodes: Sequence[Service], workspace: str, runs: list[dict[str, Any]], groups: int) -> float:
    inputs, times = cycle(runs), []
    for node in islice(cycle(nodes), groups):
        requests = [
            RecordExecution.parse(run | {"result": "succeeded", "idempotencyKey": uuid.uuid4().hex})
            for run in islice(inputs, CLIENTS)
        ]
        before = node.store.counters.writer_seconds
        await asyncio.gather(*(record_execution(node.system(workspace), request) for request in requests))
        times.append(1000 * (node.store.counters.writer_seconds - before) / CLIENTS)
    return statistics.median(times)
