"""What happens to a skill's examples.

Each example has events of its own, so that it can be erased alone. Those stay off the timeline, which shows one event
for a whole import or removal.
"""

from enum import StrEnum
from typing import Any

from living_skills.excerpts import excerpt
from projections.events import ProjectFact, Value


class Split(StrEnum):
    TRAIN = "train"
    VALIDATION = "validation"
    HELD_OUT = "held_out"


def example_key(id: str) -> str:
    return f"example:{id}"


def row_digest(fingerprint: str) -> str:
    """32 bits: enough to know a row again, while countless other texts share them."""
    return fingerprint[:8]


class ExampleContent(Value):
    task: str
    capability: str | None = None
    inputs: Any = None
    # As an eval case's `expect`.
    expect: dict[str, Any]
    expected: str | None = None
    # Here, because someone could search for the words by it after an erasure.
    fingerprint: str


class ExampleFact(ProjectFact):
    on_timeline = False

    skill: str
    example: str

    def subject(self) -> str:
        return example_key(self.example)


class ExampleAdded(ExampleFact):
    type = "skill.example.added"

    split: Split
    execution: str | None = None
    content: ExampleContent | None = None

    def summary(self) -> str:
        return f"An example of {self.skill} was added"


class ExampleRemoved(ExampleFact):
    type = "skill.example.removed"

    def summary(self) -> str:
        return f"An example of {self.skill} was removed"


class ExampleErased(ExampleFact):
    type = "skill.example.erased"
    erases_subject = True
    on_timeline = True
    hidden = frozenset({"row_digest"})

    reason: str
    # Of a table's row, so that importing the table again does not bring it back.
    row_digest: str | None = None

    def summary(self) -> str:
        return f"The content of an example of {self.skill} was erased: {excerpt(self.reason)}"


class ExampleSetFact(ProjectFact):
    skill: str
    count: int

    def subject(self) -> str:
        return f"examples:{self.skill}"

    @property
    def counted(self) -> str:
        return f"{self.count:,} example{'s' * (self.count != 1)} of {self.skill}"


class ExamplesAdded(ExampleSetFact):
    type = "skill.examples.added"

    from_runs: bool = False

    def summary(self) -> str:
        return f"Added {self.counted} from {'its runs' if self.from_runs else 'a table'}"


class ExamplesRemoved(ExampleSetFact):
    type = "skill.examples.removed"

    def summary(self) -> str:
        return f"Removed {self.counted}"
