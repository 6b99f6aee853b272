"""What the rows of a table mean as examples. Pure."""

import re
from typing import Any

from app.domain.examples.requests import AnswerMatch, ImportExamples
from app.domain.examples.rules import NewExample, content_of
from living_skills.errors import InvalidInput, Refusal
from living_skills.excerpts import excerpt
from living_skills.limits import Limits
from living_skills.secrets import find_secrets, redact
from living_skills.tables import Omission, Table, read_table
from projections.examples import Split

_SPLITS = {
    "": None,
    **dict.fromkeys(("train", "training"), Split.TRAIN),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development"), Split.VALIDATION),
    **dict.fromkeys(("test", "testing", "heldout", "holdout"), Split.HELD_OUT),
}


def examples_in_table(request: ImportExamples, project: str | None, limits: Limits) -> tuple[list[NewExample], Table]:
    """The table's `skipped` gains the rows that make no example."""
    columns = [request.task_column, request.expect_column, *filter(None, [request.split_column])]
    table, made = read_table(request.table, columns, limits), []
    # Duplicates do not count towards the limit, but a table far past it is not worth comparing.
    limits.check("max_examples", len(table.rows) // 2, f"The number of rows, {len(table.rows):,},")
    for place, (task, expected, *split) in table.rows:
        try:
            for column, cell in ((request.task_column, task), (request.expect_column, expected)):
                if not cell:
                    raise InvalidInput(
                        f"Its {column!r} is empty{', or is a formula with no result' * table.may_have_formulas}."
                    )
                limits.check("max_value_bytes", len(cell.encode()), f"The size of its {column!r}")
            if find_secrets(expected) and request.match is not AnswerMatch.JUDGE:
                raise InvalidInput(
                    f"Its {request.expect_column!r} looks like a secret, which is never stored, so no answer could "
                    "match it. Use a stand-in such as `your-key-here`."
                )
            expected = redact(expected)
            content = content_of(task=redact(task), expect=_expect(expected, request.match), expected=expected)
            made.append(NewExample(place=place, content=content, project=project, split=_split("".join(split))))
        except Refusal as refusal:
            table.skipped.append(Omission(place, refusal.message))
    return made, table


def _expect(expected: str, match: AnswerMatch) -> dict[str, Any]:
    if match is AnswerMatch.JUDGE:
        return {"expectations": [f"The answer agrees with this, which is known to be right: {expected}"]}
    return {"output": {"equals": expected} if match is AnswerMatch.EQUALS else {"contains": [expected]}}


def _split(cell: str) -> Split | None:
    if (name := re.sub(r"[\W_]", "", cell.casefold())) not in _SPLITS:
        raise InvalidInput(f"Its split is {excerpt(redact(cell), 40)!r}. Write train, validation or test.")
    return _SPLITS[name]
