"""Closing runs that have gone silent."""

import asyncio
from datetime import UTC, datetime, timedelta
from functools import partial

from app.access.caller import Caller
from app.executions.recording import Recording
from app.executions.requests import Closing
from app.requests import Request
from app.store.conditions import Between
from app.store.overlay import Overlay
from app.store.view import Selection
from app.store.writer import Decision
from projections.executions import Execution, ExecutionResult

_AT_ONCE = 500


async def abandon_silent_runs(caller: Caller, silence: timedelta) -> None:
    """Any number of nodes may do this at once: each run is looked at again inside the transaction."""
    cut_off = datetime.now(UTC) - silence
    silent = Selection(Execution, {"result": [None], "active_at": Between(high=cut_off)})

    async def decide(id: str, state: Overlay) -> Decision:
        run = await caller.need(state, Execution, id)
        if run.result is not None or run.active_at > cut_off:
            return Decision([])
        recording = await Recording.of(caller, state, run)
        await recording.finish(Closing(result=ExecutionResult.ABANDONED), is_live=False)
        return recording.decision()

    runs = await caller.view.find(silent, _AT_ONCE)
    await asyncio.gather(*(caller.commit(Request(), partial(decide, run.id)) for run in runs))
