"""A search that is cancelled, killed, or left without its runner or its budget."""

import json
import os
import signal
from collections import Counter

from tests.domain.improvement import world
from tests.domain.improvement.support import (
    HELD_OUT,
    PROGRESS,
    ended,
    runs_of,
    start,
    with_examples,
)
from tests.harness import Server, Workspace, eventually, write_files
from tests.scripted_model import Fail, Hang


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
