"""OpenAI-style chat: a conversation is a list of messages, with no times and no usage."""

import contextlib
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

from app.errors import InvalidInput
from app.limits import Limits
from app.requests import digest_of_json
from app.transcripts.loads import loads_of
from app.transcripts.turns import AgentText, Call, Conversation, HumanText, Turn
from app.transcripts.values import Data, answer_by_look, clipped, json_or_text, text_of
from projections.executions import ExecutionResult

NAME = "chat"

_VERDICTS = {
    **dict.fromkeys(("success", "succeeded", "pass", "passed", "ok", "true"), ExecutionResult.SUCCEEDED),
    **dict.fromkeys(("failure", "failed", "fail", "error", "false"), ExecutionResult.FAILED),
    "abandoned": ExecutionResult.ABANDONED,
}


class _OpenCalls:
    """Some agents reuse a call id, so a result answers the oldest open call that has it."""

    def __init__(self) -> None:
        # Every call is also under None, for the results that name no call.
        self._by_id: defaultdict[str | None, deque[Call]] = defaultdict(deque)

    def add(self, calls: list[Call]) -> None:
        for call in calls:
            self._by_id[None].append(call)
            self._by_id[call.id].append(call)

    def take(self, id: object) -> Call | None:
        calls = self._by_id[None if id is None else str(id)]
        while calls and calls[0].is_answered:
            calls.popleft()
        return calls.popleft() if calls else None


def read_conversation(record: Any, line: int, limits: Limits) -> Conversation:
    messages = record.get("messages") if isinstance(record, dict) else None
    if not isinstance(messages, list) or not messages or not all(isinstance(m, dict) for m in messages):
        raise InvalidInput(
            'Not a conversation. Expected {"messages": [{"role": …, "content": …}, …]}, ATIF, Claude Code or Codex.'
        )
    # By content: ids such as "1" recur across files.
    key = f"{NAME}:{digest_of_json([record.get('id'), messages])[:32]}"
    turns, system = [Turn(key, line, is_over=True)], None
    waiting = _OpenCalls()
    for number, message in enumerate(messages):
        role, text = message.get("role"), text_of(message.get("content"))
        if role in ("system", "developer"):
            system = system or text
        elif role == "user":
            if turns[-1].entries:
                turns.append(Turn(f"{key}:{number}", line, is_over=True))
            turns[-1].entries += [HumanText(clipped(text))] if text else []
        elif role == "assistant":
            calls = list(_calls(message, limits))
            waiting.add(calls)
            turns[-1].entries += [AgentText(clipped(text)), *calls] if text else calls
        elif role in ("tool", "function") and (call := waiting.take(message.get("tool_call_id"))):
            answer_by_look(call, text, limits, failed=message.get("is_error") is True)
            call.loads = loads_of(call, f"{key}:{number}", by_reading=True)
    return Conversation(NAME, turns, result=_result(record), system_prompt=system)


def _calls(message: Data, limits: Limits) -> Iterator[Call]:
    listed = message.get("tool_calls")
    entries = listed if isinstance(listed, list) else []
    if message.get("function_call"):
        entries = [*entries, {"function": message["function_call"]}]
    for entry in entries:
        call = (entry.get("function") or entry.get("custom") or entry) if isinstance(entry, dict) else None
        if not isinstance(call, dict) or not isinstance(call.get("name"), str):
            raise InvalidInput('A tool call has no name. Expected {"function": {"name": …, "arguments": …}}.')
        arguments = json_or_text(call["arguments"], limits) if "arguments" in call else call.get("input")
        yield Call(call["name"], str(entry.get("id")), clipped(arguments))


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
