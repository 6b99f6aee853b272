"""Background work."""

from app.jobs import Duty
from app.learning.running import agents_with_pending_passes, run_next_pass
from projections.passes import PassRequested

DUTIES: tuple[Duty, ...] = (
    Duty(name="learning", pending=agents_with_pending_passes, work=run_next_pass, woken_by=[PassRequested.type]),
)
