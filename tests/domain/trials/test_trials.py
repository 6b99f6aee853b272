"""Trials through a real server."""

import secrets
import signal

import pytest

from tests.domain.evaluations.support import publish, says
from tests.domain.proposals.support import set_policy
from tests.domain.trials.support import CANDIDATE, RUN, careful, on_trial, read, session_on, stop, work_until_found
from tests.harness import Api, Server, Workspace, refused


def versions_given(api, count=25, **input):
    return {api.start("version", **input)["version"] for _ in range(count)}


def test_a_harmful_candidate_is_withdrawn_with_nobodys_help_and_the_timeline_says_why(ws):
    proposal, id = on_trial(ws)
    with ws.reader.websocket("subscription($id: ID!) { trialProgress(id: $id) { state } }", id=id) as progress:
        assert next(progress) == {"state": "RUNNING"}
        runs = work_until_found(ws, id, lambda run: not careful(run))
        assert list(progress)[-1] == {"state": "HARMFUL"}

    tried = [run for run in runs if careful(run)]
    assert {(run["version"], run["enrolment"]["side"]) for run in tried} == {(CANDIDATE, "CANDIDATE")}
    shown = ws.cli_json("trial", "show", id)
    assert [(shown[side]["runs"], shown[side]["succeeded"]) for side in ("base", "candidate")] == [
        (len(runs) - len(tried),) * 2,
        (len(tried), 0),
    ]
    [event] = ws.reader.events(fields="summary", types=["skill.trial.harmful"])
    assert "stopped itself, because the change does harm: success is 0% with the change and 100%" in event["summary"]
    skill = ws.reader("""{ skill(id: "deploy") {
      current { version } versions { totalCount } metrics(version: "1.0.0") { failed } } }""")
    assert skill == {"current": {"version": "1.0.0"}, "versions": {"totalCount": 1}, "metrics": {"failed": 0}}

    assert versions_given(ws.agent) == {"1.0.0"}
    with refused("CONFLICT", "is over"):
        ws.operator.start(version=CANDIDATE)
    with refused("CONFLICT", "did harm in a trial", "override"):
        ws.operator.apply(proposal)
    with refused("CONFLICT", "did harm in a trial", "another change"):
        ws.operator.mutate("startTrial", "id", proposalId=proposal)
    assert "only on trial" in ws.cli("skill", "rollback", "deploy", CANDIDATE, "--reason", "x", code=1).stderr


def test_a_better_one_goes_on_until_a_person_applies_it_and_blame_shows_its_trial(ws):
    proposal = ws.operator.propose()["id"]
    id = ws.cli_json("trial", "start", proposal, "--share", "0.5")["id"]
    work_until_found(ws, id, careful)

    assert f"skill apply {proposal}" in ws.cli("trial", "show", id).stdout
    assert versions_given(ws.agent) == {"1.0.0", CANDIDATE}
    assert "The change is better" in ws.cli("proposal", "show", proposal).stdout
    ws.cli("skill", "apply", proposal)

    assert read(ws.reader, id)["state"] == "APPLIED"
    assert versions_given(ws.agent, 5) == {"1.1.0"}
    assert f"{id}  The change is better: success is 100% with the change" in ws.cli("skill", "blame", "deploy").stdout


def test_withholding_hints_shows_whether_memory_helps(ws):
    ws.operator.judge("confirm", ws.agent.remember("When you deploy billing, wait 40 seconds.")["id"])
    id = ws.cli_json("trial", "start", "--no-hints", "deploy", "--share", "0.5")["id"]
    bare = next(run for _ in range(99) if (run := ws.agent.start(RUN))["enrolment"]["side"] == "CANDIDATE")
    lookup = 'mutation($id: ID!) { lookUp(executionId: $id, task: "Deploy billing.") { content } }'
    assert ws.agent(lookup, id=bare["id"]) == []

    runs = work_until_found(ws, id, lambda run: run["hints"])

    assert all(bool(run["hints"]) == (run["enrolment"]["side"] == "BASE") for run in runs)
    assert read(ws.reader, id)["summary"].startswith("The hints help: success is 0% without hints and 100% with them")
    assert all(ws.agent.start(task="Deploy billing.")["hints"] for _ in range(10))


def test_a_session_is_one_unit_and_its_verdicts_may_come_late(ws):
    _, id = on_trial(ws)
    runs = [ws.agent.start(RUN, session=session_on(ws.agent, CANDIDATE)) for _ in range(30)]
    for run in runs:
        ws.agent.finish(run["id"], "UNKNOWN")
    ws.agent.finish(ws.agent.start(RUN, session=session_on(ws.agent, "1.0.0"))["id"])
    assert "no verdict" in read(ws.reader, id)["advice"]
    before = ws.admin.events(ws.admin.position() - 1, "recordedAt")[0]["recordedAt"]

    assess = "mutation($id: ID!, $verdict: ExecutionResult!) { assessExecution(id: $id, verdict: $verdict) { id } }"
    for run in runs:
        ws.operator(assess, id=run["id"], verdict="FAILED")
    ws.operator(assess, id=runs[0]["id"], verdict="SUCCEEDED")
    ws.admin("mutation { rebuild { problems } }")

    now = read(ws.reader, id)
    assert now["candidate"] == {"version": CANDIDATE, "runs": 30, "judged": 30, "succeeded": 1, "sessions": 1}
    assert now["state"] == "RUNNING"
    stop(ws.operator, id)
    then = read(ws.reader, id, as_of=before)
    assert (then["state"], then["candidate"]["runs"], then["candidate"]["judged"]) == ("RUNNING", 30, 0)


