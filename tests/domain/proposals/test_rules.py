"""Agents propose on evidence. People decide, once, on exactly the candidate that they reviewed."""

import pytest

from app.domain.proposals import rules
from living_skills.errors import Conflict, InvalidInput, LimitExceeded
from projections.executions import Execution
from projections.proposals import (
    Proposal,
    ProposalDrafted,
    ProposalKind,
    ProposalQueue,
    ProposalRebased,
    ProposalWentStale,
    SkillApplied,
    SkillApproved,
    SkillProposed,
    SkillRejected,
)
from projections.skills import Skill, SkillArchived
from tests.domain.history import ANA, BEN, SHARED, History, published, started

ABOUT = {**SHARED, "proposal": "change", "kind": ProposalKind.SKILL_CHANGE, "skill": "deploy"}
CANDIDATE = {"base_version": "1.0.0", "candidate_version": "1.1.0", "candidate_digest": "a", "unversioned_digest": "u"}

DRAFTED = ProposalDrafted(**ABOUT, base_version="1.0.0")
PROPOSED = SkillProposed(**ABOUT, **CANDIDATE, bump="minor")
APPROVED = SkillApproved(**ABOUT, candidate_digest="a")
REBASED = ProposalRebased(
    **ABOUT, base_version="2.0.0", candidate_version="2.1.0", candidate_digest="b", unversioned_digest="v"
)
WENT_STALE = ProposalWentStale(**ABOUT, current_version="2.0.0")
APPLIED = SkillApplied(**ABOUT, version="1.1.0", vetting="evaluated")
REJECTED = SkillRejected(**ABOUT)


class TestProposing:
    def test_an_agent_cites_enough_distinct_runs_of_the_skill(self):
        one, two, other = History(started("one"), started("two"), started("other", skill="review")).all(Execution)

        rules.check_evidence(ProposalKind.SKILL_CHANGE, "deploy", [one, two], needed=2)
        with pytest.raises(InvalidInput, match=r"cites 1\. .* `remember` the lesson instead"):
            rules.check_evidence(ProposalKind.SKILL_CHANGE, "deploy", [one, one, other], needed=2)

    def test_any_run_is_evidence_for_a_new_skill(self):
        runs = History(started("one"), started("two", skill="review")).all(Execution)

        rules.check_evidence(ProposalKind.NEW_SKILL, "triage", runs, needed=2)
        with pytest.raises(InvalidInput, match="this one cites 2"):
            rules.check_evidence(ProposalKind.NEW_SKILL, "triage", runs, needed=3)

    def test_a_full_queue_stops_agents_but_no_person(self):
        queue = History(PROPOSED).the(ProposalQueue)

        rules.check_room(queue, cap=None)
        with pytest.raises(LimitExceeded, match="A person must apply or reject one"):
            rules.check_room(queue, cap=1)

    @pytest.mark.parametrize("facts", [[DRAFTED], [PROPOSED, APPLIED], [PROPOSED, REJECTED], [PROPOSED, WENT_STALE]])
    def test_only_a_proposal_that_can_be_applied_takes_room(self, facts):
        assert History(*facts).the(ProposalQueue).open_ids == ()

    @pytest.mark.parametrize(
        ("later", "base", "refusal"),
        [
            ([published("2.0.0", previous="1.0.0")], "1.0.0", "the current version is 2.0.0"),
            ([SkillArchived(skill="deploy")], "1.0.0", "is archived"),
            ([], None, "There is a skill 'deploy' already"),
        ],
    )
    def test_a_change_stands_on_the_current_version_of_a_skill_in_use(self, later, base, refusal):
        history = History(published())

        rules.check_base(history.the(Skill), "1.0.0")
        with pytest.raises(Conflict, match=refusal):
            rules.check_base(history.then(*later).the(Skill), base)

    def test_a_proposal_falls_behind_when_its_skill_moves_on(self):
        history = History(published(), PROPOSED, published("2.0.0", previous="1.0.0"))

        assert rules.is_behind(history.the(Proposal), history.the(Skill))
        assert not rules.is_behind(history.then(REBASED).the(Proposal), history.the(Skill))

    @pytest.mark.parametrize(
        ("facts", "digest", "required", "is_duplicate"),
        [
            ([PROPOSED], "a", [], True),
            ([PROPOSED, APPROVED], "a", [], True),
            ([PROPOSED, REJECTED], "a", [], False),
            ([PROPOSED], "b", [], False),
            ([PROPOSED], "a", ["smoke"], False),
        ],
    )
    def test_a_waiting_change_is_not_proposed_twice_unless_it_asks_more(self, facts, digest, required, is_duplicate):
        duplicate = rules.duplicate_among(History(*facts).all(Proposal), "1.1.0", digest, required)

        assert (duplicate is not None) is is_duplicate


class TestDeciding:
    @pytest.mark.parametrize(
        ("facts", "refusal"),
        [
            ([DRAFTED], "a draft, with no change yet"),
            ([PROPOSED, REBASED], "not the candidate that you reviewed"),
            ([PROPOSED.model_copy(update={"candidate_digest": "b"})], "not the candidate that you reviewed"),
            ([PROPOSED, WENT_STALE], "stale: deploy is now at 2.0.0"),
            ([PROPOSED, APPLIED], "applied already"),
            ([PROPOSED, REJECTED], "rejected already"),
        ],
    )
    def test_a_decision_is_refused_unless_what_was_reviewed_still_waits(self, facts, refusal):
        with pytest.raises(Conflict, match=refusal):
            rules.check_reviewed(History(*facts).the(Proposal), "1.0.0", "a")

    def test_a_stale_proposal_can_be_decided_once_it_is_rebased_and_reviewed_again(self):
        proposal = History(DRAFTED, PROPOSED, WENT_STALE, REBASED).the(Proposal)

        rules.check_reviewed(proposal, "2.0.0", "b")
        assert rules.candidate_of(proposal) == ("2.1.0", "b")

    def test_a_second_approval_is_another_persons(self):
        proposal = History(PROPOSED).then(APPROVED, by=ANA).the(Proposal)

        assert rules.second_approval_missing(proposal, applier=BEN) is None
        assert "Someone other than ana" in rules.second_approval_missing(proposal, applier=ANA)

    def test_another_token_does_not_make_another_person(self):
        proposal = History(PROPOSED).then(APPROVED, by=ANA.model_copy(update={"name": "Ana/laptop"})).the(Proposal)

        assert rules.has_approved(proposal, ANA)
        assert rules.second_approval_missing(proposal, applier=ANA)

    def test_a_rebase_voids_approvals(self):
        proposal = History(PROPOSED).then(APPROVED, by=ANA).then(REBASED).the(Proposal)

        assert (proposal.state, rules.has_approved(proposal, ANA)) == ("open", False)
