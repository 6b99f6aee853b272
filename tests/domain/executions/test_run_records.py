"""What a run's record holds beyond its steps, and what can be added to it."""

import pytest

from tests.harness import Server, eventually, refused

CONTRACT = "preconditions: [clean]\npostconditions: [healthy]\nevidence: {required: [log]}\n"
ASSESS = """mutation($id: ID!, $verdict: ExecutionResult!) {
  assessExecution(id: $id, verdict: $verdict, reason: "Looked at it.") { result verdict } }"""
RATE = '{ skill(id: "deploy") { metrics { executions successRate withoutVerdict steps } } }'
BATCH = """mutation($inputs: [RecordExecutionInput!]!) {
  recordExecutions(inputs: $inputs) { duplicate error { code } execution { id } } }"""


def read(ws, id, fields):
    return ws.reader(f"query($id: ID!) {{ execution(id: $id) {{ {fields} }} }}", id=id)


def test_a_record_holds_operations_evidence_conditions_and_usage(ws):
    version = ws.operator.add_skill(contract=CONTRACT)["version"]
    steps = [{"tool": "push", "operation": "roll out", "error": "Busy"}, {"tool": "push", "artifacts": ["out.log"]}]
    run = ws.agent.record(
        version=version,
        steps=steps,
        evidence=[{"name": "log", "content": {"$lines": 2}, "stepIndex": 1}],
        conditions=[
            {"name": "clean", "passed": True},
            {"name": "healthy", "expected": 200, "actual": 200, "evidence": "log"},
        ],
        usage={"inputTokens": 2**40},
        startedAt="2026-01-01T00:00:00Z",
        finishedAt="2026-01-01T00:00:02Z",
    )

    fields = """retryCount durationMs usage { costUsd inputTokens } evidence { name content stepIndex }
      conditions { kind passed actual } steps { nodes { operation artifacts } }"""
    assert read(ws, run, fields) == {
        "retryCount": 1,
        "durationMs": 2000,
        "usage": {"costUsd": None, "inputTokens": 2**40},
        "evidence": [{"name": "log", "content": {"$lines": 2}, "stepIndex": 1}],
        "conditions": [
            {"kind": "PRECONDITION", "passed": True, "actual": None},
            {"kind": "POSTCONDITION", "passed": None, "actual": 200},
        ],
        "steps": {
            "nodes": [{"operation": "roll out", "artifacts": None}, {"operation": None, "artifacts": ["out.log"]}]
        },
    }
    graph = ws.reader(
        "query($id: ID!) { provenance(kind: EVIDENCE, id: $id, depth: 1) { nodes { id } } }", id=f"{run}#log"
    )
    assert {"id": run} in graph["nodes"]
    assert read(ws, ws.agent.record(), "durationMs") == {"durationMs": None}
    assert "healthy: not checked" in ws.cli("execution", "inspect", run).stdout


def test_metrics_use_the_latest_assessment_and_the_record_stays(ws):
    run = ws.agent.record("UNKNOWN")
    ci = ws.member("AGENT", "ci")

    with refused("FORBIDDEN", "own run"):
        ws.agent(ASSESS, id=run, verdict="SUCCEEDED")
    assert ci(ASSESS, id=run, verdict="SUCCEEDED") == {"result": "UNKNOWN", "verdict": "SUCCEEDED"}
    ws.cli("execution", "assess", run, "failed", "--reason", "It broke billing.", as_=ws.operator)
    with refused("FORBIDDEN", "only a person"):
        ci(ASSESS, id=run, verdict="SUCCEEDED")
    with refused("CONFLICT", "not finished"):
        ws.operator(ASSESS, id=ws.agent.start()["id"], verdict="FAILED")

    assert ws.reader(RATE)["metrics"] == {"executions": 1, "successRate": 0, "withoutVerdict": 0, "steps": 0}
    assert read(ws, run, "assessments { verdict judge actor { name } }")["assessments"] == [
        {"verdict": "FAILED", "judge": "PERSON", "actor": {"name": "operator"}},
        {"verdict": "SUCCEEDED", "judge": "AUTOMATION", "actor": {"name": "ci"}},
    ]


