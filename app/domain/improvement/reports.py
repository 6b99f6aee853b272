"""An improvement's result in a sentence or two, for every interface. It quotes no example. Pure."""

from app.domain.improvement.rules import fewest_wins
from projections.improvements import Improvement, ImprovementKind, ImprovementState, PairedCounts

UNTESTED = (
    "Untested: it was written from failed and successful runs, and there are no examples to measure it on. "
    "A trial can test it on a share of real runs."
)


def summary_of(improvement: Improvement) -> str:
    held_out, reason = improvement.held_out, improvement.reason or ""
    match improvement.state:
        case ImprovementState.RUNNING:
            return f"{improvement.phase.replace('_', ' ').capitalize()}."
        case ImprovementState.CANCELLED:
            return "Cancelled. The results so far are kept, and the next search uses them."
        case ImprovementState.FAILED:
            return f"It could not go on. {reason}".strip()
        case ImprovementState.MEASURED if held_out:
            verdict = "The skill helps." if held_out.is_significant else "That does not show that the skill helps."
            return f"{_passes(held_out, 'with no skill', 'with it')} {verdict}"
        case ImprovementState.PROPOSED:
            return UNTESTED if improvement.kind is ImprovementKind.UNTESTED or not held_out else gain_in(held_out)
    return " ".join(filter(None, ["No improvement found.", _why_none(held_out) if held_out else None, reason]))


def gain_in(held_out: PairedCounts) -> str:
    return _passes(held_out, "before", "with the change")


def _why_none(held_out: PairedCounts) -> str:
    if held_out.candidate is None:
        return (
            f"No edit did better on the validation examples. The skill passes {held_out.base} of "
            f"{held_out.examples} held-out examples.{_unchecked(held_out)}"
        )
    if held_out.is_significant or held_out.threshold is None:
        return gain_in(held_out)
    needed = fewest_wins(held_out.threshold)
    more = f" A gain takes at least {needed} wins, so add examples." if held_out.examples < 3 * needed else ""
    return f"{gain_in(held_out)} A proposal needs p ≤ {held_out.threshold:.2g}.{more}"


def _passes(held_out: PairedCounts, before: str, after: str) -> str:
    return (
        f"Of {held_out.examples} held-out examples, {held_out.base} passed {before} and {held_out.candidate} {after}: "
        f"{len(held_out.won)} won, {len(held_out.lost)} lost, p = {held_out.p_value:.2g}.{_unchecked(held_out)}"
    )


def _unchecked(held_out: PairedCounts) -> str:
    return f" {held_out.not_checked} could not be checked." if held_out.not_checked else ""
