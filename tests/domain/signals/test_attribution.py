"""Which version a run counts for, and when."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from app.domain.signals.degradation import Count, VerdictHistory, find_recovery
from living_skills.enums import ExecutionResult, Role
from projections.catalog import fold
from projections.events import Actor, Event
from projections.executions import ExecutionCompleted, Measures, Usage
from projections.metrics import RunTotals
from projections.signals import Degradation, DegradationDetected, Share
from tests.domain.history import SHARED
from tests.domain.signals.support import assess, now, patterns, record, run, skill
from tests.harness import refused

HEALTH = "health { status executions lastRunAt } metrics { executions }"


def versions(ws, **only):
    query = "query($only: ExecutionFilter) { executions(filter: $only) { nodes { version versionBasis } } }"
    return [(one["version"], one["versionBasis"]) for one in ws.reader(query, only=only)["nodes"][::-1]]


def test_a_run_with_no_version_is_charged_to_the_one_that_was_current_then(empty):
    for version in ("1.0.0", "2.0.0", "1.5.0"):
        empty.operator.add_skill(contract=f"version: {version}")
    then, long_ago = now(empty.admin), "2020-01-01T00:00:00Z"
    empty.operator.add_skill(contract="version: 3.0.0")

    record(empty.agent, [run("FAILED", startedAt=then, finishedAt=then)] * 20)
    assert skill(empty.reader, HEALTH)["health"] | {"lastRunAt": None} == {
        "status": "TOO_FEW_VERDICTS",
        "executions": 0,
        "lastRunAt": None,
    }
    assert versions(empty) == [("2.0.0", "TIME")] * 20

    empty.agent.record(project="p", finishedAt=then)
    empty.agent.record(project="p", startedAt=long_ago, versionBasis="STATED")
    empty.agent.start(project="p", startedAt=then, observed=True)
    empty.agent.record(project="p", startedAt=long_ago, version="3.0.0")
    empty.agent.record(project="p")
    assert versions(empty, project="p") == [
        ("2.0.0", "TIME"),
        ("1.0.0", "TIME"),
        ("2.0.0", "TIME"),
        ("3.0.0", "STATED"),
        ("3.0.0", "TIME"),
    ]


def test_an_earlier_run_uses_the_versions_of_its_time(empty):
    empty.operator.add_skill("build", contract="version: 1.0.0")
    empty.operator.add_skill(contract="uses: {build: ^1}")
    then = now(empty.admin)
    empty.operator.add_skill("build", contract="version: 1.1.0")

    empty.agent.record(skillId="build", parentId=empty.agent.record(startedAt=then), startedAt=then)

    assert versions(empty, skillId="build") == [("1.0.0", "TIME")]


def test_times_beyond_a_small_clock_skew_are_refused(ws):
    soon, later = ((datetime.now(UTC) + timedelta(minutes=ahead)).isoformat() for ahead in (2, 60))
    begun = ws.agent.start(startedAt=soon)["id"]
    for name, report in [
        ("startedAt", lambda: ws.agent.start(startedAt=later)),
        ("startedAt", lambda: ws.agent.record(startedAt=later)),
        ("finishedAt", lambda: ws.agent.record(finishedAt="2099-01-01T00:00:00Z")),
        ("finishedAt", lambda: ws.agent.record(executionId=begun, finishedAt=later)),
        ("finishedAt", lambda: ws.agent.finish(begun, finishedAt=later)),
    ]:
        with refused("INVALID_INPUT", name, "clock"):
            report()
    ws.agent.finish(begun, finishedAt=soon)
    assert len(versions(ws)) == 1


def test_stored_runs_from_the_future_hide_no_later_run():
    today, actor = datetime(2026, 1, 1, tzinfo=UTC), Actor(name="agent", role=Role.AGENT)
    counts = "steps tool_errors retries postconditions_checked evidence_required evidence_attached hints_offered"
    nothing = dict.fromkeys([*counts.split(), "knowledge_used"], 0)
    about = {**SHARED, "skill": "deploy", "version": "1.0.0"}

    def event(number, verdict, ended_at=None):
        at = today + timedelta(hours=number)
        measures = Measures(
            ended_at=ended_at or at,
            verdict=verdict,
            usage=Usage(),
            interrupted=False,
            failed_postconditions=(),
            **nothing,
        )
        fact = ExecutionCompleted(**about, execution=f"run_{number}", result=verdict, measures=measures)
        return Event(workspace="w", position=number + 1, recorded_at=at, actor=actor, source="", fact=fact)

    misdated = [event(number, ExecutionResult.FAILED, today.replace(year=2099)) for number in range(100)]
    later = [event(number, ExecutionResult.SUCCEEDED) for number in range(100, 160)]
    (totals,) = fold(RunTotals, misdated + later).values()
    history = VerdictHistory.of([totals], "1.0.0")

    assert (Count.of(history.recent), history.total) == (Count(0, 60), Count(100, 160))
    assert totals.last_ended_at == later[-1].recorded_at
    shares = {"before": Share(failed=0, judged=50), "after": Share(failed=50, judged=50)}
    fell = replace(misdated[-1], fact=DegradationDetected(**about, **shares, degradation="d", mark=2**53 + 2**52))
    assert find_recovery(history, fold(Degradation, [fell])["d"]) == Count(0, 50)


@pytest.mark.parametrize("known_at_start", [True, False])
def test_a_run_of_an_edited_copy_is_listed_and_counts_for_no_version(ws, known_at_start):
    for number in range(6):
        edited = {"externalId": str(number), "version": "1.0.0", "versionBasis": "EDITED"}
        ws.agent.start(**(edited if known_at_start else {"externalId": str(number)}))
        (id,) = record(ws.agent, [run("FAILED", "sh", error="It broke.", **edited)])
    assess(ws.operator, id, "SUCCEEDED")

    found = skill(ws.reader, HEALTH + " executions(first: 0) { totalCount }")
    assert versions(ws) == [("1.0.0", "EDITED")] * 6
    assert (found["metrics"], found["executions"]) == ({"executions": 0}, {"totalCount": 6})
    assert (found["health"]["status"], patterns(ws.reader)) == ("TOO_FEW_VERDICTS", [])
    assert "deploy@1.0.0 (edited)" in ws.cli("execution", "list", "deploy").stdout


def test_a_skill_is_unused_only_if_no_version_has_run(ws):
    assert "unused" in ws.cli("skill", "list").stdout
    record(ws.agent, [run("SUCCEEDED")] * 2)
    ws.operator.add_skill(body="Deploy it again.")

    assert "too few verdicts" in ws.cli("skill", "list").stdout
