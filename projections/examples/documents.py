"""What is stored of examples."""

from datetime import datetime

from projections.documents import Document, Opaque, record
from projections.examples.events import Split


@record
class Example(Document):
    collection = "examples"
    indexes = (("skill_id", "removed", "_id"), ("skill_id", "removed", "split", "_id"), ("execution_id",))
    subject_kind = "example"

    skill_id: str
    split: Split
    # The run that it was made from, whose tool calls it replays.
    execution_id: str | None
    added_at: datetime
    # An erased example is removed too.
    removed: bool = False
    erased: bool = False
    erased_row_digest: str | None = None
    # From the event's content. Erasing puts each back to its default.
    task: str = ""
    capability: str | None = None
    inputs: Opaque = None
    expect: Opaque = None
    # A table's cell, as it was written.
    expected: str | None = None
    # Of all that decides a run of it, and the check of that run.
    fingerprint: str = ""


@record
class ExampleSet(Document):
    """A skill's examples as a whole. It has the skill's id."""

    collection = "example_sets"
    subject_kind = "examples"

    # Those that were removed later included.
    added: int = 0
