"""Measures skill discovery through the API, beside plain baselines. docs/search.md describes the data."""

import argparse
import asyncio
import json
import sys
import tarfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from statistics import median

# Run as a script, it would not find the `benchmarks` package.
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import yaml

from app.domain.skills.discovery import read_task
from app.domain.skills.ranking import WEIGHTS, SkillWeights, ranked
from app.domain.skills.search_index import SKILLS
from app.infra.search.arrays import Floats
from app.infra.search.keywords import USUAL_BM25, Bm25
from benchmarks import baselines
from benchmarks.inside import caller_inside
from benchmarks.scoring import DEPTH, Needs, cross_validated, print_scores, rankings_of, scores_of
from benchmarks.serving import Server, running_server
from living_skills.packages.text import decode_text

_SEARCH = "query($task: String, $first: Int) { searchSkills(task: $task, first: $first) { skill { id } } }"
_SKILLS = """query($first: Int, $after: String) { skills(first: $first, after: $after) {
  nodes { id name description origin { path } } pageInfo { hasNextPage endCursor } } }"""
_RECORD = "mutation($input: RecordExecutionInput!) { recordExecution(input: $input) { id } }"
_LABELLED = yaml.safe_load((Path(__file__).parent / "tasks.yaml").read_bytes())
# No weight or rule may be chosen by these.
_HELD_OUT = yaml.safe_load((Path(__file__).parent / "held_out_tasks.yaml").read_bytes())
_FOLDS = 5
_GRID: Mapping[str, Sequence[object]] = {
    "bm25": [USUAL_BM25, Bm25(k1=2, b=0.9), Bm25(k1=4, b=1), Bm25(k1=8, b=1)],
    "least_keyword_spread": [1, 2, 4, 8],
    "meaning": [1, 1.5, 2],
}
_GRID_WITH_RUNS = {"runs": [0, 20, 40, 80]}


@dataclass(frozen=True)
class Case:
    group: str
    task: str
    # Of skills, by their folders.
    needs: Needs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds discovery-skills.tar.gz and discovery-tasks.jsonl")
    parser.add_argument("--model", default=baselines.MINILM, help="the server's embedding model, or none")
    arguments = parser.parse_args()
    archive, tasks_file = arguments.data / "discovery-skills.tar.gz", arguments.data / "discovery-tasks.jsonl"
    for path in (archive, tasks_file):
        if not path.is_file():
            parser.error(f"there is no {path}")
    given = (json.loads(line) for line in tasks_file.read_bytes().splitlines() if line.strip())
    cases = [Case("SkillsBench", task["task"], [[skill] for skill in task["skills"]]) for task in given]
    cases, held_out = cases + _cases_in(_LABELLED), _cases_in(_HELD_OUT)

    with running_server(embedding_model=arguments.model) as server:
        _import(server, archive)
        skills = server.client.nodes(_SKILLS, ["skills"]) or []
        folders = {skill["id"]: PurePosixPath(skill["origin"]["path"]).name for skill in skills}
        headers = [f"{skill['name']}: {skill['description']}" for skill in skills]
        library = (list(folders.values()), headers, _skill_files(archive))
        methods = _baselines(held_out, *library) | {"Living Skills": _through_the_api(server, held_out, folders)}
        print_scores(methods, [f"held-out {case.group}" for case in held_out])
        methods = _baselines(cases, *library)
        methods["Living Skills"] = before = _through_the_api(server, cases, folders)
        methods["cross-validated"] = asyncio.run(_cross_validate(server, cases, folders, _GRID))
        print_scores(methods, [case.group for case in cases])
        _measure_with_runs(server, cases, folders, before)


def _cases_in(labelled: Mapping[str, Mapping[str, list[str]]]) -> list[Case]:
    return [
        Case(group, task, [need.split() for need in needs])
        for group in ("long", "everyday")
        for task, needs in labelled[group].items()
    ]


def _import(server: Server, archive: Path) -> None:
    start = time.perf_counter()
    server.cli("skill", "import", archive)
    print(f"Imported after {time.perf_counter() - start:.1f} s", flush=True)
    if reason := server.wait_for_index():
        print(f"Search is by keywords only. {reason}")
    print(f"Fully indexed after {time.perf_counter() - start:.1f} s", flush=True)


def _baselines(cases: list[Case], names: list[str], headers: list[str], files: dict[str, str]) -> dict[str, Floats]:
    queries = [case.task for case in cases]
    header_words, meaning = baselines.bm25(queries, headers), baselines.minilm(queries, headers)
    all_words = baselines.bm25(queries, [files[name] for name in names])
    methods = {
        "BM25 of the header": header_words,
        "BM25 of the whole file": all_words,
        "MiniLM of the header": meaning,
        "Their fusion": baselines.fusion(header_words, all_words, meaning, meaning),
    }
    needs = [case.needs for case in cases]
    return {name: scores_of(rankings_of(scores, names), needs) for name, scores in methods.items()}


def _through_the_api(server: Server, cases: list[Case], folders: dict[str, str]) -> Floats:
    found, seconds = [], []
    for case in cases:
        start = time.perf_counter()
        found.append([folders[id] for id in _search(server, case.task)])
        seconds.append(time.perf_counter() - start)
    print(f"A search takes {median(seconds) * 1000:.0f} ms (median)", flush=True)
    return scores_of(found, [case.needs for case in cases])


async def _cross_validate(
    server: Server, cases: list[Case], folders: dict[str, str], grid: Mapping[str, Sequence[object]]
) -> Floats:
    async with caller_inside(server) as caller:
        corpus = await caller.indexes.of(SKILLS, caller.workspace).ready(await caller.position())
        tasks = [await read_task(caller, case.task) for case in cases]

    def score(weights: SkillWeights) -> Floats:
        found = (ranked(corpus, task, corpus.everything(), corpus.everything(), DEPTH, weights) for task in tasks)
        return scores_of([[folders[hit.id] for hit in hits] for hits in found], [case.needs for case in cases])

    return cross_validated(score, WEIGHTS, grid, [f"fold {number % _FOLDS + 1}" for number in range(len(cases))])


def _measure_with_runs(server: Server, cases: list[Case], folders: dict[str, str], before: Floats) -> None:
    """The long tasks become runs too, which can only mislead, so they are not asked for again."""
    ids = {folder: id for id, folder in folders.items()}
    runs = [(case.task, min(need)) for case in cases if case.group == "long" for need in case.needs]
    for task, folder in (*runs, *_LABELLED["runs"].items()):
        server.client.send(_RECORD, input={"skillId": ids[folder], "task": task, "result": "SUCCEEDED"})
    server.wait_for_index()

    with_a_run = list(_LABELLED["everyday"])[: len(_LABELLED["runs"])]
    before = before[[case.group != "long" for case in cases]]
    cases = [case for case in cases if case.group != "long"]
    methods = {
        "before the runs": before,
        "after them": _through_the_api(server, cases, folders),
        "cross-validated": asyncio.run(_cross_validate(server, cases, folders, _GRID_WITH_RUNS)),
    }
    print_scores(methods, [case.group + ", with a similar run" * (case.task in with_a_run) for case in cases])


def _search(server: Server, task: str) -> list[str]:
    return [match["skill"]["id"] for match in server.client.send(_SEARCH, task=task, first=DEPTH)["searchSkills"]]


def _skill_files(archive: Path) -> dict[str, str]:
    with tarfile.open(archive) as tar:
        return {
            PurePosixPath(member.name).parent.name: decode_text(file.read())
            for member in tar
            if member.name.endswith("/SKILL.md") and (file := tar.extractfile(member))
        }


if __name__ == "__main__":
    main()
