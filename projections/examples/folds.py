"""How events change examples."""

from collections.abc import Iterator
from typing import Any

from projections.copying import replace
from projections.documents import Change, create, folds, update, upsert
from projections.events import Event
from projections.examples.documents import Example, ExampleSet
from projections.examples.events import (
    ExampleAdded,
    ExampleErased,
    ExampleFact,
    ExampleRemoved,
    ExamplesAdded,
    ExampleSetFact,
)

_NO_CONTENT: dict[str, Any] = {
    **dict.fromkeys(("task", "fingerprint"), ""),
    **dict.fromkeys(("capability", "inputs", "expect", "expected")),
}


@folds(ExampleFact, ExampleSetFact)
def project(event: Event) -> Iterator[Change[Any]]:
    match fact := event.fact:
        case ExampleAdded():
            yield create(
                Example(
                    id=fact.example,
                    project=fact.project,
                    skill_id=fact.skill,
                    split=fact.split,
                    execution_id=fact.execution,
                    added_at=event.recorded_at,
                    **(vars(fact.content) if fact.content else {}),
                )
            )
        case ExampleRemoved():
            yield update(Example, fact.example, lambda old: replace(old, removed=True))
        case ExampleErased():
            erased = {"removed": True, "erased": True, "erased_row_digest": fact.row_digest, **_NO_CONTENT}
            yield update(Example, fact.example, lambda old: replace(old, **erased))
        case ExamplesAdded(count=count):
            yield upsert(ExampleSet(id=fact.skill), lambda old: replace(old, added=old.added + count))
