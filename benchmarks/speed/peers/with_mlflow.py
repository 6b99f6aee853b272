"""Times MLflow through its own client. It reads its work as JSON, and prints the result as JSON."""

import itertools
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mlflow
import mlflow.genai
from mlflow.exceptions import MlflowException

_WARM_UP = 5


def register(library: str) -> dict[str, float]:
    """One call a skill. Its bulk import takes only Git, and stores where the files are instead of the files."""
    folders = sorted(file.parent for file in Path(library).rglob("SKILL.md"))
    mlflow.genai.search_skills()
    refused, began = 0, time.perf_counter()
    for folder in folders:
        try:
            mlflow.genai.register_skill(source=str(folder))
        except MlflowException as error:
            if error.error_code != "INVALID_PARAMETER_VALUE":
                raise
            refused += 1
    assert refused < len(folders) / 2, f"{refused} of {len(folders)} skills were refused"
    return {"seconds": time.perf_counter() - began, "refused": refused}


def read(first: int, rounds: int) -> dict[str, float]:
    client = mlflow.MlflowClient()
    page = client.search_skills(max_results=first)
    assert len(page) == first
    names = itertools.cycle(skill.name for skill in page)
    return {
        "one": _median_ms(lambda: client.get_skill(name=next(names)), rounds),
        "page": _median_ms(lambda: client.search_skills(max_results=first), rounds),
    }


def trace(runs: list[dict[str, Any]], rounds: int) -> float:
    experiment, inputs = mlflow.set_experiment("runs"), itertools.cycle(runs)

    def record() -> None:
        run = next(inputs)
        with mlflow.start_span(run["skillId"], "AGENT") as root:
            root.set_inputs({"task": run["task"]})
            for step in run["steps"]:
                with mlflow.start_span(step["tool"], "TOOL") as span:
                    span.set_inputs(step["input"])
                    span.set_outputs(step["output"])
            root.set_outputs(run["result"])

    median = _median_ms(record, rounds)
    traces = mlflow.search_traces(locations=[experiment.experiment_id], return_type="list")
    assert [len(each.data.spans) for each in traces] == [len(runs[0]["steps"]) + 1] * (_WARM_UP + rounds)
    return median


def _median_ms(work: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(_WARM_UP + rounds):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times[_WARM_UP:])


if __name__ == "__main__":
    given = json.load(sys.stdin)
    mlflow.set_tracking_uri(given.pop("url"))
    print(json.dumps({"register": register, "read": read, "trace": trace}[given.pop("work")](**given)))
