"""The gate on a server with no runner, where cases assert on the package."""

from datetime import UTC, datetime

import pytest

from app.domain.evaluations.gate import standing
from app.domain.evaluations.rules import EDITION
from app.infra.store.overlay import Overlay
from projections.evaluations import EvaluationCompleted, EvaluationStarted
from projections.events import Actor, Event
from tests.domain.evaluations.support import apply, body, case, evaluate, propose, publish, says, upload
from tests.domain.history import SHARED
from tests.harness import refused, skill_text, write_files

SUITE = {f"evals/basic/{word}.yaml": says(word) for word in ("alpha", "beta", "gamma", "delta")}
LIVE = {"evals/basic/live.yaml": case(task="Go", expect={"output": "done"})}


@pytest.mark.parametrize(
    ("also", "origin"),
    [
        ({}, "KEPT"),
        ({"evals/basic/delta.yaml": None}, "DELETED"),
        ({"evals/basic/delta.yaml": says("beta")}, "REPLACED"),
    ],
)
def test_fixing_three_cases_and_breaking_one_is_blocked(ws, also, origin):
    publish(ws, SUITE, "delta")
    proposal = propose(ws, body("alpha beta gamma") | also)
    with refused("CONFLICT", "not been evaluated"):
        apply(ws, proposal)

    evaluation = evaluate(ws.agent, proposalId=proposal)

    assert evaluation["state"] == "REGRESSED"
    assert [evaluation["results"][f"basic/{word}"]["change"] for word in ("alpha", "beta", "gamma")] == ["FIXED"] * 3
    broken = evaluation["results"]["basic/delta"]
    assert (broken["origin"], broken["before"]["outcome"], broken["after"]["outcome"]) == (origin, "PASSED", "FAILED")
    with refused("CONFLICT", "basic/delta"):
        apply(ws, proposal)
    assert apply(ws, proposal, "The case is out of date.")["vetting"] == "OVERRIDDEN"


def test_a_change_that_breaks_nothing_is_applied_on_its_evaluation(ws):
    publish(ws, SUITE, "delta")
    proposal = propose(ws, body("alpha delta"))
    evaluation = evaluate(ws.agent, proposalId=proposal)

    applied = apply(ws, proposal)

    assert (evaluation["state"], evaluation["blockers"]) == ("FAILED", [])
    assert (applied["vetting"], applied["evaluation"]["id"]) == ("EVALUATED", evaluation["id"])
    skill = ws.reader('{ skill(id: "deploy") { current { evaluation { id } } executions { totalCount } } }')
    assert skill == {"current": {"evaluation": {"id": evaluation["id"]}}, "executions": {"totalCount": 0}}
    finished = ws.reader.events(fields="data", types=["skill.evaluation.failed"])[-1]
    assert [(t.get("version"), t["passed"], t["run"]) for t in finished["data"]["tallies"]] == [
        (None, 2, 4),
        ("1.0.1", 1, 4),
    ]
    graph = ws.reader('{ provenance(kind: VERSION, id: "deploy@1.1.0", depth: 2) { edges { relation } } }')
    assert {"evaluated_by", "evaluates", "requested_by"} <= {edge["relation"].lower() for edge in graph["edges"]}


def test_no_cases_can_be_applied_and_is_recorded_as_not_evaluated(ws):
    assert apply(ws, propose(ws, body("One.")))["vetting"] == "NOT_EVALUATED"
    proposal = propose(ws, body("Two."))
    assert evaluate(ws.agent, proposalId=proposal)["state"] == "NO_CASES"
    assert apply(ws, proposal)["vetting"] == "NOT_EVALUATED"


def test_no_runner_is_no_pass_even_if_the_change_deletes_every_case(ws):
    publish(ws, LIVE | {"evals/basic/static.yaml": says("Deploy")})
    proposal = propose(ws, body("Deploy more.") | dict.fromkeys([*LIVE, "evals/basic/static.yaml"]))
    evaluation = evaluate(ws.agent, proposalId=proposal)
    assert evaluation["state"] == "NO_RUNNER"
    assert evaluation["results"]["basic/static"]["after"]["outcome"] == "PASSED"
    with refused("CONFLICT", "No runner"):
        apply(ws, proposal)


def test_a_case_that_cannot_be_read_blocks_until_the_change_mends_it(ws):
    broken = body("Deploy it.") | {"evals/basic/a.yaml": "expect: {pakage: {SKILL.md: Deploy}}"}
    assert ws.operator.publish(broken, "To be mended later.", path="deploy")["error"] is None
    assert "Cannot be read" in evaluate(ws.agent, proposalId=propose(ws, body("Deploy more.")))["blockers"][0]
    mended = propose(ws, body("Deploy more.") | {"evals/basic/a.yaml": says("Deploy")})
    assert evaluate(ws.agent, proposalId=mended)["state"] == "PASSED"


