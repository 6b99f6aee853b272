"""Drafts an eval case from a failed run, for a person to improve. A draft is computed on read, and never stored."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from app.domain.evaluations.assertions import cut, shown
from app.domain.evaluations.personal.detection import json_in
from app.domain.executions.steps import RunSlice, read_steps
from app.infra.store.view import View
from living_skills.ids import digest_of_json
from living_skills.packages.cases.files import as_yaml
from living_skills.secrets.structures import redact_json
from projections.evaluations import CaseCandidate
from projections.executions import Execution, Step

STEPS = 200
_REPLY_LENGTH = 32_000
# The limit for all replies together. Once it is reached, each further reply is kept short.
_REPLIES_LENGTH = 256_000
_SHORT_REPLY_LENGTH = 1000


async def definition_of(view: View, candidate: CaseCandidate) -> str | None:
    """None once the run is erased."""
    run = await view.get(Execution, candidate.id)
    if run is None or run.erased:
        return None
    return candidate.definition or await asyncio.to_thread(draft, run, await first_steps(view, run), candidate.reason)


async def first_steps(view: View, run: Execution) -> list[Step]:
    steps = (await read_steps(view, [RunSlice(run.id, 0, min(run.step_count, STEPS))]))[0] if run.step_count else []
    return [step for _, step in steps]


def default_name(execution_id: str) -> str:
    """Leaves out the run's id, because people who may not see the run can read the package."""
    return f"failed-run-{digest_of_json(execution_id)[:8]}"


def draft(run: Execution, steps: Sequence[Step], reason: str | None = None) -> str:
    replies, shortened = _replies(steps)
    expect = expected_after_failure(run, reason)
    case: dict[str, Any] = {
        "name": default_name(run.id),
        "description": run.error and f"A run of {run.version} failed: {shown(run.error)}",
        "capability": run.capability,
        "task": run.task,
        "inputs": run.inputs,
        "expect": {"fails": False} | expect,
        "tool_replies": replies,
    }
    notes = {
        "The run recorded no task. Add one as `task`.": not run.task,
        "The run does not say what went wrong. Add under `expect` what it should have done.": not expect,
        f"These are the replies to the first {STEPS} of {run.step_count} tool calls.": run.step_count > STEPS,
        f"Replies that were too long to keep whole: {shortened}.": shortened,
    }
    header = "".join(f"# {note}\n" for note, applies in notes.items() if applies)
    return header + as_yaml({key: part for key, part in case.items() if part})


def expected_after_failure(run: Execution, reason: str | None) -> dict[str, Any]:
    """Expects what the run is known to have got wrong, so that an agent that does nothing fails too."""
    if run.measures and run.measures.failed_postconditions:
        return {"postconditions": list(run.measures.failed_postconditions)}
    if reason:
        return {"expectations": [f"The agent completes the task, and heeds this note on an earlier failure: {reason}"]}
    return {}


def _replies(steps: Sequence[Step]) -> tuple[dict[str, list[str]], int]:
    replies: dict[str, list[str]] = defaultdict(list)
    room, shortened = _REPLIES_LENGTH, 0
    for step in steps:
        said = step.output if step.error is None else step.error
        # A call that got no reply keeps its place, or later replies would answer the wrong calls.
        whole = _text("" if said is None else said)
        reply = _shortened(whole, max(min(room, _REPLY_LENGTH), _SHORT_REPLY_LENGTH))
        room, shortened = room - len(reply), shortened + (len(reply) < len(whole) > _SHORT_REPLY_LENGTH)
        replies[step.tool].append(reply if step.error is None or reply.startswith("Error") else f"Error: {reply}")
    return {tool: said for tool, said in replies.items() if any(said)}, shortened


def _text(value: Any) -> str:
    inner = json_in(value) if isinstance(value, str) else value
    if inner is None:
        return str(redact_json(value))
    safe = redact_json(inner)
    return value if isinstance(value, str) and safe == inner else json.dumps(safe, ensure_ascii=False)


def _shortened(text: str, length: int) -> str:
    """Keeps JSON valid, by shortening the lists and strings inside it."""
    if len(text) <= length:
        return text
    if (value := json_in(text)) is None:
        return cut(text, length)
    most = length
    while len(text) > length:
        most //= 2
        text = json.dumps(_trimmed_json(value, most), ensure_ascii=False)
    return text


def _trimmed_json(value: Any, most: int) -> Any:
    if isinstance(value, dict):
        return {key: _trimmed_json(part, most) for key, part in list(value.items())[:most]}
    if isinstance(value, list):
        return [_trimmed_json(part, most) for part in value[: max(most // 16, min(most, 1))]]
    return value[: max(most, 100)] + "…" if isinstance(value, str) and len(value) > max(most, 100) else value
