import json
from datetime import UTC, datetime

import pytest

from app.domain.notifications.messages import TYPES, message_for
from app.infra.settings.server import Settings
from living_skills.errors import InvalidInput
from projections.budget_alerts import LimitNeared, LimitReached
from projections.events import Actor, Event
from projections.learning import ChangeSuggested, Rationale
from projections.proposals import Argument, ProposalDrafted
from projections.signals import DegradationDetected, Share
from projections.trials import Difference, TrialFinding, TrialFoundBetter

FALL = {"version": "1.0.0", "degradation": "deg_1", "mark": 1}
FALL |= {"before": Share(failed=1, judged=10), "after": Share(failed=5, judged=10)}
CHANGE = {
    "project": None,
    "change": "chg_1",
    "pass_id": "p",
    "owner": "private",
    "content": Rationale(title="private", reason="private"),
}
DRAFT = {"owner": None, "proposal": "prop_1", "kind": "skill_change", "skill": "deploy", "base_version": "1.0.0"}
LIMIT = {"period": "2030-01", "limit_usd": 777, "limit_tokens": 777}
GAIN = TrialFinding(base_rate=0.5, candidate_rate=0.9, difference=Difference(value=0.4, low=0.1, high=0.7))


def told(fact):
    actor, now = Actor(name="private", role="agent"), datetime(2030, 1, 1, tzinfo=UTC)
    event = Event(workspace="default", position=1, recorded_at=now, actor=actor, source="rest", fact=fact)
    return message_for(event, "https://skills.example.com")


@pytest.mark.parametrize(
    ("fact", "words", "page"),
    [
        (DegradationDetected(skill="deploy", **FALL), "fell to 50% over 10 runs", "/skills/deploy"),
        (DegradationDetected(skill="deploy", project="private", **FALL), "of deploy fell. <", "/skills/deploy"),
        (DegradationDetected(skill="private~x", owner="private", **FALL), "own skill fell. <", "/learning"),
        (
            ProposalDrafted(**DRAFT, project="private", content=Argument(problem="private")),
            "draft",
            "/proposals/prop_1",
        ),
        (ChangeSuggested(nature="instructions", state="waiting", **CHANGE), "instructions", "/proposals/chg_1"),
        (TrialFoundBetter(trial="t", skill="deploy", kind="change", outcome=GAIN), "a gain", "/skills/deploy/trials"),
        (LimitNeared(share=0.8, **LIMIT), "80% of the spending limit", "/learning"),
        (LimitReached(**LIMIT), "no room", "/learning"),
    ],
)
def test_a_message_links_to_its_page_and_holds_nothing_private(fact, words, page):
    message = told(fact)

    assert fact.type in TYPES and words in message["text"]
    assert message["data"]["url"] == f"https://skills.example.com/#{page}"
    assert "private" not in json.dumps(message) and "777" not in json.dumps(message)


def test_a_change_that_is_no_waiting_proposal_is_not_told():
    assert told(ChangeSuggested(nature="instructions", state="applied", **CHANGE)) is None
    assert told(ChangeSuggested(nature="tidying", state="waiting", **CHANGE)) is None


def test_a_name_cannot_mention_or_link_in_slack():
    text = told(DegradationDetected(skill="<!channel>|&", **FALL))["text"]

    assert "&lt;!channel&gt;|&amp;" in text
    assert (text.count("<"), text.count(">")) == (1, 1)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("webhook_url", "hooks.example.com/hush"),
        ("webhook_url", "file:///hush"),
        ("webhook_secret", "hush"),
        ("webhook_secret", "whsec_hush! this is no Base64 at all"),
        ("public_url", "hush.example.com"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not(name, value):
    with pytest.raises(InvalidInput, match=name.upper()) as refusal:
        Settings.load(**{name: value})
    assert "hush" not in refusal.value.message