@pytest.mark.parametrize(
    ("required", "words"), [("beta", "has not passed"), ("basic", "gamma"), ("nope", "names no case")]
)
def test_a_required_evaluation_must_pass_however_the_candidate_was_evaluated(ws, required, words):
    publish(ws, SUITE, "delta")
    evaluate(ws.agent, package=upload(SUITE | body("alpha delta")))
    proposal = propose(ws, body("alpha delta"), requiredEvaluations=["basic/alpha", required])
    with refused("CONFLICT", words):
        apply(ws, proposal)


@pytest.mark.parametrize(("edition", "is_open"), [({}, False), ({"edition": EDITION}, True)])
async def test_an_evaluation_that_an_earlier_release_ran_opens_no_gate(edition, is_open):
    """It may have skipped case files, and tried the rest once."""
    about = {**SHARED, "skill": "deploy", "evaluation": "eval_1", "digest": "new", "base_digest": "old"}
    facts = (
        EvaluationStarted(**about, case_count=0, by_person=True, **edition),
        EvaluationCompleted(**about, requester="ana", state="no_cases"),
    )

    async def nothing_stored(kind, ids):
        return []

    state, sent = Overlay(nothing_stored, {}), {"actor": Actor(name="ana", role="operator"), "source": "graphql"}
    await state.fold(
        [
            Event(workspace="w", position=at, recorded_at=datetime.now(UTC), fact=fact, **sent)
            for at, fact in enumerate(facts, 1)
        ]
    )

    assert (not (await standing(state, "deploy", "old", "new", has_cases=True)).blockers) == is_open


def test_a_new_skill_has_no_base(ws):
    evaluation = evaluate(
        ws.agent, package=upload({"SKILL.md": skill_text("ship"), "evals/basic/a.yaml": says("ship")})
    )
    assert (evaluation["state"], evaluation["results"]["basic/a"]["before"]) == ("PASSED", None)
    assert ws.reader('{ skill(id: "ship") { id } }') is None


def test_a_package_is_held_to_its_namesake_unless_that_stands_beside_it(ws):
    publish(ws, SUITE, "delta")
    changed = upload(body("alpha"))
    assert evaluate(ws.agent, package=changed | {"source": "a fork"})["state"] == "REGRESSED"
    assert evaluate(ws.agent, package=changed | {"path": "other", "twins": ["deploy"]})["state"] == "NO_CASES"


def test_who_may_evaluate_and_what(ws):
    with refused("FORBIDDEN"):
        evaluate(ws.reader, skillId="deploy")
    with refused("INVALID_INPUT", "one of"):
        evaluate(ws.agent, skillId="deploy", version="1.0.0", proposalId="p")
    with refused("INVALID_INPUT", "secret"):
        evaluate(ws.agent, package=upload(body("Use ghp_" + "a1B2" * 9)))
    with refused("NOT_FOUND"):
        evaluate(ws.agent, skillId="deploy", version="9.0.0")
    assert len({evaluate(ws.agent, skillId="deploy", idempotencyKey="once")["id"] for _ in range(2)}) == 1


def test_check_reports_what_changed_and_publishes_nothing(ws, tmp_path):
    publish(ws, SUITE, "delta")
    ws.operator.add_skill("same")
    ws.operator.add_skill("pinned", contract="version: 1.0.0")
    others = {
        "same/SKILL.md": skill_text("same"),
        "pinned/SKILL.md": skill_text("pinned", "Changed."),
        "pinned/skill.yaml": "version: 1.0.0",
        "typo/SKILL.md": skill_text("typo"),
        "typo/evals/basic/a.yaml": "task: Go\nexpect: {outptu: '<img src=x>'}",
    }
    kept = {path: text for path, text in SUITE.items() if "delta" not in path}
    write_files(tmp_path / "deploy", kept | body("alpha beta gamma"))

    report = ws.cli("skill", "check", write_files(tmp_path, others), as_=ws.agent, code=1).stdout

    assert "4 skills: 3 new or changed, 3 blocked." in report
    assert "| basic/delta | passed | failed | BROKEN, deleted by the change |" in report
    assert "pinned 1.0.0 is already published with other content" in report
    assert "evals/basic/a.yaml:2" in report
    write_files(tmp_path / "deploy", body("alpha beta gamma delta"))
    assert ws.cli_json("skill", "check", tmp_path / "deploy")["skills"][0]["evaluation"]["state"] == "PASSED"
    assert len(ws.reader.events(types=["skill.published"])) == 4
    shown = ws.cli("skill", "evals", "deploy", "--run", code=1).stdout
    assert "failed: SKILL.md contains 'alpha'" in shown
    listed = ws.cli_json("skill", "evals", "deploy")
    assert (len(listed["cases"]), listed["latest"]["state"], len(listed["evaluations"])) == (4, "FAILED", 4)
