"""OpenAI-style chat: each conversation is one run, and each tool call one step."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from app.errors import InvalidInput, Refusal
from app.jsonvalues import parse_json
from app.limits import Limits
from app.requests import digest_of_json
from projections.executions import ExecutionResult

# The format has no flag for a failed call, so go by how the result begins.
_ERROR = re.compile(r"\s*((\w*Error|\w*Exception|ERROR|error|fatal)\s*:|Error\b|Traceback \(most recent)")
_VERDICTS = {
    **dict.fromkeys(("success", "succeeded", "pass", "passed", "ok", "true"), ExecutionResult.SUCCEEDED),
    **dict.fromkeys(("failure", "failed", "fail", "error", "false"), ExecutionResult.FAILED),
    "abandoned": ExecutionResult.ABANDONED,
}
_EXCERPT_CHARACTERS = 20_000


@dataclass
class Call:
    tool: str
    input: Any = None
    output: Any = None
    error: str | None = None


@dataclass
class Run:
    external_id: str
    result: ExecutionResult
    task: str | None = None
    outputs: Any = None
    steps: list[Call] = field(default_factory=list)


def conversations(value: Any) -> Iterator[Any]:
    """A record is a conversation, a list of them, or a bare list of messages."""
    if not isinstance(value, list):
        yield value
    elif any(isinstance(item, dict) and "role" in item for item in value):
        yield {"messages": value}
    else:
        yield from value


def read_conversation(record: Any, limits: Limits) -> Run:
    messages = record.get("messages") if isinstance(record, dict) else None
    if not isinstance(messages, list) or not messages or not all(isinstance(m, dict) for m in messages):
        raise InvalidInput('Not a conversation. Expected {"messages": [{"role": …, "content": …}, …]}.')
    # By content: ids such as "1" recur across files.
    run = Run(f"chat:{digest_of_json([record.get('id'), messages])[:32]}", _result(record))
    # Some agents reuse a call id, so a result answers the oldest open call that has it.
    waiting: list[tuple[Any, Call]] = []
    for message in messages:
        role, text = message.get("role"), _text(message.get("content"))
        if role == "user" and run.task is None:
            run.task = text[:_EXCERPT_CHARACTERS] or None
        elif role == "assistant":
            calls = list(_calls(message, limits))
            waiting += calls
            run.steps += [call for _, call in calls]
            if text:
                run.outputs = {"reply": text[:_EXCERPT_CHARACTERS]}
        elif role in ("tool", "function"):
            answered = message.get("tool_call_id")
            index = next((i for i, (id, _) in enumerate(waiting) if answered in (id, None)), None)
            if index is not None:
                _answer(waiting.pop(index)[1], text, message.get("is_error") is True, limits)
    return run


def _calls(message: dict[str, Any], limits: Limits) -> Iterator[tuple[Any, Call]]:
    listed = message.get("tool_calls")
    entries = listed if isinstance(listed, list) else []
    if message.get("function_call"):
        entries = [*entries, {"function": message["function_call"]}]
    for entry in entries:
        call = (entry.get("function") or entry.get("custom") or entry) if isinstance(entry, dict) else None
        if not isinstance(call, dict) or not isinstance(call.get("name"), str):
            raise InvalidInput('A tool call has no name. Expected {"function": {"name": …, "arguments": …}}.')
        arguments = _json_or_text(call["arguments"], limits) if "arguments" in call else call.get("input")
        yield entry.get("id"), Call(call["name"], arguments)


def _answer(call: Call, text: str, is_flagged: bool, limits: Limits) -> None:
    value = _json_or_text(text, limits) if '"error"' in text[:200] else None
    if isinstance(value, dict) and value.get("error"):
        error = value["error"]
        call.error, call.output = str(error.get("message", error) if isinstance(error, dict) else error), text
    elif is_flagged or _ERROR.match(text):
        call.error = text
    else:
        call.output = text


def _json_or_text(value: Any, limits: Limits) -> Any:
    try:
        return parse_json(value, limits) if isinstance(value, str) else value
    except Refusal:
        return value


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, (_text(p.get("text") if isinstance(p, dict) else p) for p in content)))
    return "" if content is None else content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


def _result(record: dict[str, Any]) -> ExecutionResult:
    """A reward between 0 and 1 is no verdict: where to draw the line is not ours to guess."""
    for stated in (str(record.get(key)).strip().lower() for key in ("result", "reward")):
        if stated in _VERDICTS:
            return _VERDICTS[stated]
        with contextlib.suppress(ValueError):
            if float(stated) >= 1:
                return ExecutionResult.SUCCEEDED
            if float(stated) <= 0:
                return ExecutionResult.FAILED
    return ExecutionResult.UNKNOWN
