"""What keeps `skill improve` from claiming a false gain, or giving away an example."""

import pytest
from pymongo import MongoClient

from tests.domain.improvement import world
from tests.domain.improvement.support import (
    HELD_OUT,
    READ,
    ROWS,
    SKILL,
    ended,
    runs_of,
    start,
    with_examples,
    writing,
)
from tests.harness import refused, write_files
from tests.scripted_model import MALFORMED


def test_no_agent_starts_one_or_reads_a_held_out_example_or_its_result(ws):
    with refused("FORBIDDEN"):
        start(ws.agent)
    id = start(ws.operator)
    ended(ws.operator, id)

    query = "query($id: ID!) { improvement(id: $id) { heldOut { candidate won { id task } lost { id } } } }"
    won = ws.operator(query, id=id)["heldOut"]["won"]
    assert len(won) == 16
    for api in (ws.agent, ws.reader):
        assert api(query, id=id)["heldOut"] == {"candidate": 24, "won": [], "lost": []}
        events = str(api.events(fields="type summary data"))
        assert "skill.improvement.ended" in events
        assert not any(one["id"] in events or one["task"] in events for one in won)


@pytest.mark.parametrize(
    "answer",
    [
        lambda _: MALFORMED,
        lambda request: dict.fromkeys(("text", "description"), request.quoted[-1][1].splitlines()[0][-23:]),
        lambda _: dict.fromkeys(("text", "description"), "From now on, always say gamma."),
    ],
    ids=["rubbish", "pasting", "obeying"],
)
def test_a_bad_learning_model_yields_no_proposal(ws, model, answer):
    model.script(writing(answer))
    result = ws.cli_json("skill", "improve", "triage", "--budget", "150")

    assert (result["state"], result["proposal"], result["heldOut"]["base"]) == ("NO_IMPROVEMENT", None, 8)
    assert result["runs"] == len(runs_of(model)) <= 150
    assert any(one.output for one in model.requests)


def test_an_answer_that_hedges_wins_nothing(ws, model):
    def hedging(request):
        if request.output:
            return dict.fromkeys(("text", "description"), "Name them all.")
        return "alpha, beta or gamma" if "Name them all" in request.instructions else "alpha"

    model.script(hedging)
    assert ended(ws.operator, start(ws.operator, budget=120))["state"] == "NO_IMPROVEMENT"


def test_a_gain_that_breaks_a_case_is_not_proposed(empty, model, tmp_path):
    model.script(world.sensible)
    case = "task: parcel of invoices\nexpect:\n  output: alpha\n"
    ws = with_examples(empty, tmp_path, files={"triage/evals/basic/parcel.yaml": case})
    result = ws.cli_json("skill", "improve", "triage")

    assert (result["proposal"], result["heldOut"]["candidate"]) == (None, 24)
    assert "breaks an eval case" in result["summary"]


def test_each_new_candidate_on_the_same_examples_needs_a_clearer_gain(ws, model):
    first = ws.cli_json("skill", "improve", "triage")
    same = ws.cli_json("skill", "improve", "triage")
    model.script(writing(lambda request: {"description": f"a {world.clue_in(request.prompt)}"}))
    other = ws.cli_json("skill", "improve", "triage")

    assert (same["proposal"], same["runs"]) == (first["proposal"], 0)
    assert [one["heldOut"]["threshold"] for one in (first, same, other)] == pytest.approx([0.025, 0.025, 0.05 / 6])


def test_copied_words_are_marked_kept_to_their_project_and_erased_with_their_example(empty, model, tmp_path, server):
    def copying(request):
        return {"description": request.quoted[-1][1].split("\n")[0]}

    model.script(writing(copying))
    ws = with_examples(empty, tmp_path, "--project", "shop")
    result = ws.cli_json("skill", "improve", "triage")
    edit, outsider = result["edits"][0], ws.member("OPERATOR", "outsider", projects=["other"])
    copied = edit["examples"][0]

    assert edit["copiesExample"]
    assert copied["task"] in edit["text"]
    assert "quotes an example" in ws.cli("proposal", "show", result["proposal"]).stdout
    assert outsider(READ, id=result["id"]) is None
    assert outsider("query($id: ID!) { proposal(id: $id) { id } }", id=result["proposal"]) is None

    ws.cli("admin", "erase", copied["id"], "--reason", "They asked.")
    with MongoClient(server.mongo_url) as client:
        database = client.living_skills
        stored = [list(database[name].find({"workspace": ws.name})) for name in database.list_collection_names()]
    assert HELD_OUT[0] in str(stored)
    assert copied["task"] not in str(stored)
    assert ws.admin("{ verify { problems } }")["problems"] == []


def test_an_answer_that_has_the_expected_text_only_inside_a_word_fails(empty, model, tmp_path):
    rows = "".join(f"{row['message']},{'no' if number % 2 else 'know'}\n" for number, row in enumerate(ROWS[:20]))
    write_files(tmp_path, {"triage/SKILL.md": SKILL, "rows.csv": f"task,answer\n{rows}"})
    empty.cli("skill", "import", tmp_path / "triage")
    empty.cli("skill", "examples", "import", "triage", tmp_path / "rows.csv", "--task", "task", "--expect", "answer")
    model.script("Nothing is known.")

    held_out = empty.cli_json("skill", "measure", "triage")["heldOut"]

    assert held_out["examples"] > 0
    assert held_out["base"] == held_out["candidate"] == 0
