"""Finding runs by their text, erasing all that a filter matches, and retention."""

from datetime import UTC, datetime, timedelta

import pytest

from app.domain.erasure import bulk, retention
from app.domain.erasure.requests import EraseExecutions
from app.domain.executions import search
from app.domain.executions.queries import ExecutionFilter
from app.domain.service import Service
from app.infra.settings.server import Settings
from tests.domain.erasure.test_erasure import is_sound, proposed_case
from tests.domain.erasure.test_privacy import LARGE, PLANTED, stored_anywhere
from tests.domain.learning.journal_support import journals, ship, turn
from tests.domain.learning.support import enable_learning
from tests.harness import eventually, refused

LIST = """query($only: ExecutionFilter, $first: Int, $after: String) {
  executions(filter: $only, first: $first, after: $after) {
    totalCount nodes { id erased } pageInfo { hasNextPage endCursor } } }"""
ERASE = """mutation($only: ExecutionFilter!, $reason: String, $dry: Boolean, $upTo: Long) {
  eraseExecutions(filter: $only, reason: $reason, dryRun: $dry, upTo: $upTo) { runIds upTo } }"""
METRICS = '{ skill(id: "deploy") { metrics { executions failed successRate } } }'


def found(api, **only):
    return [run["id"] for run in api(LIST, only=only)["nodes"]]


def erased(api):
    return {run["id"] for run in api(LIST)["nodes"] if run["erased"]}


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def runs_that_say(api, text):
    """One for each place, newest first."""
    places = [
        {"task": f"Help {text} today"},
        {"inputs": {text: 1}},
        {"externalId": text},
        {"messages": [{"role": "USER", "text": text}]},
        {"messages": [{"role": "USER", "text": LARGE + text}]},
        {"steps": [{"tool": "crm", "input": {"query": [text]}}]},
        {"steps": [{"tool": "crm", "output": LARGE + text}]},
        {"outputs": {"reply": text}},
        {"result": "FAILED", "error": text},
    ]
    return [api.record(**place) for place in places][::-1]


@pytest.fixture
async def system(ws):
    async with Service.open(Settings(embedding_model="none"), ws.server.mongo_url) as service:
        yield service.system(ws.name)


def test_a_phrase_is_found_wherever_it_was_reported_and_only_there(ws):
    name = 'Zoë "Z." O\\Neil (a+b)'
    runs = runs_that_say(ws.agent, name)
    other = ws.agent.record(inputs={"order": 4711}, steps=[{"tool": "crm", "output": LARGE, "durationMs": 987}])

    assert found(ws.reader, text=name.upper()) == runs
    assert found(ws.reader, text=name, result="FAILED") == runs[:1]
    assert found(ws.reader, text="4711") == [other]
    # The record's own words and numbers, and a pattern.
    assert [found(ws.reader, text=text) for text in ("task", "user", "sha256", "987", "Z.*l", "\0")] == [[]] * 6
    first = ws.reader(LIST, only={"text": name}, first=4)
    rest = ws.reader(LIST, only={"text": name}, after=first["pageInfo"]["endCursor"])
    assert [run["id"] for run in first["nodes"] + rest["nodes"]] == runs
    assert (first["totalCount"], ws.reader(LIST, only={"text": name})["totalCount"]) == (None, len(runs))
    assert [run["id"] for run in ws.cli_json("execution", "list", "--text", "o\\neil")["executions"]] == runs


def test_a_search_keeps_to_the_callers_projects_and_time(ws):
    shop = ws.member("AGENT", "shop-bot", projects=["shop"])
    ws.agent.record(task=PLANTED, project="payroll")
    own = shop.start()["id"]
    before = ws.admin.events(ws.admin.position() - 1, "recordedAt")[0]["recordedAt"]
    shop.finish(own, outputs=PLANTED)

    assert (found(shop, text=PLANTED), shop(LIST, only={"text": PLANTED})["totalCount"]) == ([own], 1)
    then = """query($at: DateTime, $text: String) {
      skill(id: "deploy", asOf: $at) { executions(filter: {text: $text}) { totalCount } } }"""
    assert shop(then, at=before, text=PLANTED)["executions"]["totalCount"] == 0


def test_a_hint_that_a_run_was_offered_is_no_part_of_its_text(ws):
    ws.agent.remember("Wait for it.", context={"customer": "acme"})
    [hint] = ws.agent.start(context={"customer": "acme"})["hints"]

    assert found(ws.admin, text=hint["reason"]) == []


async def test_a_search_that_is_out_of_time_goes_on_from_its_cursor(ws, system, monkeypatch):
    oldest, *_ = (ws.agent.record(task=task) for task in (PLANTED, "a", "b", "c"))
    monkeypatch.setattr(search, "SEARCH_SECONDS", 0)
    monkeypatch.setattr(search, "RUNS_AT_ONCE", 2)

    first = await search.find_runs(system.view, ExecutionFilter(text=PLANTED), 10)
    second = await search.find_runs(system.view, ExecutionFilter(text=PLANTED), 10, first.end_cursor)

    assert (first.items, first.has_more) == ([], True)
    assert ([run.id for run in second.items], second.has_more) == ([oldest], False)
    dry_run = EraseExecutions(filter=ExecutionFilter(text=PLANTED), dry_run=True)
    assert (await bulk.erase_matching(system, dry_run)).run_ids == [oldest]


def test_a_part_of_a_skills_id_finds_its_runs_and_a_whole_id_only_its_own(ws):
    ws.operator.add_skill("deploy-preview", "Preview it.")
    plain, preview = ws.agent.record(), ws.agent.record(skillId="deploy-preview")

    assert [found(ws.reader, skill=part) for part in ("DEPL", "view", "deploy")] == [
        [preview, plain],
        [preview],
        [plain],
    ]
    assert ws.reader(LIST, only={"skill": "view"})["totalCount"] == 1


