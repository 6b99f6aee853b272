"""What is kept of improvements."""

from datetime import datetime
from typing import Any

from projections.documents import Document, compound_id, record
from projections.events import Actor
from projections.improvements.events import ImprovementKind, ImprovementPhase, ImprovementState, KeptEdit, PairedCounts


@record
class Improvement(Document):
    """The ids of its examples stay in the event at position `since`."""

    collection = "improvements"
    indexes = (("since",), ("state", "since"), ("skill_id", "since"), ("proposal_id", "since"), ("draft_id", "since"))
    subject_kind = "improvement"

    skill_id: str
    kind: ImprovementKind
    base_version: str
    base_digest: str
    budget: int
    runner: str | None
    writer: str | None
    draft_id: str | None
    requested_by: Actor
    started_at: datetime
    state: ImprovementState = ImprovementState.RUNNING
    phase: ImprovementPhase = ImprovementPhase.SEARCHING
    tested_digest: str | None = None
    finished_at: datetime | None = None
    proposal_id: str | None = None
    evaluation_id: str | None = None
    validation: PairedCounts | None = None
    held_out: PairedCounts | None = None
    edits: tuple[KeptEdit, ...] = ()
    tokens_added: int | None = None
    erased: bool = False
    # From the events' content.
    texts: tuple[str, ...] = ()
    reason: str | None = None


@record
class ImprovementRuns(Document):
    """How many runs the improvement of this id has paid for. Their events are their examples', and not its own."""

    collection = "improvement_runs"

    runs: int = 0


@record
class LatestImprovement(Document):
    """Of one kind for one skill, so that a transaction can tell whether one is running."""

    collection = "latest_improvements"

    improvement_id: str


@record
class ExampleResult(Document):
    """Finds the latest result for a key. The result stays in the event at position `revised`."""

    collection = "example_results"


def latest_id(skill: str, kind: ImprovementKind) -> str:
    return compound_id(skill, kind)


def about(improvement: Improvement) -> dict[str, Any]:
    """The fields that every fact about it has."""
    return {"improvement": improvement.id, "skill": improvement.skill_id, "project": improvement.project}
