"""What is known of imported bytes already: the proposal that they carry out, and their evaluation."""

from app.store.overlay import Overlay
from projections.evaluations import Evaluation, EvaluationState, Gate, gate_id
from projections.proposals import WAITING, KnownCandidate, Proposal, known_candidate_id
from projections.skills import Vetting

_RAN = (EvaluationState.PASSED, EvaluationState.PARTLY_CHECKED, EvaluationState.FAILED, EvaluationState.REGRESSED)


async def merged_proposal(state: Overlay, skill: str, unversioned_digest: str) -> Proposal | None:
    """The undecided proposal that has, or had before a rebase, these bytes under any version number."""
    known = await state.get(KnownCandidate, known_candidate_id(skill, unversioned_digest))
    proposals = await state.get_many(Proposal, known.proposal_ids if known else ())
    undecided = [proposal for proposal in proposals.values() if proposal.decided_at is None]
    return max(undecided, key=lambda proposal: proposal.state in WAITING, default=None)


async def vetting_of(state: Overlay, skill: str, base_digest: str | None, digest: str) -> tuple[Vetting, str | None]:
    """With the evaluation's id. The gate does not hold an import back, so to import past it is to override it."""
    gate = await state.get(Gate, gate_id(skill, base_digest, digest))
    evaluation = await state.get(Evaluation, gate.finished) if gate and gate.finished else None
    if gate is None or evaluation is None or evaluation.state not in _RAN:
        return Vetting.NOT_EVALUATED, None
    return Vetting.OVERRIDDEN if evaluation.blockers or gate.regressions else Vetting.EVALUATED, evaluation.id
