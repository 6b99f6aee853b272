"""`skill improve` through a real server, with a scripted model as the agent and as the writer of edits."""

import json
import os
import signal
from collections import Counter

import pytest
from pymongo import MongoClient

from tests.domain.improvement import world
from tests.harness import Server, Workspace, eventually, refused, write_files
from tests.scripted_model import MALFORMED, Fail, Hang, ScriptedModel

ROWS = world.rows()
HELD_OUT = [row["message"] for row in ROWS if row["split"] == "test"]
READ = "query($id: ID!) { improvement(id: $id) { state summary runs proposal { id } edits { text } } }"
PROGRESS = "subscription($id: ID!) { improvementProgress(id: $id) { state phase runs } }"
SKILL = "---\nname: triage\ndescription: Routes a message.\n---\n" + world.BODY


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as running:
        yield running


@pytest.fixture(scope="module")
def server(model, tmp_path_factory):
    """One model setting, and nothing else."""
    settings = model.settings("learning", price="1,2") | {"embedding_model": "none", "lease_seconds": 6}
    with Server(tmp_path_factory.mktemp("improving") / "data", **settings) as running:
        yield running


@pytest.fixture
def ws(empty, model, tmp_path):
    model.script(world.sensible)
    yield with_examples(empty, tmp_path)
    assert empty.admin("{ verify { problems } }")["problems"] == []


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


def test_examples_run_together_and_cancelling_keeps_what_was_paid_for(ws, model):
    model.script(*[world.sensible] * 5, Hang())
    id = start(ws.operator)
    model.wait_for(9)
    assert start(ws.operator) == id
    with ws.reader.websocket(PROGRESS, id=id) as results:
        assert next(results)["runs"] == 5
        ws.cli("skill", "improvements", "--cancel", id)
        assert [one["state"] for one in results] == ["CANCELLED"]

    finished = runs_of(model)[:5]
    model.script(world.sensible)
    assert ended(ws.operator, start(ws.operator))["state"] == "PROPOSED"
    assert set(finished).isdisjoint(runs_of(model))


def test_a_killed_server_goes_on_and_repeats_nothing_that_was_finished(ws, model, server):
    def until_the_held_out(request):
        return Hang() if request.prompt in HELD_OUT else world.sensible(request)

    model.script(until_the_held_out)
    id = start(ws.operator)
    eventually(lambda: sum(one.prompt in HELD_OUT for one in model.requests) == 4)
    paid = len(runs_of(model)) - 4
    server.stop(signal.SIGKILL)
    model.script(world.sensible)
    server.start()

    result = ended(ws.operator, id)
    assert (result["state"], result["runs"]) == ("PROPOSED", paid + 2 * len(HELD_OUT))
    assert Counter(one.prompt for one in model.requests) == dict.fromkeys(HELD_OUT, 2)


def test_a_runner_that_is_down_fails_the_search_and_its_crashes_are_not_kept(ws, model):
    model.script(Fail(401, "Wrong key."))
    failed = ws.cli("skill", "improve", "triage", code=1)
    assert "Most examples could not be run" in failed.stderr

    model.script(world.sensible)
    assert ws.cli_json("skill", "improve", "triage")["heldOut"]["notChecked"] == 0


def test_it_shows_whether_a_skill_helps_at_all(ws, model):
    model.script(
        lambda request: world.route("parcel beta\npassword gamma" * ("Route" in request.instructions), request.prompt)
    )
    said = ws.cli("skill", "measure", "triage").stdout

    assert "8 passed with no skill and 24 with it" in said
    assert "The skill helps." in said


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


def test_it_names_the_settings_then_finds_a_logged_in_agent_and_stops_at_the_spending_limit(
    data_dir, tmp_path, monkeypatch
):
    programs = tmp_path / "bin"
    answer = json.dumps({"type": "result", "result": "alpha", "usage": {"input_tokens": 20_000, "output_tokens": 1}})
    script = f"#!/bin/sh\n[ -e {tmp_path}/logged-in ] || exit 1\necho '{answer}'\n"
    write_files(programs, {"claude": script, "codex": "#!/bin/sh\nexit 1\n"})
    for program in programs.iterdir():
        program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")

    with Server(data_dir, embedding_model="none", spending_limit_tokens=200_000) as server:
        ws = with_examples(Workspace(server), tmp_path)
        assert "LIVING_SKILLS_LEARNING_MODEL_URL" in ws.cli("skill", "improve", "triage", code=1).stderr

        (tmp_path / "logged-in").touch()
        stopped = ws.cli("skill", "improve", "triage", "--json", code=1)
        assert "with model (claude-code)" in stopped.stderr
        assert "LIVING_SKILLS_SPENDING_LIMIT_TOKENS" in stopped.stderr
        assert json.loads(stopped.stdout)["runs"] > 0
        assert ws.operator("{ spending { tokens } }")["tokens"] <= 200_000


def test_an_answer_that_has_the_expected_text_only_inside_a_word_fails(empty, model, tmp_path):
    rows = "".join(f"{row['message']},{'no' if number % 2 else 'know'}\n" for number, row in enumerate(ROWS[:20]))
    write_files(tmp_path, {"triage/SKILL.md": SKILL, "rows.csv": f"task,answer\n{rows}"})
    empty.cli("skill", "import", tmp_path / "triage")
    empty.cli("skill", "examples", "import", "triage", tmp_path / "rows.csv", "--task", "task", "--expect", "answer")
    model.script("Nothing is known.")

    held_out = empty.cli_json("skill", "measure", "triage")["heldOut"]

    assert held_out["examples"] > 0
    assert held_out["base"] == held_out["candidate"] == 0