def test_an_agent_neither_starts_a_trial_nor_picks_its_side(ws):
    with refused("FORBIDDEN"):
        ws.agent.mutate("startTrial", "id", proposalId=ws.operator.propose("Deploy it twice.")["id"])
    _, id = on_trial(ws)
    on_base = session_on(ws.agent, "1.0.0")
    with refused("FORBIDDEN"):
        stop(ws.agent, id)
    for claim in ({}, {"versionBasis": "LOCK_FILE", "session": on_base}):
        with refused("FORBIDDEN", "Only its trial"):
            ws.agent.start(version=CANDIDATE, **claim)

    outside = [
        ws.agent.start(RUN, version="1.0.0", session=on_base),
        ws.agent.start(RUN, observed=True, version=CANDIDATE, versionBasis="LOCK_FILE", session=on_base),
        ws.agent.mutate("recordExecution", RUN, skillId="deploy", result="FAILED"),
    ]
    assert [(run["version"], run["enrolment"]) for run in outside] == [
        ("1.0.0", None),
        (CANDIDATE, None),
        ("1.0.0", None),
    ]
    assert read(ws.reader, id)["base"]["runs"] == read(ws.reader, id)["candidate"]["runs"] == 0


def test_an_agent_that_may_not_run_the_candidate_stays_outside(ws):
    contract = "id: deploy\nversion: 1.0.0\ninputs:\n  - {name: region, required: true}\n"
    proposal = ws.operator.propose(edits=[{"path": "skill.yaml", "content": contract}])["id"]
    id = ws.operator.mutate("startTrial", "id", proposalId=proposal, share=0.5)["id"]

    assert versions_given(ws.agent) == {"1.0.0"}
    assert read(ws.reader, id)["base"]["runs"] == 0
    assert versions_given(ws.agent, inputs={"region": "north"}) == {"1.0.0", CANDIDATE}


@pytest.mark.parametrize(
    ("command", "why"),
    [
        (("trial", "stop", "{trial}"), "was stopped"),
        (("proposal", "reject", "{proposal}", "--reason", "No."), "proposal was rejected"),
        (("skill", "apply", "{other}"), "another version was published"),
        (("skill", "archive", "deploy", "--reason", "Old."), "skill was archived"),
    ],
)
def test_one_trial_runs_at_a_time_until_something_ends_it(ws, command, why):
    proposal, id = on_trial(ws)
    other = ws.operator.propose("Deploy it twice.")["id"]
    with refused("CONFLICT", f"trial stop {id}"):
        ws.operator.mutate("startTrial", "id", proposalId=other)

    ws.cli(*(word.format(trial=id, proposal=proposal, other=other) for word in command))

    assert read(ws.reader, id)["state"] == "STOPPED"
    assert why in read(ws.reader, id)["summary"]
    assert ws.agent.mutate("joinTrials", "version", session="new", skillIds=["deploy"]) == []


def test_a_trial_passes_the_checks_of_a_publication(ws):
    set_policy(ws, second_approver=True)
    proposal = ws.operator.propose()["id"]
    with refused("CONFLICT", "second person"):
        ws.operator.mutate("startTrial", "id", proposalId=proposal)

    other = Workspace(ws.server)
    publish(other, {"evals/basic/deploys.yaml": says("Deploy")})
    with refused("CONFLICT", "cannot go on trial"):
        other.operator.mutate("startTrial", "id", proposalId=other.operator.propose("Ship it.")["id"])


def test_a_session_has_one_side_on_every_node_and_after_a_kill(server, tmp_path):
    shared = {"mongo_url": server.mongo_url, "mongo_database": f"trials_{secrets.token_hex(4)}"}
    with Server(tmp_path / "one", embedding_model="none", **shared) as one:
        ws = Workspace(one)
        ws.operator.add_skill()
        on_trial(ws)

        def sides(api):
            return [api.start("version", session=f"session {number}")["version"] for number in range(25)]

        first = sides(ws.agent)
        assert set(first) == {"1.0.0", CANDIDATE}
        (tmp_path / "two").mkdir()
        (tmp_path / "two/credentials.json").write_bytes((tmp_path / "one/credentials.json").read_bytes())
        with Server(tmp_path / "two", embedding_model="none", **shared) as two:
            assert sides(Api(two.url, ws.agent.token)) == first
        one.stop(signal.SIGKILL)
        one.start()
        assert sides(ws.agent) == first


def test_a_token_that_is_limited_to_projects_gets_no_count_of_other_projects_runs(ws):
    _, id = on_trial(ws)
    for _ in range(20):
        ws.agent.finish(ws.agent.start(project="red")["id"], "SUCCEEDED")
    outsider = ws.member("OPERATOR", "blue", projects=["blue"])
    fields = (
        "state summary advice warnings runsNeeded base { runs } candidate { runs } difference { low } history { runs }"
    )

    assert sum(read(ws.reader, id)[side]["runs"] for side in ("base", "candidate")) == 20
    assert read(outsider, id, fields) == {
        "state": "RUNNING",
        "summary": "No difference is shown yet.",
        "advice": "Let it run. It stops by itself if it does harm.",
        **dict.fromkeys(["runsNeeded", "base", "candidate", "difference"]),
        "warnings": [],
        "history": [],
    }
