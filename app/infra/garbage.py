"""When the server collects garbage. Python goes by the number of new objects alone."""

import gc

from living_skills.limits import MIB

# New objects between collections of the youngest generation, and then how many of those before the next is collected.
_THRESHOLDS = (100_000, 1)
_BYTES_BETWEEN_COLLECTIONS = 32 * MIB

_received = 0


def collect_seldom() -> None:
    """Requests make many objects and few cycles. At Python's default, collecting takes a tenth of their time."""
    gc.set_threshold(*_THRESHOLDS)


def note_received(size: int) -> None:
    """An error's traceback is a cycle, which holds the whole request in a few objects. So bytes count too."""
    global _received
    _received += size
    if _received > _BYTES_BETWEEN_COLLECTIONS:
        _received = 0
        gc.collect(1)