@pytest.mark.parametrize(
    ("result", "passed", "evidence", "verdict"),
    [
        ("UNKNOWN", True, ["log"], "SUCCEEDED"),
        ("UNKNOWN", True, [], "UNKNOWN"),
        ("UNKNOWN", None, ["log"], "UNKNOWN"),
        ("SUCCEEDED", False, ["log"], "FAILED"),
        ("FAILED", True, ["log"], "FAILED"),
    ],
)
def test_the_contracts_rule_assesses_a_run(ws, result, passed, evidence, verdict):
    ws.operator.add_skill(contract=CONTRACT)
    run = ws.agent.record(
        result, conditions=[{"name": "healthy", "passed": passed}], evidence=[{"name": n} for n in evidence]
    )

    assert read(ws, run, "result verdict") == {"result": result, "verdict": verdict}


def test_every_filter_finds_its_run_now_and_as_of_then(ws):
    item = ws.agent.remember("Wait first.")["id"]
    wanted = [
        ({"failure": "TIMED (out"}, ws.agent.record(steps=[{"tool": "push", "error": "It timed (out)"}])),
        ({"failure": "healthy"}, ws.agent.record(conditions=[{"name": "healthy", "passed": False}])),
        ({"minCostUsd": 1}, ws.agent.record(usage={"costUsd": 2.5})),
        ({"maxCostUsd": 1}, ws.agent.record(usage={"costUsd": 0})),
        ({"knowledgeId": item}, ws.agent.record(hints=[{"knowledgeId": item, "used": True}])),
        ({"startedBefore": "2021-01-01T00:00:00Z"}, ws.agent.record(startedAt="2020-01-01T00:00:00Z")),
        ({"verdict": "FAILED"}, ws.agent.record("FAILED", capability="roll-out")),
        ({"agent": "operator", "project": "shop"}, ws.operator.record(project="shop")),
        ({"running": True}, ws.agent.start()["id"]),
    ]
    wanted.append(({"hasToolErrors": True}, wanted[0][1]))
    then = ws.reader.events(fields="recordedAt")[-1]["recordedAt"]
    query = """query($f: ExecutionFilter, $at: DateTime) {
      skill(id: "deploy", asOf: $at) { executions(filter: $f) { nodes { id } } } }"""

    def matches(at):
        return [[run["id"] for run in ws.reader(query, f=only, at=at)["executions"]["nodes"]] for only, _ in wanted]

    assert matches(None) == [[run] for _, run in wanted]
    ws.agent.finish(wanted[8][1])
    for _, run in wanted:
        ws.admin(ASSESS, id=run, verdict="UNKNOWN")
    assert matches(then) == [[run] for _, run in wanted]


def test_two_runs_are_aligned_by_tool(ws):
    left = ws.agent.record(steps=[{"tool": "build"}, {"tool": "push", "error": "No"}, {"tool": "undo"}])
    right = ws.agent.record(steps=[{"tool": "build"}, {"tool": "wait"}, {"tool": "push"}])

    steps = ws.cli_json("execution", "compare", left, right)["steps"]

    assert [(row["alignment"], (row["left"] or row["right"])["tool"]) for row in steps] == [
        ("SAME", "build"),
        ("ONLY_RIGHT", "wait"),
        ("DIFFERENT", "push"),
        ("ONLY_LEFT", "undo"),
    ]


def test_the_dossier_shows_package_and_knowledge_as_the_run_got_them(ws):
    offered = ws.agent.remember("Billing needs 40 s.", context={"service": "billing"})["id"]
    ws.operator.judge("confirm", offered)
    run = ws.agent.start(context={"service": "billing"})["id"]
    later = ws.agent.remember("The payments database needs a migration.", context={"service": "billing"})["id"]
    ws.agent('mutation($id: ID!) { lookUp(executionId: $id, task: "payments database") { content } }', id=run)
    ws.agent.finish(run)
    for item in (offered, later):
        ws.operator.judge("invalidate", item)
    ws.operator.add_skill(body="Changed.")

    dossier = ws.cli_json("execution", "dossier", run)

    assert dossier["skillVersion"]["instructions"] == "Deploy it.\n"
    assert [(item["id"], item["state"]) for item in dossier["knowledge"]] == [
        (offered, "CONFIRMED"),
        (later, "PROPOSED"),
    ]
    assert len(ws.reader.events(types=["memory.read"])) == 1