def test_all_that_a_filter_matches_is_erased_and_the_counts_stay(ws, database):
    with_case, proposal = proposed_case(ws)
    runs = [*runs_that_say(ws.agent, PLANTED), with_case]
    item = ws.agent.remember(f"{PLANTED} is slow.", executionIds=runs[:2])["id"]
    ws.agent.record(task="Someone else")
    metrics = ws.reader(METRICS)

    foreseen = ws.cli("admin", "erase-runs", "--text", PLANTED, "--dry-run").stdout
    assert "10 runs" in foreseen and all(id in foreseen for id in (*runs, proposal)) and foreseen.count(item) == 1
    assert erased(ws.admin) == set()

    done = ws.cli_json("admin", "erase-runs", "--text", PLANTED, "--reason", "Asked for.", "--derived")
    assert (done["runs"], erased(ws.admin)) == (runs, set(runs))
    assert (stored_anywhere(database, ws, PLANTED), found(ws.admin, text=PLANTED)) == (set(), [])
    assert ws.reader(METRICS) == metrics and is_sound(ws)


def test_an_erasure_needs_a_condition_and_a_reason_and_can_keep_to_its_dry_run(ws):
    seen = ws.agent.record(task=PLANTED)
    for only in ({}, {"failure": "", "skillId": "deploy"}, {"text": " "}):
        with refused("INVALID_INPUT"):
            ws.admin(ERASE, only=only, reason="All.")
    with refused("INVALID_INPUT", "reason"):
        ws.admin(ERASE, only={"text": PLANTED})
    foreseen = ws.admin(ERASE, only={"text": PLANTED}, reason="Asked for.", dry=True)
    ws.agent.record(task=PLANTED)
    assert erased(ws.admin) == set()

    assert ws.admin(ERASE, only={"text": PLANTED}, reason="Asked for.", upTo=foreseen["upTo"])["runIds"] == [seen]
    assert erased(ws.admin) == {seen}


async def test_an_interrupted_erasure_leaves_no_copy_that_a_retry_would_miss(ws, system, database, monkeypatch):
    proposed_case(ws)
    request = EraseExecutions(filter=ExecutionFilter(text=PLANTED), reason="Asked for.")

    async def interrupted(*_, **__):
        raise InterruptedError

    with monkeypatch.context() as patched, pytest.raises(InterruptedError):
        patched.setattr(bulk, "erase_traces", interrupted)
        await bulk.erase_matching(system, request)
    await bulk.erase_matching(system, request)

    assert stored_anywhere(database, ws, PLANTED) == set()


def test_each_project_keeps_its_content_for_its_own_period(ws, database):
    def run(project, age, task="Kept"):
        return ws.agent.record("FAILED", project=project, startedAt=days_ago(age), task=task)

    old, others = run("shop", 31, PLANTED), {run("blog", 61, PLANTED), run(None, 61, PLANTED)}
    run("shop", 29), run("legal", 400), run("blog", 59)
    ws.agent.start(project="shop", startedAt=days_ago(31), observed=True)
    metrics = ws.reader(METRICS)

    assert ws.cli_json("admin", "retention", "Shop", "--days", "30", "--dry-run") == {"runs": 1, "journals": 0}
    assert ws.cli_json("admin", "retention") == {"retentionPeriods": []}
    change = "mutation($project: String!, $days: Int) { setRetention(project: $project, days: $days) { runs } }"
    ws.admin(change, project="Shop", days=30)
    assert eventually(lambda: erased(ws.admin)) == {old}
    ws.admin(change, project="legal", days=3650)
    assert ws.admin(change, project="*", days=60) == {"runs": 2}
    eventually(lambda: erased(ws.admin) == {old, *others})

    assert stored_anywhere(database, ws, PLANTED) == set() and ws.reader(METRICS) == metrics
    ws.admin(change, project="*")
    assert [one["project"] for one in ws.admin("{ retentionPeriods { project } }")] == ["legal", "shop"]
    with refused("INVALID_INPUT", "one project"):
        ws.admin(change, project="github.com/acme/*", days=1)


async def test_a_journal_expires_once_it_has_stopped_growing(ws, system, database, monkeypatch):
    enable_learning(ws)
    ship(ws.agent, [turn(PLANTED, project="shop")], "old")
    ship(ws.agent, [turn("Kept", project="blog")], "other")
    ws.admin('mutation { setRetention(project: "shop", days: 1) { journals } }')
    assert await retention.EXPIRY.pending(system) == []

    class Later(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(days=2)

    monkeypatch.setattr(retention, "datetime", Later)
    await retention.EXPIRY.work(retention.Job("expired", system, None))

    assert [one["erased"] for one in journals(ws.agent)] == [True, False]
    assert stored_anywhere(database, ws, PLANTED) == set()


def test_a_second_pass_with_derived_reaches_what_the_first_left(ws):
    run = ws.agent.record(project="shop")
    item = ws.agent.remember("This customer wants French.", executionIds=[run])["id"]
    command = ["admin", "erase-runs", "--project", "shop", "--reason", "Asked to."]
    assert [one["id"] for one in ws.cli_json(*command)["derived"]] == [item]

    again = ws.cli_json(*command, "--derived")

    assert (again["runs"], [one["id"] for one in again["reached"]]) == ([], [item])
    assert ws.admin("query($id: ID!) { knowledge(id: $id) { erased } }", id=item) == {"erased": True}
