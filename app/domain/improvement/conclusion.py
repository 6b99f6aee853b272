"""Ending an improvement, together with the proposal that it opens."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from app.domain.access.caller import Caller
from app.domain.improvement import reports, rules
from app.domain.improvement.edits import SkillFile, TextEdit, line_digest, quotes
from app.domain.proposals.commands import opening
from app.domain.proposals.preparation import Base, PreparedCandidate, prepare
from app.domain.proposals.rebase import catch_up
from app.domain.proposals.rules import ProposalCitation, check_not_archived
from app.domain.skills.contents import store_packages
from app.infra.inputs.base import Request
from app.infra.store.overlay import Overlay
from app.infra.store.view import View
from app.infra.store.writer import Decision
from living_skills.enums import Bump, ProposalState
from living_skills.ids import new_id
from living_skills.limits import Limits
from living_skills.packages.package import Package
from projections.executions import Execution
from projections.improvements import (
    Conclusion,
    EditKind,
    Improvement,
    ImprovementEnded,
    ImprovementState,
    KeptEdit,
    PairedCounts,
    Worth,
    about,
)
from projections.knowledge import Knowledge
from projections.nodes import NodeKind
from projections.proposals import Argument, Proposal, ProposalKind, SkillProposed
from projections.skills import Skill


@dataclass(frozen=True, kw_only=True)
class SearchOutcome:
    state: ImprovementState
    reason: str | None = None
    validation: PairedCounts | None = None
    held_out: PairedCounts | None = None
    evaluation: str | None = None
    edits: tuple[KeptEdit, ...] = ()
    texts: tuple[str, ...] = ()
    tokens_added: int | None = None
    # The base, and the base with the edits.
    packages: tuple[Package, Package] | None = None

    def having(self, file: SkillFile, kept: Mapping[TextEdit, Worth | None], sources: Sequence[str]) -> "SearchOutcome":
        """`sources` are the words of customers that the edits may have copied."""
        edits = tuple(kept)
        lines = file.lines_of(edits)
        records = (
            KeptEdit(
                kind=edit.kind,
                line_digests=tuple(map(line_digest, own)),
                worth=kept[edit],
                copies=edit.kind is EditKind.WORKED_EXAMPLE or quotes(edit.text, sources),
                examples=edit.example_ids,
                executions=edit.execution_ids,
                knowledge=edit.knowledge_ids,
            )
            for edit, own in zip(edits, lines, strict=True)
        )
        return replace(
            self,
            edits=tuple(records),
            texts=tuple("\n".join(own) for own in lines),
            tokens_added=rules.tokens_between(file.instructions(), file.instructions(edits)),
            packages=(file.package, file.edited(edits)),
        )

    def prepared(self, improvement: Improvement, limits: Limits) -> PreparedCandidate:
        assert self.packages, "only an outcome with edits has a candidate"
        base, edited = self.packages
        return prepare(improvement.skill_id, Base(improvement.base_version, base), edited, Bump.MINOR, limits)


async def conclude(caller: Caller, improvement: Improvement, outcome: SearchOutcome) -> None:
    """If the skill has moved on meanwhile, the proposal is opened on its own base, and rebased like any other."""
    candidate = None
    if outcome.state is ImprovementState.PROPOSED:
        candidate = await asyncio.to_thread(outcome.prepared, improvement, caller.limits)
        await store_packages(caller.workspace.blobs, [candidate.package])
    citations = await _citations(caller.view, outcome.edits)
    ended = ImprovementEnded(
        **about(improvement),
        **{name: getattr(outcome, name) for name in ("state", "evaluation", "validation", "held_out", "edits")},
        tokens_added=outcome.tokens_added,
        content=Conclusion(texts=outcome.texts, reason=outcome.reason),
    )

    async def decide(state: Overlay) -> Decision:
        if (await caller.need(state, Improvement, improvement.id)).state is not ImprovementState.RUNNING:
            return Decision([])
        if candidate is None:
            return Decision([ended])
        check_not_archived(await state.get(Skill, improvement.skill_id))
        draft = await state.get(Proposal, improvement.draft_id) if improvement.draft_id else None
        draft = draft if draft and draft.state is ProposalState.DRAFT else None
        opened = await opening(caller, state, _proposed(improvement, outcome, candidate, draft), draft, citations)
        return Decision([*opened.facts, ended.model_copy(update={"proposal": opened.result})], opened.result)

    if proposal_id := await caller.commit(Request(), decide):
        await catch_up(caller, await caller.need(caller.view, Proposal, proposal_id))


def _proposed(
    improvement: Improvement, outcome: SearchOutcome, candidate: PreparedCandidate, draft: Proposal | None
) -> SkillProposed:
    """Its words quote no example, so they need no erasing with one."""
    held_out = outcome.held_out
    if held_out:
        problem = f"The skill passes {held_out.base} of {held_out.examples} held-out examples."
    else:
        problem = draft.problem if draft else "Some of its runs fail, where similar ones succeed."
    effect = reports.gain_in(held_out) if held_out else reports.UNTESTED
    return SkillProposed(
        proposal=draft.id if draft else new_id("prop"),
        skill=improvement.skill_id,
        project=improvement.project,
        owner=None,
        kind=ProposalKind.SKILL_CHANGE,
        bump=Bump.MINOR,
        content=Argument(problem=problem, expected_effect=effect, findings=candidate.findings),
        **candidate.as_fields(),
    )


async def _citations(view: View, edits: Sequence[KeptEdit]) -> list[ProposalCitation]:
    runs = await view.get_many(Execution, (id for edit in edits for id in edit.executions))
    items = await view.get_many(Knowledge, (id for edit in edits for id in edit.knowledge))
    return [
        *(ProposalCitation(NodeKind.EXECUTION, run.id, run.project, run.owner) for run in runs.values()),
        *(ProposalCitation(NodeKind.KNOWLEDGE, item.id, item.project, item.owner) for item in items.values()),
    ]
