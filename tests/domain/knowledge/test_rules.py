"""Knowledge begins as proposed. Runs change how far it is trusted, and only people change its state."""

import pytest

from app.domain.knowledge import rules
from app.domain.knowledge.rules import KnowledgeVerdict
from app.domain.knowledge.similarity import plain_wording
from app.domain.knowledge.staleness import stale_reasons
from living_skills.enums import KnowledgeScope
from living_skills.errors import Conflict, InvalidInput
from projections.knowledge import Knowledge, KnowledgeErased, KnowledgeOutcome, KnowledgeUsed
from projections.skills import SkillVersion
from tests.domain.history import ANA, MINUTE, SHARED, START, History, published, remembered


def judged(history, *verdicts, since=None):
    """Ana judges the latest item."""
    for verdict in verdicts:
        history.then(rules.judge(history.all(Knowledge)[-1], KnowledgeVerdict(verdict), "I checked.", since), by=ANA)
    return history


def supersede(history):
    old, new = history.all(Knowledge)
    return rules.supersede(old, new, "This one is exact.")


def promote(history, scope=None):
    return rules.promote(history.the(Knowledge), scope and KnowledgeScope(scope), "It holds for others.")


def reported(effect, run="run"):
    return KnowledgeOutcome(**SHARED, knowledge="tip", execution=run, effect=effect)


class TestJudging:
    @pytest.mark.parametrize(
        ("verdicts", "state"),
        [
            ([], "proposed"),
            (["confirm"], "confirmed"),
            (["confirm", "challenge"], "challenged"),
            (["challenge", "deprecate"], "deprecated"),
            (["deprecate", "invalidate"], "invalidated"),
            (["invalidate", "disprove"], "disproved"),
            (["disprove", "confirm"], "confirmed"),
        ],
    )
    def test_verdicts_move_an_item_from_state_to_state(self, verdicts, state):
        assert judged(History(remembered()), *verdicts).the(Knowledge).state == state

    @pytest.mark.parametrize(
        ("first", "second"),
        [
            ("challenge", "challenge"),
            ("deprecate", "challenge"),
            ("invalidate", "deprecate"),
            ("disprove", "invalidate"),
        ],
    )
    def test_a_verdict_that_says_no_more_than_the_last_is_refused(self, first, second):
        history = judged(History(remembered()), first)

        with pytest.raises(Conflict, match=f"you cannot {second} it. You can confirm"):
            judged(history, second)

    def test_an_invalidated_item_was_true_until_then_and_a_disproved_one_never_was(self):
        then = START + MINUTE / 2

        assert judged(History(remembered()), "invalidate", since=then).the(Knowledge).valid_until == then
        assert judged(History(remembered()), "disprove").the(Knowledge).valid_until == START
        assert judged(History(remembered()), "disprove", "confirm").the(Knowledge).valid_until is None

    def test_nothing_more_happens_to_an_erased_item(self):
        history = History(remembered())
        history.then(KnowledgeErased(**rules.reclassified(history.the(Knowledge)), reason="It named a customer."))

        assert rules.allowed_actions(history.the(Knowledge)) == []
        with pytest.raises(Conflict, match="was erased"):
            judged(history, "confirm")


class TestSuperseding:
    def test_a_superseded_item_sends_its_judges_to_its_successor(self):
        history = History(remembered("old"), remembered("new"))
        old, _ = history.then(supersede(history)).all(Knowledge)

        with pytest.raises(Conflict, match="Judge its successor, new"):
            rules.judge(old, KnowledgeVerdict.CONFIRM, "I checked.")

    def test_successors_form_no_ring(self):
        history = History(remembered("old"), remembered("new"))
        old, new = history.then(supersede(history)).all(Knowledge)

        with pytest.raises(Conflict, match="cannot take another's place"):
            rules.supersede(new, old, "Back again.")
        with pytest.raises(InvalidInput, match="itself"):
            rules.supersede(new, new, "The same.")

    def test_everyone_who_sees_an_item_must_see_its_successor(self):
        assert supersede(History(remembered("old", project="shop"), remembered("new"))).successor == "new"
        with pytest.raises(Conflict, match="Promote new first"):
            supersede(History(remembered("old"), remembered("new", project="shop")))


