"""Answering tool calls from the record of an earlier run, by tool and arguments. Pure."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from living_skills.packages.cases.suite import RecordedToolCall
from projections.executions import Step


def recorded(step: Step) -> RecordedToolCall:
    arguments = step.input if isinstance(step.input, dict) else {} if step.input is None else {"input": step.input}
    if step.error is not None:
        reply = step.error if step.error.startswith("Error") else f"Error: {step.error}"
    elif step.output is None or isinstance(step.output, str):
        reply = step.output or ""
    else:
        reply = json.dumps(step.output, ensure_ascii=False)
    return RecordedToolCall(step.tool, ({"operation": step.operation} if step.operation else {}) | arguments, reply)


def no_reply(tool: str) -> str:
    return f"The recorded run never called {tool} with these arguments, so nobody knows the reply."


class ToolReplay:
    def __init__(self, calls: Sequence[RecordedToolCall]) -> None:
        self._calls = calls
        self._replies: dict[str, list[str]] = defaultdict(list)
        self._used: Counter[str] = Counter()
        for call in calls:
            self._replies[_key(call.tool, call.arguments)].append(call.reply)

    def reply_to(self, tool: str, arguments: dict[str, Any]) -> str | None:
        """The replies to one call come in their order, and the last repeats. None if the run never made it."""
        key = _key(tool, arguments)
        if not (replies := self._replies.get(key)):
            return None
        self._used[key] += 1
        return replies[min(self._used[key], len(replies)) - 1]

    def first_unanswered(self, steps: Sequence[Step]) -> str | None:
        """As `Observed.unanswered`, for the first of these steps that is not in the record."""
        unknown = (call for call in map(recorded, steps) if _key(call.tool, call.arguments) not in self._replies)
        return next((no_reply(call.tool) for call in unknown), None)

    def parameters(self, tool: str) -> dict[str, Any] | None:
        """A JSON Schema that the tool's recorded arguments fit. It has their names and types, and no values."""
        from genson import SchemaBuilder

        builder, given = SchemaBuilder(schema_uri=None), [call.arguments for call in self._calls if call.tool == tool]
        for arguments in given:
            builder.add_object(arguments)
        return _complete(builder.to_schema()) if given else None


def _complete(schema: Any) -> Any:
    """Providers refuse an array without `items`, and an object without `properties`."""
    if isinstance(schema, list):
        return [_complete(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    needed: dict[str, Any] = {"array": {"items": {}}, "object": {"properties": {}}}.get(str(schema.get("type")), {})
    return needed | {key: _complete(part) for key, part in schema.items()}


def _key(tool: str, arguments: dict[str, Any]) -> str:
    """Neither the order of keys nor 2.0 for 2 makes another call."""
    return json.dumps([tool, json.loads(json.dumps(arguments), parse_float=_number)], sort_keys=True)


def _number(text: str) -> int | float:
    return int(number) if (number := float(text)).is_integer() else number
