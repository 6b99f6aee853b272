"""What the evaluations say about replacing one package with another."""

from dataclasses import dataclass

from app.store.overlay import Overlay
from app.store.view import View


@dataclass(frozen=True, kw_only=True)
class Standing:
    # The latest evaluation of exactly this base and candidate, if there is one.
    evaluation_id: str | None = None
    # Cases ran, and the gate is open on their results.
    passed: bool = False
    # Why it may not be applied without an override, each a sentence with its remedy. Empty when it may.
    blockers: tuple[str, ...] = ()


async def standing(
    state: Overlay | View, skill_id: str, base_digest: str | None, candidate_digest: str, *, has_cases: bool
) -> Standing:
    """It reads documents by id only, so it can run inside a transaction. `has_cases`: in either package."""
    return Standing()