class TestPromoting:
    def test_an_item_goes_from_its_agent_to_its_project_to_the_workspace_and_no_further(self):
        history = History(remembered(project="shop", owner="coder"))

        assert history.then(promote(history)).the(Knowledge).scope == "project"
        assert history.then(promote(history)).the(Knowledge).scope == "workspace"
        with pytest.raises(Conflict, match="whole workspace already"):
            promote(history)

    def test_a_scope_may_be_skipped(self):
        fact = promote(History(remembered(project="shop", owner="coder")), "workspace")

        assert (fact.project, fact.owner) == (None, None)

    def test_a_promotion_never_narrows_who_sees_an_item(self):
        with pytest.raises(InvalidInput, match="Promote it to the workspace"):
            promote(History(remembered(project="shop")), "agent")

    def test_a_retired_item_is_not_promoted(self):
        with pytest.raises(Conflict, match="cannot promote"):
            promote(judged(History(remembered(project="shop")), "deprecate"))


class TestTrust:
    @pytest.mark.parametrize(
        ("effects", "confidence"),
        [([], 1 / 2), (["no_effect"], 1 / 2), (["helped"] * 2, 3 / 4), (["contradicted"] * 3, 1 / 5)],
    )
    def test_runs_move_confidence_and_never_the_state(self, effects, confidence):
        outcomes = (reported(effect, f"run {at}") for at, effect in enumerate(effects))

        item = History(remembered(), *outcomes).the(Knowledge)

        assert (item.confidence, item.state) == (confidence, "proposed")

    @pytest.mark.parametrize(("effect", "counts"), [("helped", (1, 0)), ("contradicted", (0, 1))])
    def test_the_run_that_found_an_item_counts_once(self, effect, counts):
        found = remembered(executions=["run"], supporting=["run"], running=["run"])

        item = History(found, reported(effect)).the(Knowledge)

        assert (item.support_count, item.contradiction_count) == counts


class TestLookingStale:
    def causes(self, history, unused_since=START - MINUTE):
        current = next(reversed(history.all(SkillVersion)), None)
        return [reason.cause for reason in stale_reasons(history.the(Knowledge), current, unused_since)]

    def test_a_contradiction_stands_until_a_run_or_a_person_makes_up_for_it(self):
        doubted = remembered(), reported("contradicted")

        assert self.causes(History(*doubted)) == ["contradicted"]
        assert self.causes(History(*doubted, reported("helped", "later"))) == []
        assert self.causes(judged(History(*doubted), "confirm")) == []

    def test_an_item_that_nobody_uses_looks_stale(self):
        history = History(remembered())

        assert self.causes(history, unused_since=START) == ["unused"]
        assert (
            self.causes(history.then(KnowledgeUsed(**SHARED, knowledge="tip", execution="run")), unused_since=START)
            == []
        )

    def test_an_item_about_a_tool_that_its_skill_has_dropped_looks_stale_until_it_is_confirmed(self):
        history = History(published(tools=["helm"]), remembered(tools=["helm"]))

        assert self.causes(history) == []
        assert self.causes(history.then(published("2.0.0", previous="1.0.0"))) == ["tool_gone"]
        assert self.causes(judged(history, "confirm")) == []


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("Migrate  before you deploy.", "migrate before you deploy", True),
        ("Use git branch -d", "Use git branch -D", False),
        ("Run git add .", "Run git add", False),
        ("PATH must be set", "path must be set", False),
        ("Indent with `  `", "Indent with ` `", False),
    ],
)
def test_two_statements_are_one_only_if_no_reader_would_tell_them_apart(one, other, is_same):
    assert (plain_wording(one) == plain_wording(other)) is is_same
