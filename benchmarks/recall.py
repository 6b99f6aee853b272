"""Measures recall through the API, beside plain baselines. docs/recall.md describes the data."""

import argparse
import asyncio
import json
import random
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

# Run as a script, it would not find the `benchmarks` package.
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import yaml

from app.domain.knowledge.relevance import WEIGHTS, Query, RecallWeights, fits
from app.domain.knowledge.search_index import KNOWLEDGE, PASSAGES
from app.infra.search.arrays import Floats
from app.infra.search.filters import having
from app.infra.store.view import Selection
from benchmarks import baselines
from benchmarks.inside import caller_inside
from benchmarks.scoring import DEPTH, Needs, cross_validated, print_scores, rankings_of, scores_of
from benchmarks.serving import Server, running_server
from projections.knowledge import Knowledge

_REMEMBER = "mutation($input: RememberInput!) { remember(input: $input) { id } }"
_RECALL = """query($task: String!, $project: String, $first: Int) {
  recall(task: $task, project: $project, first: $first) { content reason } }"""
_PRODUCT = "Living Skills"
_GRID: Mapping[str, Sequence[object]] = {
    "finalists": [40, 60],
    "cosine": [0, 0.15, 0.3],
    "keywords": [0, 0.1, 0.2],
    "neighbours": [0, 0.25, 0.5, 0.75],
}

# Method → for each question, the texts that it found.
Rankings = dict[str, list[list[str]]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds recall.jsonl and discovery-tasks.jsonl")
    parser.add_argument("--model", default=baselines.MINILM, help="the server's embedding model, or none")
    parser.add_argument("--shuffle", action="store_true", help="remember in a random order, so neighbours mean nothing")
    arguments = parser.parse_args()
    files = [arguments.data / name for name in ("recall.jsonl", "discovery-tasks.jsonl")]
    for path in files:
        if not path.is_file():
            parser.error(f"there is no {path}")
    conversations, tasks = (
        [json.loads(row) for row in path.read_bytes().splitlines() if row.strip()] for path in files
    )

    with running_server(embedding_model=arguments.model) as server:
        if arguments.shuffle:
            conversations = list(map(_shuffled, conversations))
        _measure_conversations(server, conversations)
        projects = [conversation["id"] for conversation in conversations]
        hinted = sum(any(_recall(server, task["task"], project) for project in projects) for task in tasks)
        print(f"\nUnrelated tasks that get a hint from any of the conversations: {hinted} of {len(tasks)}")
        _measure_lessons(server)


def _shuffled(conversation: dict[str, Any]) -> dict[str, Any]:
    memories = conversation["memories"]
    order = random.Random(0).sample(range(len(memories)), len(memories))
    questions = [{**each, "relevant": list(map(order.index, each["relevant"]))} for each in conversation["questions"]]
    return {**conversation, "memories": [memories[index] for index in order], "questions": questions}


def _measure_conversations(server: Server, conversations: list[dict[str, Any]]) -> None:
    rankings: Rankings = {}
    projects: list[str] = []
    queries: list[str] = []
    needs: list[Needs] = []
    for conversation in conversations:
        memories, questions = conversation["memories"], conversation["questions"]
        asked = [question["query"] for question in questions]
        for name, found in _rankings(server, conversation["id"], memories, asked).items():
            rankings.setdefault(name, []).extend(found)
        projects += [conversation["id"]] * len(asked)
        queries += asked
        needs += [[[text] for text in {memories[index] for index in each["relevant"]}] for each in questions]
    methods = {name: scores_of(found, needs) for name, found in rankings.items()}
    methods["cross-validated"] = asyncio.run(_cross_validate(server, projects, queries, needs))
    print_scores(methods, projects, with_total=True)


async def _cross_validate(server: Server, projects: list[str], texts: list[str], needs: list[Needs]) -> Floats:
    """It leaves out one conversation at a time."""
    async with caller_inside(server) as caller:
        items = await caller.indexes.of(KNOWLEDGE, caller.workspace).ready(await caller.position())
        contents = {item.id: item.content for item in await caller.view.find(Selection(Knowledge))}
        queries = [Query(text, await caller.indexes.model.embed_query(text, PASSAGES)) for text in texts]

    def score(weights: RecallWeights) -> Floats:
        found = (
            fits(items, query, having(items, "project", project), DEPTH, weights)
            for query, project in zip(queries, projects, strict=True)
        )
        return scores_of([[contents[items.items[fit.slot]] for fit in own if fit.is_relevant] for own in found], needs)

    return cross_validated(score, WEIGHTS, _GRID, projects)


def _measure_lessons(server: Server) -> None:
    cases = yaml.safe_load((Path(__file__).parent / "lessons.yaml").read_bytes())
    relevant = [case["lessons"] for case in cases]
    lessons = [lesson for own in relevant for lesson in own]
    methods = _rankings(server, "lessons", lessons, [case["task"] for case in cases])
    needs = [[[lesson] for lesson in own] for own in relevant]
    print_scores({name: scores_of(found, needs) for name, found in methods.items()}, ["long tasks"] * len(cases))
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
