"""A change is tried on its base's cases and its own. The gate opens only on what was really checked."""

import pytest

from app.domain.evaluations import rules
from app.domain.evaluations.gate import standing
from app.domain.evaluations.plan import plan
from living_skills.limits import Limits
from living_skills.packages.package import Package, PackageFile
from projections.evaluations import (
    CaseVerdict,
    Check,
    Evaluation,
    EvaluationCancelled,
    EvaluationCompleted,
    EvaluationProgressed,
    EvaluationStarted,
    Gate,
)
from projections.proposals import SkillProposed
from tests.domain.history import SHARED, History

CHANGE = {**SHARED, "skill": "deploy", "base_digest": "base", "digest": "candidate"}


def case(before="passed", after="passed", change="unchanged", *, id="smoke/starts", origin="kept", **more):
    where = {"index": 0, "case": id, "path": f"evals/{id}.yaml", "fingerprint": id}
    return CaseVerdict(**where, origin=origin, before=before, after=after, change=change, **more)


PASSES = case()
BREAKS = case("passed", "failed", "regressed")


def running(history, *cases, by_person=False, edition=rules.EDITION):
    about = {**CHANGE, "evaluation": f"eval {len(history.events)}"}
    history.then(EvaluationStarted(**about, case_count=len(cases), by_person=by_person, edition=edition))
    return history.then(*(EvaluationProgressed(**about, verdict=verdict) for verdict in cases))


def evaluated(history, *cases, **how):
    evaluation = running(history, *cases, **how).all(Evaluation)[-1]
    regressions = rules.standing_regressions(evaluation, history.the(Gate).regressions)
    result = {"state": rules.state_of(evaluation, regressions), "regressions": regressions}
    return history.then(EvaluationCompleted(**CHANGE, evaluation=evaluation.id, requester="coder", **result))


async def gate(history, *, has_cases=True, candidate="candidate"):
    return await standing(history, "deploy", "base", candidate, has_cases=has_cases)


async def blockers(history, **options):
    return " ".join((await gate(history, **options)).blockers)


class TestPlanning:
    def planned(self, base, candidate):
        def package(cases):
            files = {f"evals/{name}.yaml": f"expect: {{package: {{SKILL.md: {word}}}}}" for name, word in cases.items()}
            files["SKILL.md"] = "---\nname: deploy\ndescription: Deploys.\n---\nDeploy it.\n"
            return Package.of([PackageFile(path, text.encode()) for path, text in files.items()], Limits())

        return plan(package(base), package(candidate), Limits())

    def test_a_change_cannot_escape_a_case_by_editing_or_deleting_it(self):
        planned = self.planned({"a": "same", "b": "hard", "c": "gone"}, {"a": "same", "b": "easy", "d": "new"})

        assert {one.case.id: one.origin for one in planned.cases} == {
            "evals/a": "kept",
            "evals/b": "replaced",
            "evals/b (edited)": "edited",
            "evals/c": "deleted",
            "evals/d": "added",
        }
        assert not planned.only_adds_cases

    def test_a_change_that_only_adds_cases_is_known_as_one(self):
        assert self.planned({"a": "same"}, {"a": "same", "b": "new"}).only_adds_cases


class TestResults:
    @pytest.mark.parametrize(
        ("checks", "outcome"),
        [
            (["passed", "passed"], "passed"),
            (["passed", "failed"], "failed"),
            (["passed", "not_checked"], "partly_checked"),
            (["not_checked"], "not_checked"),
            ([], "not_checked"),
        ],
    )
    def test_a_case_passes_only_if_every_assertion_was_checked_and_held(self, checks, outcome):
        assert rules.outcome_of([Check(assertion="contains", outcome=one) for one in checks]) == outcome

    @pytest.mark.parametrize(
        ("cases", "state"),
        [
            ([PASSES], "passed"),
            ([PASSES, case("failed", "failed", id="old")], "failed"),
            ([BREAKS, case("passed", "error", id="crash")], "regressed"),
            ([PASSES, case("not_checked", "not_checked", id="judged")], "partly_checked"),
        ],
    )
    def test_an_evaluation_is_named_for_its_worst_case(self, cases, state):
        assert evaluated(History(), *cases).the(Evaluation).state == state

    @pytest.mark.parametrize(
        ("cases", "state"),
        [
            ([], "no_cases"),
            ([case("no_runner", "no_runner")], "no_runner"),
            ([case("not_checked", "not_checked")], "not_checked"),
            ([case("error", "error", blame="runner")], "runner_crashed"),
        ],
    )
    def test_not_knowing_never_reads_as_a_pass(self, cases, state):
        evaluation = evaluated(History(), *cases).the(Evaluation)

        assert evaluation.state == state
        assert rules.summary(evaluation).endswith("This is not a pass.")


