"""A table of late verdicts, each with the run that it is about. Pure."""

from dataclasses import dataclass

from living_skills.enums import ExecutionResult
from living_skills.excerpts import excerpt
from living_skills.limits import Limits
from living_skills.tables import Omission, read_table
from living_skills.transcripts.verdicts import verdict_of

# Each column with its other names. The ways to name a run come first, the surest first.
_COLUMNS = {
    "id": ("id", "execution id", "executionId", "run id", "runId", "run"),
    "externalId": ("external id", "externalId"),
    "session": ("session", "session id", "sessionId"),
    "skillId": ("skill", "skill id", "skillId"),
    "reason": ("reason",),
}


@dataclass(frozen=True)
class Feedback:
    place: str
    # A `RunReferenceInput`.
    reference: dict[str, str]
    verdict: ExecutionResult
    reason: str | None


def read_feedback(content: bytes, limits: Limits) -> tuple[list[Feedback], list[Omission]]:
    names = [name for names in _COLUMNS.values() for name in names]
    table = read_table(content, ["verdict"], limits, optional=names)
    rows, skipped = [], [*table.skipped, *(Omission("a sheet", warning) for warning in table.warnings)]
    read = [_by_column(dict(zip(names, cells[1:], strict=True))) for _, cells in table.rows]
    # Many tables have an `id` of their own, which names runs only if no other column does.
    is_id_the_only_way = not any(row["externalId"] or row["session"] for row in read)
    for (place, (stated, *_)), row in zip(table.rows, read, strict=True):
        own_id = "" if row["id"].startswith("run_") else row.pop("id")
        ways = [(key, row.get(key)) for key in ("id", "externalId", "session")]
        ways += [("externalId", own_id)] if is_id_the_only_way else []
        reference = next(({key: value} for key, value in ways if value), None)
        verdict = ExecutionResult.UNKNOWN if stated.lower() == "unknown" else verdict_of("verdict", stated)
        if reference is None:
            skipped.append(Omission(place, "It names no run. Fill in `id`, `externalId` or `session`."))
        elif verdict is None:
            skipped.append(Omission(place, f"{excerpt(stated, 40)!r} is none of succeeded, failed and unknown."))
        else:
            reference |= {"skillId": row["skillId"]} if row["skillId"] else {}
            rows.append(Feedback(place, reference, verdict, row["reason"] or None))
    return rows, skipped


def _by_column(cells: dict[str, str]) -> dict[str, str]:
    return {key: next(filter(None, map(cells.get, spellings)), "") for key, spellings in _COLUMNS.items()}
