"""A first eval case from a failed run, for a person to sharpen. It is made when it is read, and never stored."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import yaml

from app.evaluations.excerpts import shown
from app.executions.steps import Span, read_steps
from app.requests import digest_of_json
from app.store.view import View
from projections.evaluations import CaseCandidate
from projections.executions import Execution, Step

_STEPS = 40
_REPLY_LENGTH = 2000


async def definition_of(view: View, candidate: CaseCandidate) -> str | None:
    """None once the run is erased."""
    run = await view.get(Execution, candidate.id)
    if run is None or run.erased:
        return None
    if candidate.definition:
        return candidate.definition
    steps = (await read_steps(view, [Span(run.id, 0, min(run.step_count, _STEPS))]))[0] if run.step_count else []
    return draft(run, [step for _, step in steps])


def default_name(execution_id: str) -> str:
    """Without the run's id: everyone reads a package, and not everyone may know of the run."""
    return f"failed-run-{digest_of_json(execution_id)[:8]}"


def draft(run: Execution, steps: Sequence[Step]) -> str:
    replies: dict[str, list[str]] = defaultdict(list)
    for step in steps:
        if step.error is not None or step.output is not None:
            reply = shown(step.output if step.error is None else step.error, _REPLY_LENGTH) or ""
            replies[step.tool].append(reply if step.error is None or reply.startswith("Error") else f"Error: {reply}")
    failed = list(run.measures.failed_postconditions) if run.measures else []
    case: dict[str, Any] = {
        "name": default_name(run.id),
        "description": run.error and f"A run of {run.version} failed: {shown(run.error)}",
        "capability": run.capability,
        "task": run.task,
        "inputs": run.inputs,
        "tool_replies": dict(replies),
        "expect": {"fails": False} | ({"postconditions": failed} if failed else {}),
    }
    text = yaml.safe_dump(
        {key: part for key, part in case.items() if part}, sort_keys=False, allow_unicode=True, width=120
    )
    return text if run.task else f"# The run recorded no task. Add one as `task`.\n{text}"
