"""Drafts: a problem with its evidence gathered, waiting for someone to supply the change."""

from collections.abc import Mapping, Sequence

from app.domain.access.policy import policy_in
from app.domain.proposals.rules import ProposalCitation, citing
from app.infra.store.overlay import Overlay
from living_skills.ids import derived_id
from living_skills.secrets import redact
from projections.events import Fact
from projections.nodes import NodeKind
from projections.proposals import Argument, Proposal, ProposalDrafted, ProposalKind, ProposalQueue, queue_id


def draft_id(skill: str, base_version: str, pattern_ids: Sequence[str], project: str | None = None) -> str:
    return derived_id("prop", skill, base_version, project, *sorted(pattern_ids))


async def open_draft(
    state: Overlay,
    *,
    skill: str,
    base_version: str,
    problem: str,
    runs: Mapping[str, str | None],
    pattern_ids: Sequence[str],
    project: str | None = None,
) -> list[Fact]:
    """The facts that open the draft `draft_id(…)`, for use inside a `decide`. `runs` maps each id to its project.

    There are none if these patterns have had their draft on this version, if a waiting proposal is about one of
    them, or if as many drafts wait as the policy allows.

    Everyone who sees `project` sees `problem`. Erasing a run does not reach it, so it must quote no run.
    """
    id, kind = draft_id(skill, base_version, pattern_ids, project), ProposalKind.SKILL_CHANGE
    queue = await state.get(ProposalQueue, queue_id(kind, skill, project)) or ProposalQueue(id="")
    if await state.get(Proposal, id) or len(queue.draft_ids) >= (await policy_in(state)).max_open_proposals:
        return []
    waiting = await state.get_many(Proposal, [*queue.draft_ids, *queue.open_ids])
    if any(set(pattern_ids) & set(other.pattern_ids) for other in waiting.values()):
        return []
    drafted = ProposalDrafted(
        proposal=id,
        kind=kind,
        skill=skill,
        project=project,
        owner=None,
        base_version=base_version,
        patterns=tuple(pattern_ids),
        content=Argument(problem=redact(problem)),
    )
    return citing(drafted, (ProposalCitation(NodeKind.EXECUTION, run, place) for run, place in runs.items()))