def test_a_hooks_an_mcp_calls_and_a_transcripts_reports_make_one_run(ws):
    hooked = [ws.agent.start(observed=True, session="s")["id"] for _ in range(2)]
    by_mcp = ws.agent.start()["id"]
    ws.agent.finish(hooked[1], "FAILED")
    ws.agent.finish(by_mcp, usage={"costUsd": 1})
    told = {
        "skillId": "deploy",
        "result": "UNKNOWN",
        "session": "s",
        "steps": [{"tool": "push"}],
        "usage": {"costUsd": 2},
    }
    inputs = [{**told, "externalId": "0", "executionId": by_mcp}, *({**told, "externalId": n} for n in "123")]

    first, again = ws.agent(BATCH, inputs=inputs), ws.operator(BATCH, inputs=inputs)

    assert [result["execution"]["id"] for result in first][:3] == [by_mcp, *hooked]
    assert [{**result, "duplicate": True} for result in first] == again
    assert not any(result["duplicate"] for result in first)
    assert [read(ws, id, "result stepCount usage { costUsd }") for id in (by_mcp, *hooked)] == [
        {"result": result, "stepCount": 1, "usage": {"costUsd": cost}}
        for result, cost in (("SUCCEEDED", 1), ("UNKNOWN", 2), ("FAILED", 2))
    ]
    assert ws.reader(RATE)["metrics"] == {"executions": 4, "successRate": 0.5, "withoutVerdict": 2, "steps": 4}


def test_a_run_that_goes_silent_is_closed_as_abandoned(server, data_dir):
    settings = {"mongo_url": server.mongo_url, "mongo_database": "abandonment", "abandon_after_seconds": 0.5}
    with Server(data_dir, **settings) as node:
        node.admin.add_skill()
        run = node.admin.start()["id"]

        [event] = eventually(
            lambda: node.admin.events(fields="subject actor { name }", types=["skill.execution.abandoned"])
        )
        assert event == {"subject": f"execution:{run}", "actor": {"name": "system"}}
        assert node.admin(RATE)["metrics"]["withoutVerdict"] == 1


@pytest.mark.parametrize("first", ["a", None])
def test_a_report_does_not_join_another_projects_run(ws, first):
    run = ws.agent.record("UNKNOWN", project=first, externalId="ticket-2")

    with refused("CONFLICT", "another project"):
        ws.agent.record("FAILED", project="b", externalId="ticket-2", task="Private.")
    with refused("CONFLICT", "another project"):
        ws.agent.start(project="b", externalId="ticket-2")
    assert ws.admin("query($id: ID!) { execution(id: $id) { task verdict } }", id=run) == {
        "task": None,
        "verdict": "UNKNOWN",
    }


def test_a_transcript_completes_its_run_although_the_project_has_changed(ws):
    hooked = ws.agent.start(project="local", externalId="turn-1", observed=True)["id"]
    ingested = ws.agent.record("UNKNOWN", externalId="line-1", source={"file": "log.jsonl"})

    assert ws.agent.record(project="shop", externalId="turn-1") == hooked
    assert ws.agent.record(project="shop", externalId="line-1", source={"file": "log.jsonl"}) == ingested


def test_a_past_run_ends_after_its_duration(ws):
    run = ws.agent.record(startedAt="2025-10-01T09:00:00Z", durationMs=2000)

    ended = ws.admin("query($id: ID!) { execution(id: $id) { finishedAt } }", id=run)["finishedAt"]
    assert ended == "2025-10-01T09:00:02.000+00:00"


def test_a_text_is_found_however_its_accents_were_typed(ws):
    runs = {
        ws.agent.record(task=task) for task in ("Visit the caf\u00e9.", "Visit the cafe\u0301.", r'{"at": "CAF\u00c9"}')
    }

    found = ws.admin('{ executions(filter: {text: "caf\u00e9"}) { nodes { id } } }')["nodes"]
    assert {run["id"] for run in found} == runs
