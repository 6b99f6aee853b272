"""The runner and the judge that the settings name."""

from app.access.caller import Caller
from app.access.policy import policy_in
from app.runners.command import CommandRunner
from app.runners.judge import model_judge
from app.runners.model import model_runner
from app.runners.trial import Judge, Runner


async def runner_for(caller: Caller) -> Runner | None:
    """A runner that cannot work, for want of a sandbox or a grant, says so when it is run."""
    settings = caller.settings
    if settings.runner == "model":
        return model_runner(caller)
    if settings.runner or settings.runner_command:
        return CommandRunner(settings, await policy_in(caller.view))
    return None


def judge_for(caller: Caller) -> Judge | None:
    return model_judge(caller)
