"""Importing a library and reading it, beside MLflow's skill registry."""

import itertools
import json
import time
from contextlib import nullcontext

from benchmarks.speed.figures import Row, in_turns, turn_of
from benchmarks.speed.stage import Stage, check, connect

# What MLflow's Skill holds, as nearly as ours can say it.
_FIELDS = "id name description archived owner createdAt updatedAt current { version }"
_ONE = f"query($id: ID!) {{ skill(id: $id) {{ {_FIELDS} }} }}"
_PAGE = f"query($first: Int) {{ skills(first: $first) {{ nodes {{ {_FIELDS} }} pageInfo {{ endCursor }} }} }}"
_CHANGES = [
    f'mutation($id: ID!) {{ {verb}Skill(id: $id, reason: "A test.") {{ id }} }}' for verb in ("archive", "restore")
]


def importing(stage: Stage) -> list[Row]:
    workspace, skills = stage.workspace(), len(list(stage.library.rglob("SKILL.md")))
    began = time.perf_counter()
    results = json.loads(workspace.cli("skill", "import", stage.library, "--include-supporting", "--json"))["skills"]
    stored = time.perf_counter() - began
    keyword_only = workspace.wait_for_index("findablePosition")
    findable = time.perf_counter() - began
    workspace.wait_for_index()
    embedded = time.perf_counter() - began
    check(not keyword_only, str(keyword_only))
    imported = sum(not result["error"] for result in results)
    check(imported == skills, f"{imported} of {skills} skills were imported")
    stage.imported = workspace

    peer = stage.peers.register_skills(stage.library) if stage.peers else {}
    note = f"MLflow refused {peer['refused']}" if peer.get("refused") else ""
    return [
        Row(f"import {skills} skills", stored, "MLflow", peer.get("seconds"), "s", faster=10, note=note),
        Row("the same, until all can be found by meaning", findable, unit="s"),
        Row("the same, until all of their instructions are embedded", embedded, unit="s"),
    ]


def reading(stage: Stage) -> list[Row]:
    if not (workspace := stage.imported):
        workspace = stage.workspace()
        workspace.cli("skill", "import", stage.library)
        workspace.wait_for_index()
    first, turns = stage.count(100), stage.count(20)
    with (
        connect(workspace) as api,
        stage.peers.reading(stage.library, first) if stage.peers else nullcontext(()) as peer,
    ):
        ids = itertools.cycle([skill["id"] for skill in api(_PAGE, first=first)["nodes"]])
        changed = api(_PAGE, first=first + 1)["nodes"][-1]["id"]
        read = turn_of(lambda: check(api(_ONE, id=next(ids)), "a skill is missing"))
        list_ = turn_of(lambda: check(len(api(_PAGE, first=first)["nodes"]) == first, "a page is short"))
        changes = itertools.cycle(_CHANGES)

        def list_after_change(rounds: int) -> list[float]:
            times = []
            for _ in range(rounds):
                api(next(changes), id=changed)
                times += list_(1)
            return times

        one, page, *theirs = in_turns([read, list_, *peer], turns)
        uncached, *beside = in_turns([list_after_change, *peer[1:]], turns)
    their_one, their_page = theirs or (None, None)
    return [
        Row("read one skill", one, "MLflow", their_one, faster=5),
        Row(f"list {first} skills", page, "MLflow", their_page, faster=5),
        Row("the same, just after a skill has changed", uncached, "MLflow", beside[0] if beside else None, faster=5),
    ]
