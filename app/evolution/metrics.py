"""A skill's metrics, from its running totals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from app.store.log import EventFilter
from app.store.view import Selection, View
from projections.metrics import TALLIED, Tally


@dataclass(frozen=True, kw_only=True)
class Metrics:
    executions: int
    succeeded: int
    failed: int
    steps: int
    tool_errors: int

    @property
    def without_verdict(self) -> int:
        return self.executions - self.succeeded - self.failed

    @property
    def success_rate(self) -> float | None:
        return _share(self.succeeded, self.succeeded + self.failed)

    @property
    def failure_rate(self) -> float | None:
        return _share(self.failed, self.succeeded + self.failed)

    @property
    def tool_error_rate(self) -> float | None:
        return _share(self.tool_errors, self.steps)


def metrics_of(tallies: Iterable[Tally], version: str | None, capability: str | None) -> Metrics:
    chosen = [t for t in tallies if version in (None, t.version) and capability in (None, t.capability)]
    return Metrics(
        executions=sum(tally.executions for tally in chosen),
        succeeded=sum(tally.succeeded for tally in chosen),
        failed=sum(tally.failed for tally in chosen),
        steps=sum(tally.steps for tally in chosen),
        tool_errors=sum(tally.tool_errors for tally in chosen),
    )


async def tallies_of(view: View, skill_ids: Sequence[str]) -> list[list[Tally]]:
    if view.position is None:
        tallies = await view.find(Selection(Tally, {"skill_id": list(skill_ids)}))
    else:
        tallies = [
            tally
            for skill in set(skill_ids)
            for tally in (await view.refold(Tally, EventFilter(skill=skill, types=TALLIED))).values()
        ]
    return [[tally for tally in tallies if tally.skill_id == skill] for skill in skill_ids]


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