class TestTheGate:
    async def test_it_opens_for_exactly_the_candidate_that_passed(self):
        history = evaluated(History(), PASSES)

        assert (await gate(history)).passed
        assert "has not been evaluated" in await blockers(history, candidate="one space more")

    async def test_a_skill_without_cases_is_not_held_up_and_has_not_passed(self):
        status = await gate(History(), has_cases=False)

        assert (status.blockers, status.passed) == ((), False)

    async def test_a_case_that_failed_before_does_not_shut_it(self):
        assert (await gate(evaluated(History(), PASSES, case("failed", "failed", id="old")))).passed

    @pytest.mark.parametrize(
        ("cases", "blocker", "is_the_changes_fault"),
        [
            ([BREAKS], "Passed before and no longer: smoke/starts", True),
            ([case("passed", "failed", "regressed", origin="deleted")], "edits or deletes them", True),
            ([case("invalid", "invalid", origin="added")], "Cannot be read", True),
            ([case("error", "error", blame="runner")], "Could not be run to the end", False),
            ([case("no_runner", "no_runner")], "No runner is configured", False),
            ([case("not_checked", "not_checked"), case(id="easy", origin="added")], "None of its cases", False),
        ],
    )
    async def test_it_is_shut_by_a_fault_and_by_not_knowing(self, cases, blocker, is_the_changes_fault):
        status = await gate(evaluated(History(), *cases))

        assert blocker in " ".join(status.blockers)
        assert (status.passed, bool(status.regressions)) == (False, is_the_changes_fault)

    async def test_it_waits_for_a_first_evaluation_but_a_second_does_not_shut_it(self):
        assert "still running" in await blockers(running(History(), PASSES))
        assert (await gate(running(evaluated(History(), PASSES), PASSES))).passed

    async def test_an_evaluation_by_older_rules_does_not_open_it(self):
        assert "has not been evaluated" in await blockers(evaluated(History(), PASSES, edition=rules.EDITION - 1))

    async def test_cancelling_an_evaluation_does_not_hide_what_it_found(self):
        history = running(History(), BREAKS)
        history.then(EvaluationCancelled(**CHANGE, evaluation=history.the(Evaluation).id, requester="coder"))

        assert "Broke in another evaluation" in await blockers(evaluated(history, PASSES))

    @pytest.mark.parametrize(
        ("by_person", "clears", "opens"), [(False, True, False), (True, False, False), (True, True, True)]
    )
    async def test_a_regression_stands_until_a_persons_evaluation_clears_it(self, by_person, clears, opens):
        history = evaluated(evaluated(History(), BREAKS), case(clears=clears), by_person=by_person)

        assert (await gate(history)).passed is opens

    @pytest.mark.parametrize(
        ("required", "blocker"),
        [("smoke", None), ("evals/smoke/", None), ("old", "has not passed"), ("smok", "names no case or suite")],
    )
    async def test_the_cases_that_a_proposal_requires_must_pass(self, required, blocker):
        proposed = SkillProposed(
            **SHARED,
            proposal="change",
            kind="skill_change",
            skill="deploy",
            bump="minor",
            base_digest="base",
            candidate_version="1.1.0",
            candidate_digest="candidate",
            unversioned_digest="u",
            required_evaluations=[required],
        )

        found = await blockers(evaluated(History(proposed), PASSES, case("failed", "failed", id="old")))

        assert blocker in found if blocker else not found
