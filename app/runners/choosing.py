"""The runner and the judge that the settings name."""

from app.access.caller import Caller
from app.runners.trial import Judge, Runner


async def runner_for(caller: Caller) -> Runner | None:
    return None


def judge_for(caller: Caller) -> Judge | None:
    return None
