"""Background work."""

from app.access.caller import Caller
from app.jobs import Duty, following
from app.signals.watching import watch
from projections.catalog import FACTS
from projections.events import Event
from projections.executions import MeasuredFact

_MEASURED = [name for name, kind in FACTS.items() if issubclass(kind, MeasuredFact)]


async def _watch(caller: Caller, events: list[Event]) -> None:
    await watch(caller, [event.fact.skill for event in events if event.fact.skill])


DUTIES: tuple[Duty, ...] = (following("signals", _MEASURED, _watch, settle_seconds=1),)
