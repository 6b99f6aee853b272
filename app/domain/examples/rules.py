"""Which new examples are kept, and in which split. Pure."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from app.domain.examples.similarity import groups_of
from living_skills.ids import digest_of_json
from living_skills.tables import Omission
from projections.examples import Example, ExampleContent, Split, row_digest

_BY_HASH = (Split.TRAIN, Split.TRAIN, Split.VALIDATION, Split.HELD_OUT)
_OUT_OF_TRAIN = (Split.TRAIN, Split.TRAIN, Split.VALIDATION)
_NAMED = 10


@dataclass(frozen=True, kw_only=True)
class NewExample:
    # For people: `row 12`, or a run's id.
    place: str
    content: ExampleContent
    project: str | None
    execution_id: str | None = None
    # What its table says.
    split: Split | None = None


@dataclass
class Additions:
    examples: list[tuple[NewExample, Split]] = field(default_factory=list)
    duplicates: list[Omission] = field(default_factory=list)
    skipped: list[Omission] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def content_of(execution_id: str | None = None, expected: str | None = None, **definition: Any) -> ExampleContent:
    """A finished run's steps never change, so its id stands for the replies that are replayed."""
    return ExampleContent(**definition, expected=expected, fingerprint=digest_of_json([definition, execution_id])[:24])


def without_erased(offered: Sequence[NewExample], erased: Sequence[Example]) -> tuple[list[NewExample], list[Omission]]:
    ids = {one.erased_row_digest: one.id for one in erased}
    kept, skipped = [], []
    for new in offered:
        if id := ids.get(row_digest(new.content.fingerprint)):
            skipped.append(Omission(new.place, f"It was erased, as {id}. Remove it from the table too."))
        else:
            kept.append(new)
    return kept, skipped


def additions(stored: Sequence[Example], offered: Sequence[NewExample], most: int | None = None) -> Additions:
    """`stored` are all of the skill's examples, of every project."""
    result = Additions()
    distinct = _distinct(stored, offered, result)
    kept = distinct[:most]
    if left := len(distinct) - len(kept):
        result.warnings.append(f"The limit left {left:,} more that could be examples. Ask again to add them.")
    groups = groups_of([*(one.task for one in stored), *(one.content.task for one in kept)]) if kept else []
    splits: dict[str, set[Split]] = defaultdict(set)
    for example, group in zip(stored, groups, strict=False):
        splits[group].add(example.split)
    has_validation = any(one.split is Split.VALIDATION for one in offered)
    straddling = []
    # Those whose split is given come first, so that their near-duplicates follow them.
    for new, group in sorted(zip(kept, groups[len(stored) :], strict=True), key=lambda pair: _rank(pair[0])):
        split = _split_of(new.split, group, splits[group], has_validation)
        splits[group].add(split)
        result.examples.append((new, split))
        if Split.HELD_OUT in splits[group] and len(splits[group]) > 1 and new.split:
            straddling.append(new.place)
    if straddling:
        result.warnings.append(
            f"The split column puts near-duplicates on both sides of the held-out line ({_listed(straddling)}). "
            "Held-out rows stay held out, and new training rows that are near one go to validation."
        )
    if misplaced := _misplaced(stored, offered):
        result.warnings.append(
            f"Some rows are stored already, on the other side of the held-out line ({_listed(misplaced)}). They stay "
            "there. To follow the split column, remove all examples (`skill examples remove --all`) and import again."
        )
    return result


def _listed(places: Sequence[str]) -> str:
    return f"{len(places):,}: {', '.join(places[:_NAMED])}{', …' * (len(places) > _NAMED)}"


def _misplaced(stored: Sequence[Example], offered: Sequence[NewExample]) -> list[str]:
    splits = {(one.project, _task_key(one)): one.split for one in stored}
    return [
        new.place
        for new in offered
        if new.split and (split := splits.get((new.project, _task_key(new.content))))
        if (split is Split.HELD_OUT) != (new.split is Split.HELD_OUT)
    ]


def _distinct(stored: Sequence[Example], offered: Sequence[NewExample], result: Additions) -> list[NewExample]:
    """One example for a task. Another project's do not count, or the answer would tell what they say."""
    seen = {(one.project, _task_key(one)): (f"example {one.id}", one.expect) for one in stored}
    kept = []
    for new in sorted(offered, key=_rank):
        key = _task_key(new.content)
        place, expect = seen.get((new.project, key)) or seen.get((None, key)) or (None, None)
        if place is None:
            seen[new.project, key] = new.place, new.content.expect
            kept.append(new)
        elif new.execution_id or expect == new.content.expect:
            result.duplicates.append(Omission(new.place, f"It has the same task as {place}."))
        else:
            result.skipped.append(Omission(new.place, f"It has the same task as {place}, and expects something else."))
    return kept


def _task_key(example: Example | ExampleContent) -> tuple[str, str | None, str | None]:
    inputs = None if example.inputs is None else digest_of_json(example.inputs)
    return " ".join(unicodedata.normalize("NFC", example.task).split()), example.capability, inputs


def _rank(new: NewExample) -> int:
    return (Split.HELD_OUT, Split.VALIDATION, Split.TRAIN, None).index(new.split)


def _split_of(given: Split | None, group: str, of_group: Collection[Split], has_validation: bool) -> Split:
    if given in (Split.HELD_OUT, Split.VALIDATION):
        return given
    if given and Split.HELD_OUT in of_group:
        # Whoever writes edits reads the training examples.
        return Split.VALIDATION
    if given and has_validation:
        return given
    if of_group:
        return max(of_group, key=list(Split).index)
    shares = _OUT_OF_TRAIN if given else _BY_HASH
    return shares[int.from_bytes(hashlib.sha256(group.encode(errors="replace")).digest()[:8]) % len(shares)]
