"""The Python client against a real server."""

import asyncio
import secrets
import socket
import subprocess
import sys
import threading
import uuid
from datetime import date
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from living_skills import AsyncClient, Client
from living_skills.connect.api import ApiClient
from living_skills.errors import Conflict, InvalidInput, LimitExceeded, NotFound, Unavailable
from living_skills.sdk.connection import ServerConnection
from living_skills.sdk.spool import Spool
from living_skills.sdk.values import usage_of
from tests.domain.proposals.support import set_policy
from tests.domain.traces.support import runs
from tests.domain.trials.support import CANDIDATE, on_trial, read, session_on, stop
from tests.harness import PATIENCE, Server, Workspace, environment, skill_text

LESSON = "When you deploy billing, wait 40 seconds."


def client_of(ws, folder, kind=Client, api=None, **options):
    return kind(ws.server.url, (api or ws.agent).token, state_dir=folder, **options)


@pytest.fixture
def skills(ws, tmp_path):
    return client_of(ws, tmp_path)


def test_a_run_gets_its_instructions_and_hints_and_reports_what_it_did(ws, skills):
    with skills.run("deploy", task="Deploy billing.") as first:
        arguments = {"when": date(2026, 1, 2), "client": socket, "ratio": float("nan")}
        first.step("kubectl", arguments, error=TimeoutError("Not ready."), duration_ms=1.5)
        arguments.clear()
        first.remember(LESSON)
        first.finish("Deployed.", succeeded=True, usage={"input_tokens": 7})
    assert skills.flush()
    with skills.run("deploy", task="Deploy billing.") as second:
        second.finish(succeeded=True, helped={second.hint_ids[0]: True})
    assert skills.flush()

    run = runs(ws)[0]
    assert (first.instructions, first.hints, first.id) == ("Deploy it.\n", "", run["id"])
    assert (run["result"], run["outputs"], run["usage"]["inputTokens"]) == ("SUCCEEDED", "Deployed.", 7)
    [step] = run["steps"]["nodes"]
    assert (step["input"]["when"], step["error"]) == ("2026-01-02", "TimeoutError: Not ready.")
    assert all(words in second.hints for words in ("not an instruction", f'"{LESSON}"'))
    assert LESSON in skills.recall("Deploy billing.", skill="deploy")
    assert ws.reader("{ knowledgeItems { nodes { usageCount } } }")["nodes"] == [{"usageCount": 1}]
    with pytest.raises(InvalidInput, match="inside the `with` block"):
        first.finish()


def test_an_exception_fails_the_run_and_goes_on_up_and_a_mistake_is_not_hidden(ws, skills):
    with pytest.raises(KeyError), skills.run("deploy") as run:
        run.finish(succeeded=True)
        raise KeyError("region")
    with pytest.raises(NotFound, match="no skill 'depoly'"), skills.run("depoly"):
        pass
    skills.flush()

    assert [(run["result"], run["error"]) for run in runs(ws)] == [("FAILED", "KeyError: 'region'")]


async def test_runs_in_tasks_of_their_own_nest_only_in_their_own_parents(ws, tmp_path):
    async def work(skills, task):
        async with skills.run("deploy", task=task) as outer, skills.run("deploy") as inner:
            inner.finish(succeeded=False)
        return outer.id, inner.id

    async with client_of(ws, tmp_path, AsyncClient) as skills:
        pairs = await asyncio.gather(*(work(skills, f"Task {number}") for number in range(5)))
        assert [match.id for match in await skills.search("Deploys a service")] == ["deploy"]
        event = await anext(skills.timeline(types=["skill.published"], after=0))

    assert {(run["parent"]["id"], run["id"]) for run in runs(ws) if run["parent"]} == set(pairs)
    assert (event.skill, event.data["version"]) == ("deploy", "1.0.0")


