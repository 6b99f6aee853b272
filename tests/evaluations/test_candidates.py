"""Failed runs that become regression cases."""

import yaml

from tests.evaluations.support import apply, ended, says
from tests.harness import refused

MARK = "zanzibar"
RUN = {
    "task": f"Deploy {MARK}",
    "error": f"{MARK} is down",
    "steps": [{"tool": "probe", "error": f"{MARK} refused"}, {"tool": "probe", "output": "up"}],
    "conditions": [{"name": "healthy", "passed": False}],
}


def suggest(api, run, **more):
    return api.mutate("proposeCase", "id state definition", executionId=run, **more)


def accept(api, run, definition=None):
    query = (
        "mutation($id: ID!, $d: String) { acceptCase(id: $id, definition: $d) { proposal { id evaluation { id } } } }"
    )
    return api(query, id=run, d=definition)["proposal"]


def cases(ws):
    return [
        one["path"]
        for one in ws.reader('{ skill(id: "deploy") { current { evalCases { nodes { path } } } } }')["current"][
            "evalCases"
        ]["nodes"]
    ]


def test_a_failed_run_is_drafted_as_a_case_that_a_person_accepts(ws):
    run = ws.agent.record("FAILED", **RUN)
    draft = yaml.safe_load(suggest(ws.agent, run)["definition"])
    assert draft["tool_replies"] == {"probe": [f"Error: {MARK} refused", "up"]}
    assert (draft["task"], draft["expect"]) == (RUN["task"], {"fails": False, "postconditions": ["healthy"]})
    with refused("FORBIDDEN"):
        accept(ws.agent, run)
    with refused("INVALID_INPUT", "Did you mean `output`?"):
        accept(ws.operator, run, "task: Go\nexpect: {outptu: a}")

    proposal = accept(ws.operator, run)

    # Adding a case changes nothing that an agent is given, so it needs no runner.
    assert ended(ws.operator, proposal["evaluation"]["id"])["state"] == "NO_RUNNER"
    assert apply(ws, proposal["id"])["vetting"] == "NOT_EVALUATED"
    assert cases(ws) == [f"evals/regression/{draft['name']}.yaml"]
    with refused("CONFLICT", "accepted"):
        accept(ws.operator, run)


def test_a_person_edits_one_case_and_dismisses_another(ws, tmp_path):
    kept, dropped = (ws.agent.record("FAILED", **RUN) for _ in range(2))
    suggest(ws.agent, kept), suggest(ws.agent, dropped)
    (tmp_path / "case.yaml").write_text("name: Says deploy\nexpect: {package: {SKILL.md: Deploy}}")
    with refused("INVALID_INPUT", "failed run"):
        suggest(ws.agent, ws.agent.record())

    assert "Published deploy 1.0.1" in ws.cli("skill", "cases", "accept", kept, "--file", tmp_path / "case.yaml").stdout
    ws.operator('mutation($id: ID!) { dismissCase(id: $id, reason: "An outage.") { id } }', id=dropped)

    assert cases(ws) == ["evals/regression/says-deploy.yaml"]
    assert [one["state"] for one in ws.cli_json("skill", "cases", "list", "--all")["candidates"]] == [
        "DISMISSED",
        "ACCEPTED",
    ]
    assert suggest(ws.agent, dropped)["state"] == "DISMISSED"


def test_a_candidate_is_seen_only_where_its_run_is_and_is_erased_with_it(ws, database):
    inside, outside = (ws.member("AGENT", name, projects=[name]) for name in ("billing", "search"))
    run = inside.record("FAILED", **RUN)
    suggest(inside, run, reason=f"{MARK} again", definition=says(MARK))
    assert outside("{ caseCandidates { totalCount } }")["totalCount"] == 0
    assert outside.events(types=["eval.*"]) == []
    with refused("NOT_FOUND"):
        suggest(outside, run)

    ws.admin('mutation($id: ID!) { erase(kind: EXECUTION, id: $id, reason: "Private.") }', id=run)

    assert suggest(inside, run) == {"id": run, "state": "ERASED", "definition": None}
    with refused("CONFLICT", "erased"):
        accept(ws.operator, run)
    rows = [row for name in database.list_collection_names() for row in database[name].find({"workspace": ws.name})]
    assert MARK not in repr(rows)
