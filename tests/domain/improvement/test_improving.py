"""What `skill improve` and `skill measure` find."""

import json

from tests.domain.improvement import world
from tests.domain.improvement.support import (
    HELD_OUT,
    ROWS,
    runs_of,
    with_examples,
)
from tests.harness import eventually


def test_three_commands_end_in_a_proposal_whose_every_line_has_its_evidence(ws, model):
    done = ws.cli("skill", "improve", "triage", "--json")
    result = json.loads(done.stdout)

    assert "At most 1,000 runs" in done.stderr
    assert {name: result["heldOut"][name] for name in ("examples", "base", "candidate")} == {
        "examples": 24,
        "base": 8,
        "candidate": 24,
    }
    assert result["runs"] == len(runs_of(model)) == len(set(runs_of(model)))
    assert not any(request.tools for request in model.requests)
    assert not any(task in str(one.body) for one in model.requests if one.output for task in HELD_OUT)
    shown = ws.cli("proposal", "show", result["proposal"]).stdout
    assert "16 won, 0 lost" in shown
    assert "Won, 16 held-out examples" in shown

    ws.cli("skill", "apply", result["proposal"])
    added = [part for part in ws.cli_json("skill", "blame", "triage")["ranges"] if part["cause"] == "PROPOSAL"]
    assert [line for part in added for line in part["lines"]] == [
        "- beta: messages about a parcel",
        "- gamma: messages about a password",
    ]
    blamed = [one for part in added for one in part["edits"]]
    assert [one["lines"] for one in blamed] == [[8], [9]]
    assert all(one["edit"]["worth"]["passedWith"] > one["edit"]["worth"]["passedWithout"] for one in blamed)
    assert blamed[0]["edit"]["examples"][0]["task"] in ws.cli("skill", "blame", "triage", "-L", "8").stdout

    model.script(world.sensible)
    again = ws.cli_json("skill", "improve", "triage")
    assert (again["proposal"], again["runs"], again["heldOut"]["candidate"], model.requests) == (None, 0, None, [])


def test_free_answers_get_a_rule_from_failures_beside_similar_successes(empty, model, tmp_path):
    def answering(request):
        if request.output:
            return {"text": "Give the second word for a parcel too."}
        clue, word, *_ = request.prompt.split()
        return word if clue != "parcel" or "parcel too" in request.instructions else "No idea."

    model.script(answering)
    rows = [row | {"queue": row["message"].split()[1]} for row in ROWS]
    ws = with_examples(empty, tmp_path, files={"rows.jsonl": "\n".join(map(json.dumps, rows))})
    result = ws.cli_json("skill", "improve", "triage")

    assert (result["heldOut"]["base"], result["heldOut"]["candidate"]) == (16, 24)
    assert [(edit["kind"], edit["text"]) for edit in result["edits"]] == [
        ("RULE", "Give the second word for a parcel too.")
    ]
    assert {"success 1", "failure 1"} <= dict(next(one for one in model.requests if one.output).quoted).keys()


def test_it_shows_whether_a_skill_helps_at_all(ws, model):
    model.script(
        lambda request: world.route("parcel beta\npassword gamma" * ("Route" in request.instructions), request.prompt)
    )
    said = ws.cli("skill", "measure", "triage").stdout

    assert "8 passed with no skill and 24 with it" in said
    assert "The skill helps." in said


def test_runs_that_cannot_be_replayed_give_an_untested_change_and_a_draft_gets_one_by_itself(empty, model):
    model.script({"text": "Check the total before you pay.", "notes": [1]})
    empty.operator.add_skill("triage", world.BODY)
    note = empty.agent.remember("Totals include tax.", skillId="triage")
    empty.operator.judge("confirm", note["id"])

    def record(result, number):
        step = {"tool": "pay", "error": "The amounts do not add up."} if result == "FAILED" else {"tool": "pay"}
        empty.agent.record(result, skillId="triage", task=f"Book trip {number}", steps=[step])

    for result in ("FAILED", "SUCCEEDED"):
        record(result, 0)
    result = empty.cli_json("skill", "improve", "triage")

    assert (result["kind"], result["runs"], result["heldOut"]["candidate"]) == ("UNTESTED", 0, None)
    assert [label for label, _ in model.requests[0].quoted] == ["the skill", "notes", "success 1", "failure 1"]
    shown = empty.cli_json("proposal", "show", result["proposal"])
    assert shown["expectedEffect"].startswith("Untested")
    assert (shown["executions"]["totalCount"], shown["knowledge"]["nodes"][0]["id"]) == (2, note["id"])

    model.script({"text": "Add the amounts up first."})
    for number in range(1, 25):
        record("FAILED" if number % 2 else "SUCCEEDED", number)
    query = "{ proposals(state: OPEN) { nodes { problem improvement { edits { text } } } } }"
    filled = eventually(lambda: empty.operator(query)["nodes"][:-1])[0]
    assert "fail" in filled["problem"]
    assert filled["improvement"]["edits"] == [{"text": "Add the amounts up first."}]


def test_with_nothing_to_learn_from_it_says_what_to_add(empty):
    empty.operator.add_skill("triage")
    assert "skill examples import" in empty.cli("skill", "improve", "triage", code=1).stderr