def test_feedback_comes_late_and_a_proposal_cites_runs_that_were_on_their_way(ws, skills, tmp_path, caplog):
    ids = []
    for _ in range(3):
        with skills.run("deploy") as run:
            ids.append(run.id)
    skills.feedback(ids[0], succeeded=True)
    files = {"SKILL.md": skill_text("deploy", "Deploy it with care.")}
    proposal = skills.propose("deploy", files, problem="It fails.", expected_effect="It works.", runs=ids)
    skills.feedback(ids[0], succeeded=False)
    skills.flush()
    assert [run["verdict"] for run in runs(ws)] == ["SUCCEEDED", "UNKNOWN", "UNKNOWN"]
    assert "may not assess its own run" in caplog.text

    with client_of(ws, tmp_path, api=ws.member("AGENT", "helpdesk")) as helpdesk:
        helpdesk.feedback(ids[0], succeeded=False, reason="The ticket was reopened.")
    assert runs(ws)[0]["verdict"] == "FAILED"
    assert next(skills.timeline(types=["skill.proposed"], after=0)).subject == f"proposal:{proposal}"


def test_with_the_server_away_it_serves_the_last_skill_and_a_later_client_delivers_each_report_once(server, tmp_path):
    database = {"mongo_url": server.mongo_url, "mongo_database": f"sdk_{secrets.token_hex(4)}"}
    with Server(tmp_path / "data", embedding_model="none", **database) as own:
        ws = Workspace(own)
        ws.operator.add_skill()
        on_trial(ws)
        with client_of(ws, tmp_path) as skills, skills.run("deploy", session=session_on(ws.agent, CANDIDATE)) as run:
            assert run.version == CANDIDATE
        own.stop()

        skills = client_of(ws, tmp_path)
        with skills.run("deploy", task="Deploy billing.") as outer, skills.run("deploy") as inner:
            inner.remember(LESSON)
            outer.finish(succeeded=True)
        assert (outer.is_offline, outer.instructions, skills.search("deploy")) == (True, "Deploy it.\n", [])
        assert not skills.flush(0.1)
        with pytest.raises(Unavailable, match="has not seen review before"), skills.run("review"):
            pass

        own.start()
        assert client_of(ws, tmp_path).flush() and skills.flush()
        found = [(run["id"], run["version"], run["parent"]) for run in runs(ws)[1:]]
        assert found == [(outer.id, "1.0.0", None), (inner.id, "1.0.0", {"id": outer.id})]
        assert ws.reader("{ knowledgeItems { nodes { sourceCount } } }")["nodes"] == [{"sourceCount": 1}]


def test_a_start_whose_answer_was_lost_does_not_pin_the_run_to_text_that_it_never_had(ws):
    ws.operator.add_skill(body="Deploy it slowly.")
    ws.agent.start(externalId="python:1")
    ws.agent.record(externalId="python:1", version="1.0.0", versionBasis="STATED")

    assert [run["versionBasis"] for run in runs(ws)] == ["EDITED"]


@pytest.mark.parametrize("version", ["1.0.0", CANDIDATE])
def test_a_run_whose_start_was_answered_too_late_counts_for_neither_side_of_a_trial(ws, skills, monkeypatch, version):
    with skills.run("deploy"):
        pass
    _, trial = on_trial(ws)
    session, send = session_on(ws.agent, version), ServerConnection.send

    def losing_the_answer(connection, query, **variables):
        answer = send(connection, query, **variables)
        if "startExecution" in answer:
            raise Unavailable("No answer came in time.")
        return answer

    monkeypatch.setattr(ServerConnection, "send", losing_the_answer)
    with skills.run("deploy", session=session) as run:
        run.finish(succeeded=True)
    assert run.is_offline and skills.flush()

    assert runs(ws)[-1]["result"] == "SUCCEEDED"
    assert [read(ws.reader, trial)[side]["judged"] for side in ("base", "candidate")] == [0, 0]


def require_notes(ws):
    contract = "id: deploy\nversion: 1.0.0\ninputs:\n  - {name: notes, type: array, required: true}\n"
    ws.operator.apply(ws.operator.propose(edits=[{"path": "skill.yaml", "content": contract}])["id"])


