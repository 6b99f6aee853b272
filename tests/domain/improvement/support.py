"""Searching for improvements to the skill `triage`."""

import json

from tests.domain.improvement import world
from tests.harness import eventually, write_files

ROWS = world.rows()
HELD_OUT = [row["message"] for row in ROWS if row["split"] == "test"]
READ = "query($id: ID!) { improvement(id: $id) { state summary runs proposal { id } edits { text } } }"
PROGRESS = "subscription($id: ID!) { improvementProgress(id: $id) { state phase runs } }"
SKILL = "---\nname: triage\ndescription: Routes a message.\n---\n" + world.BODY


def with_examples(ws, folder, *options, files=None):
    write_files(folder, {"triage/SKILL.md": SKILL, "rows.jsonl": "\n".join(map(json.dumps, ROWS)), **(files or {})})
    ws.cli("skill", "import", folder / "triage")
    columns = ("--task", "message", "--expect", "queue", "--split", "split")
    ws.cli("skill", "examples", "import", "triage", folder / "rows.jsonl", *columns, *options)
    return ws


def start(api, **input):
    return api.mutate("improveSkill", "id", skillId="triage", **input)["id"]


def ended(api, id):
    return eventually(lambda: (found := api(READ, id=id))["state"] != "RUNNING" and found)


def runs_of(model):
    return [(one.instructions, one.prompt) for one in model.requests if one.output is None]


def writing(answer):
    return lambda request: answer(request) if request.output else world.sensible(request)
