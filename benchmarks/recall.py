"""Measures recall through the API, beside plain baselines. docs/recall.md describes the data."""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

# Run as a script, it would not find the `benchmarks` package.
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import yaml

from benchmarks import baselines
from benchmarks.scoring import DEPTH, print_scores, rankings_of
from benchmarks.serving import Server, running_server

_REMEMBER = "mutation($input: RememberInput!) { remember(input: $input) { id } }"
_RECALL = """query($task: String!, $project: String, $first: Int) {
  recall(task: $task, project: $project, first: $first) { content reason } }"""
_PRODUCT = "Living Skills"

# Method → for each question, the texts that it found.
Rankings = dict[str, list[list[str]]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds recall.jsonl and discovery-tasks.jsonl")
    parser.add_argument("--model", default=baselines.MINILM, help="the server's embedding model, or none")
    arguments = parser.parse_args()
    files = [arguments.data / name for name in ("recall.jsonl", "discovery-tasks.jsonl")]
    for path in files:
        if not path.is_file():
            parser.error(f"there is no {path}")
    conversations, tasks = (
        [json.loads(row) for row in path.read_bytes().splitlines() if row.strip()] for path in files
    )

    with running_server(embedding_model=arguments.model) as server:
        _measure_conversations(server, conversations)
        projects = [conversation["id"] for conversation in conversations]
        hinted = sum(any(_recall(server, task["task"], project) for project in projects) for task in tasks)
        print(f"\nUnrelated tasks that get a hint from any of the conversations: {hinted} of {len(tasks)}")
        _measure_lessons(server)


def _measure_conversations(server: Server, conversations: list[dict[str, Any]]) -> None:
    everything: Rankings = defaultdict(list)
    all_relevant = []
    for conversation in conversations:
        memories, questions = conversation["memories"], conversation["questions"]
        methods = _rankings(server, conversation["id"], memories, [question["query"] for question in questions])
        relevant = [[memories[index] for index in question["relevant"]] for question in questions]
        print(f"\n{conversation['id']}: {len(memories)} memories, {len(questions)} questions")
        print_scores(methods, relevant)
        all_relevant += relevant
        for name, rankings in methods.items():
            everything[name] += rankings
    print(f"\nAll {len(all_relevant)} questions")
    print_scores(everything, all_relevant)


def _measure_lessons(server: Server) -> None:
    cases = yaml.safe_load((Path(__file__).parent / "lessons.yaml").read_bytes())
    relevant = [case["lessons"] for case in cases]
    lessons = [lesson for own in relevant for lesson in own]
    methods = _rankings(server, "lessons", lessons, [case["task"] for case in cases])
    print(f"\n{len(lessons)} short lessons, {len(cases)} long tasks")
    print_scores(methods, relevant)
    strays = mean(len(set(found) - set(own)) for found, own in zip(methods[_PRODUCT], relevant, strict=True))
    print(f"{_PRODUCT} gives a task {strays:.1f} lessons of other tasks. The others always give {DEPTH} in all.")


def _rankings(server: Server, project: str, memories: Sequence[str], queries: Sequence[str]) -> Rankings:
    _remember(server, project, memories)
    words, meaning = baselines.bm25(queries, memories), baselines.minilm(queries, memories)
    return {
        "BM25": rankings_of(words, memories),
        "MiniLM": rankings_of(meaning, memories),
        "Their fusion": rankings_of(baselines.fusion(words, meaning), memories),
        _PRODUCT: [_recall(server, query, project) for query in queries],
    }


def _remember(server: Server, project: str, memories: Sequence[str]) -> None:
    for memory in memories:
        server.client.send(_REMEMBER, input={"content": memory, "project": project})
    server.wait_for_index()


def _recall(server: Server, task: str, project: str) -> list[str]:
    return [hint["content"] for hint in server.client.send(_RECALL, task=task, project=project, first=DEPTH)["recall"]]


if __name__ == "__main__":
    main()