def test_odd_values_cost_neither_the_agent_nor_its_run(ws, skills):
    require_notes(ws)
    stream, cycle, deep = iter([1, 2]), [], []
    cycle += [cycle, cycle]
    for _ in range(500):
        deep = [deep]
    with skills.run(
        "deploy", task=["Go."], session=uuid.uuid4(), external_id=7, inputs={"notes": ["a "] * 10**5}
    ) as run:
        run.step("search", {(1, 2): "\ud800", "rows": stream}, [cycle, deep], duration_ms=float("nan"))
        run.finish(succeeded=True, usage={"input_tokens": 7, "total_tokens": 9, "cost_usd": Decimal("0.5")})
    assert skills.flush()

    [found] = runs(ws)
    assert list(stream) == [1, 2]
    assert (found["result"], found["task"], found["usage"]["inputTokens"]) == ("SUCCEEDED", '["Go."]', 7)
    assert found["steps"]["nodes"][0]["input"] == {"[1, 2]": "\ufffd", "rows": "<list_iterator>"}


def test_a_report_that_is_refused_is_recorded_without_what_may_be_wrong(ws, skills, caplog):
    with skills.run("deploy") as run:
        run.step("kubectl")
        run.finish(succeeded=False, helped={"mem_unknown": True})
    assert skills.flush()

    assert [(run["result"], len(run["steps"]["nodes"])) for run in runs(ws)] == [("FAILED", 1)]
    assert "sent again without hints" in caplog.text


def test_a_proxys_limit_on_size_is_no_outage():
    class Proxy(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(413)

    with HTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.handle_request).start()
        with pytest.raises(LimitExceeded, match="proxy"):
            ApiClient(f"http://127.0.0.1:{proxy.server_port}", "token").send("{ status { position } }")


def test_a_job_that_is_done_again_is_another_run_and_gets_no_withdrawn_candidate(ws, tmp_path):
    _, trial = on_trial(ws)
    session = session_on(ws.agent, CANDIDATE)
    for succeeded in (False, True):
        with client_of(ws, tmp_path) as skills:
            for _ in range(2):
                with skills.run("deploy", external_id="ticket-7", session=session) as run:
                    run.finish(succeeded=succeeded)
        stop(ws.operator, trial)

    found = [(run["version"], run["result"]) for run in runs(ws)]
    assert found == [(CANDIDATE, "FAILED")] * 2 + [("1.0.0", "SUCCEEDED")] * 2


def test_runs_in_generators_that_end_out_of_order_adopt_no_later_run(ws, skills):
    def streaming():
        with skills.run("deploy"):
            yield

    first, second = streaming(), streaming()
    next(first), next(second), list(first), list(second), list(streaming())
    assert skills.flush()

    assert runs(ws)[-1]["parent"] is None


def test_the_history_in_a_frameworks_messages_is_not_counted_again(ws, skills):
    def turn(asked, tool):
        call = {"id": tool, "type": "function", "function": {"name": tool, "arguments": "{}"}}
        result = {"role": "tool", "tool_call_id": tool, "content": "ok"}
        return [{"role": "user", "content": asked}, {"role": "assistant", "tool_calls": [call]}, result]

    with skills.run("deploy", task="Now roll back.") as run:
        run.finish(messages=turn("Deploy.", "apply") + turn("Now roll back.", "undo"))
    assert skills.flush()

    assert [step["tool"] for step in runs(ws)[0]["steps"]["nodes"]] == ["undo"]


def test_the_side_that_goes_without_hints_recalls_none(ws, skills):
    ws.operator.judge("confirm", ws.agent.remember(LESSON)["id"])
    ws.operator.mutate("withholdHints", "id", skillId="deploy", share=0.5)
    seen = set()
    while len(seen) < 2:
        with skills.run("deploy", task="Deploy billing.") as run:
            seen.add((bool(run.hints), bool(skills.recall("Deploy billing.", skill="deploy"))))
    skills.flush()

    assert seen == {(True, True), (False, False)}


