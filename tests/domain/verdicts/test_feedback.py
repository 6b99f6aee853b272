"""Verdicts that come later, and find their run."""

import json

from tests.api.mcp.support import over_http
from tests.domain.verdicts.support import assess, verdict
from tests.harness import refused


def test_a_run_is_found_by_its_external_id_its_session_or_its_own_id(ws):
    ws.operator.add_skill("review")
    ticket = ws.agent.record(externalId="ticket-1", session="monday", source={"id": "case-17"})
    review = ws.agent.record(skillId="review", session="monday")
    begun = ws.agent.start()["id"]
    ws.agent.record(executionId=begun, externalId="ticket-2")
    ci = ws.member("AGENT", "ci")

    assert [assess(ci, externalId=id) for id in ("ticket-1", "case-17", "ticket-2")] == [ticket, ticket, begun]
    assert assess(ci, session="monday", skillId="review") == review
    with refused("CONFLICT", ticket, review, "its skill"):
        assess(ci, session="monday")
    with refused("NOT_FOUND", "'ticket-3'"):
        assess(ci, externalId="ticket-3")
    with refused("INVALID_INPUT", "exactly one"):
        assess(ci, id=ticket, session="monday")


def test_another_projects_run_is_neither_found_nor_named(ws):
    ours, _ = (ws.agent.record(session="monday", externalId=project, project=project) for project in ("shop", "bank"))
    ci = ws.member("AGENT", "ci", projects=["shop"])

    assert assess(ci, session="monday") == ours
    with refused("NOT_FOUND"):
        assess(ci, externalId="bank")


def test_a_file_names_its_bad_rows_and_changes_nothing_the_second_time(ws, tmp_path):
    runs = [ws.agent.record("UNKNOWN", externalId=f"t-{number}", session=f"s-{number // 2}") for number in range(5)]
    running = ws.agent.start(externalId="t-open")["id"]
    rows = [
        *("t-0;;failed;Reopened", "t-0;;0;Twice", ";s-2;Passed;", ";s-0;failed;", "t-9;;failed;"),
        *("t-2;;failed;", "t-2;;succeeded;", "t-3;;maybe;", ";;failed;", "t-open;;failed;"),
    ]
    file = tmp_path / "feedback.csv"
    file.write_text("\r\n".join(["External ID;Session;Verdict;Reason", *rows]), encoding="utf-8-sig")

    first = ws.cli_json("execution", "assess", "--file", file, code=1)

    assert (first["assessed"], first["duplicates"]) == (2, 1)
    assert {problem["place"]: problem["code"] for problem in first["problems"]} == {
        **dict.fromkeys(("row 5", "row 7", "row 8", "row 11"), "CONFLICT"),
        **dict.fromkeys(("row 9", "row 10"), "INVALID_INPUT"),
        "row 6": "NOT_FOUND",
    }
    assert [verdict(ws, run)[0] for run in (*runs, running)] == ["FAILED", *["UNKNOWN"] * 3, "SUCCEEDED", None]
    assess(ws.operator, "SUCCEEDED", id=runs[0])
    position = ws.admin.position()
    assert ws.cli_json("execution", "assess", "--file", file, code=1) == first | {"assessed": 0, "duplicates": 3}
    assert ws.admin.position() == position

    file.write_text(
        json.dumps({"id": runs[1], "verdict": True}) + "\n" + json.dumps({"id": "t-0", "verdict": "unknown"})
    )
    assert "2 runs assessed" in ws.cli("execution", "assess", "--file", file).stdout
    ws.cli("execution", "assess", "--external-id", "t-3", "failed")
    assert [verdict(ws, runs[number])[0] for number in (0, 1, 3)] == ["UNKNOWN", "SUCCEEDED", "FAILED"]


async def test_an_agent_passes_on_feedback_but_never_as_a_person_nor_on_its_own_run(ws):
    run = ws.agent.record(externalId="ticket-1")

    async with over_http(ws.operator) as helper, over_http(ws.agent) as agent:
        await helper.skill_assess(externalId="ticket-1", verdict="failed", reason="It was reopened.")
        with refused("FORBIDDEN", "its own run"):
            await agent.skill_assess(executionId=run, verdict="succeeded")
        (shown,) = (await agent.skill_executions(executionId=run))["executions"]

    assert (shown["verdict"], shown["judge"]) == ("failed", "automation")


def test_a_tables_own_id_names_no_run_beside_a_column_of_external_ids(ws, tmp_path):
    meant, other = (ws.agent.record("UNKNOWN", externalId=id) for id in ("t-1", "2"))
    (file := tmp_path / "feedback.csv").write_text("id,externalId,verdict\n1,t-1,failed\n2,,failed\n")

    done = ws.cli_json("execution", "assess", "--file", file, code=1)

    assert [problem["place"] for problem in done["problems"]] == ["row 3"]
    assert [verdict(ws, run)[0] for run in (meant, other)] == ["FAILED", "UNKNOWN"]
