"""A model's verdict on a recorded run."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field

from app.domain.access.caller import Caller
from app.domain.executions.messages import read_messages
from app.domain.executions.steps import RunSlice, read_steps
from app.domain.llm.structured_output import ask
from app.domain.runners.judge import as_text, quoted_parts, short_reason
from app.domain.skills.composition import contract_of
from app.domain.skills.queries import need_version
from app.infra.llm.errors import PromptTooLong
from app.infra.llm.prompt_files import load_prompt, shortened, untrusted
from app.infra.store.view import View
from living_skills.enums import ExecutionResult, Speaker
from projections.executions import Execution, Message, Step
from projections.spending import Purpose

T = TypeVar("T")

# In characters.
_SHORTEST_RECORD = 1000
_SHORTEST_ENTRY = 120
# Of a longer run's steps and of its messages, this many are read from each end.
_AT_EACH_END = 200
_LOADS_SKILL = re.compile(r"(^Skill|skill_start|skill_inspect|(load|read|activate)_skill)$")
_VERDICTS = {"succeeded": ExecutionResult.SUCCEEDED, "failed": ExecutionResult.FAILED}


class RunVerdict(BaseModel):
    reason: str = Field(min_length=1)
    verdict: Literal["succeeded", "failed", "cannot_tell"]


@dataclass
class RunJudge:
    caller: Caller
    rubric: str | None
    # Of the record, in characters. What was too long for the model once is not sent again.
    length: int

    async def judge(self, run: Execution) -> tuple[ExecutionResult, str]:
        """The verdict and its reason. Raises `ModelError`."""
        caller, length = self.caller, self.length
        contract = contract_of(await need_version(caller, caller.view, run.skill_id, run.version))
        declared = [] if "postconditions" in contract.inferred else contract.postconditions
        standards = {
            "postconditions": "\n".join(f"- {one.name}: {one.description}" for one in declared) or None,
            "rubric": self.rubric,
        }
        messages = await _ends(read_messages, caller.view, run.id, run.message_count)
        steps = await _ends(read_steps, caller.view, run.id, run.step_count)
        while True:
            record = await asyncio.to_thread(_record, run, messages, steps, length)
            wanted = [f"# The {name}\n\n{text}" for name, text in standards.items() if text]
            prompt = "\n\n".join([*wanted, "# The record", record])
            try:
                answer = await ask(caller, Purpose.JUDGE, load_prompt(__file__, "judge"), prompt, RunVerdict)
            except PromptTooLong:
                if length <= _SHORTEST_RECORD:
                    raise
                length = max(_SHORTEST_RECORD, min(length, len(record)) // 2)
            else:
                self.length = length
                return _VERDICTS.get(answer.verdict, ExecutionResult.UNKNOWN), short_reason(answer.reason)


def has_content(run: Execution) -> bool:
    """Both what was asked and what was done."""
    return bool(run.message_count or ((run.task or run.inputs) and (run.step_count or run.outputs or run.error)))


async def _ends(
    read: Callable[[View, Sequence[RunSlice]], Awaitable[list[list[T]]]], view: View, id: str, count: int
) -> list[T]:
    head = min(count, _AT_EACH_END)
    spans = [RunSlice(id, 0, head), RunSlice(id, max(head, count - _AT_EACH_END), count)]
    return [one for span in spans if span.start < span.stop for one in (await read(view, [span]))[0]]


def _record(run: Execution, messages: list[tuple[int, Message]], steps: list[tuple[int, Step]], length: int) -> str:
    """The system prompt and the skill's own text are left out, since they would tell the version."""
    said = [((one.steps_before, 0), f"{one.role}: ", one.text) for _, one in messages if one.role is not Speaker.SYSTEM]
    done = [((index, 1), f"tool call {index + 1}: ", _call(step)) for index, step in steps]
    # One line each, so that nobody's words can pass for another's.
    entries = [who + " ".join(text.split()) for _, who, text in sorted([*said, *done], key=lambda entry: entry[0])]
    outputs = run.outputs
    is_reply = bool(said) and isinstance(outputs, dict) and outputs.keys() == {"reply"}
    parts: dict[str, Any] = {
        "task": None if any(one.text == run.task for _, one in messages) else run.task,
        "inputs": run.inputs,
        "outputs that the agent reported": None if is_reply else outputs,
        "conditions that the agent reported": run.conditions,
        "evidence that the agent attached": run.evidence,
        "error that the run ended with": run.error,
    }
    texts = [as_text(part) for part in parts.values() if part is not None]
    each = _fair_length([*map(len, texts), *map(len, entries)], length)
    quoted = quoted_parts(parts, max(each, length // 10))
    if entries:
        lines = "\n".join(shortened(entry, each).replace("\n", " ") for entry in entries)
        quoted.append(untrusted("conversation and tool calls in order", shortened(lines, length)))
    if len(steps) < run.step_count or len(messages) < run.message_count:
        quoted.append("The middle of this run is left out.")
    if run.measures and run.measures.interrupted:
        quoted.append("The run was interrupted.")
    return "\n\n".join(quoted)


def _call(step: Step) -> str:
    if _LOADS_SKILL.search(step.tool) or "SKILL.md" in as_text(step.input):
        return as_text({"tool": step.tool, "error": step.error} if step.error else {"tool": step.tool})
    return as_text(step.model_dump(include={"tool", "input", "output", "error"}, exclude_none=True))


def _fair_length(lengths: list[int], total: int) -> int:
    """The length to which the longer texts are cut so that all fit. The shorter ones stay whole."""
    for done, length in enumerate(sorted(lengths)):
        if length > (share := total // (len(lengths) - done)):
            # Each cut text also says how much is missing.
            return max(_SHORTEST_ENTRY, share - 30)
        total -= length
    return max(lengths, default=0)