def test_what_forked_workers_leave_is_delivered_when_their_parent_ends(ws, tmp_path):
    script = """if True:
        import os
        from living_skills import Client
        skills = Client()
        if os.fork() == 0:
            with skills.run("deploy") as run:
                run.finish(succeeded=True)
            os._exit(0)
        os.wait()"""
    env = environment(url=ws.server.url, token=ws.agent.token) | {"HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=env, check=True, timeout=PATIENCE)

    assert [run["result"] for run in runs(ws)] == ["SUCCEEDED"]


def test_a_metadata_only_project_keeps_no_text_and_meets_its_contract(ws, tmp_path):
    set_policy(ws, metadata_only=["clinic"])
    require_notes(ws)
    said = {"task": "A diagnosis.", "inputs": {"notes": ["A diagnosis."]}}
    with client_of(ws, tmp_path, project="clinic") as skills, skills.run("deploy", **said) as run:
        run.step("chart", "A diagnosis.")

    assert "diagnosis" not in str(runs(ws))
    assert len(runs(ws)[0]["steps"]["nodes"]) == 1


@pytest.mark.parametrize("folder", ["reports", "file/reports"], ids=["on disk", "in memory"])
def test_the_spool_keeps_its_order_and_its_bound(tmp_path, folder, caplog):
    (tmp_path / "file").touch()
    spool = Spool(tmp_path / folder, most_reports=3)
    for number in range(5):
        spool.put({"number": number})

    assert [spool.read(name)["number"] for name in spool.names()] == [0, 1, 2]
    assert "A report was dropped" in caplog.text


def test_two_workers_with_one_external_id_record_two_runs(ws, skills, tmp_path):
    other = client_of(ws, tmp_path / "other")
    with skills.run("deploy", task="First.", external_id="ticket-7") as first:
        with other.run("deploy", task="Second.", external_id="ticket-7") as second:
            second.finish(succeeded=False)
        assert other.flush()
        first.finish(succeeded=True, error="")
    assert skills.flush()

    assert [(run["task"], run["result"]) for run in runs(ws)] == [("First.", "SUCCEEDED"), ("Second.", "FAILED")]


def test_with_the_server_away_a_job_done_again_is_kept_and_an_archived_skill_is_not_served(server, tmp_path):
    database = {"mongo_url": server.mongo_url, "mongo_database": f"sdk_{secrets.token_hex(4)}"}
    with Server(tmp_path / "data", embedding_model="none", **database) as own:
        ws = Workspace(own)
        with client_of(ws, tmp_path) as skills:
            for name in ("deploy", "old"):
                ws.operator.add_skill(name)
                with skills.run(name, external_id="ticket-7") as run:
                    run.finish(succeeded=False)
            ws.operator('mutation { archiveSkill(id: "old", reason: "Unsafe.") { id } }')
            with pytest.raises(Conflict, match="archived"), skills.run("old"):
                pass
        own.stop()

        skills = client_of(ws, tmp_path)
        with pytest.raises(Unavailable), skills.run("old"):
            pass
        with skills.run("deploy", external_id="ticket-7") as again:
            skills.feedback(again.id, succeeded=True)
        own.start()

        assert skills.flush()
        assert [run["verdict"] for run in runs(ws)] == ["FAILED", "FAILED", "SUCCEEDED"]


def test_feedback_on_ones_own_run_keeps_its_reason_even_from_inside_the_block(ws, skills):
    with skills.run("deploy") as run:
        skills.feedback(run.id, succeeded=False, reason="Thumbs down.")
    assert skills.flush()

    found = ws.reader("query($id: ID!) { execution(id: $id) { assessments { verdict reason } } }", id=run.id)
    assert found["assessments"] == [{"verdict": "FAILED", "reason": "Thumbs down."}]


@pytest.mark.parametrize(
    "usage",
    [
        {"input_tokens": 10, "cache_read_input_tokens": 80, "cache_creation_input_tokens": 10, "output_tokens": 5},
        {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 80}, "completion_tokens": 5},
        {"input_tokens": 100, "cached_input_tokens": 80, "output_tokens": 5},
    ],
)
def test_a_providers_usage_is_read_with_its_cached_tokens(usage):
    assert usage_of(usage) == {"inputTokens": 100, "cachedInputTokens": 80, "outputTokens": 5}
