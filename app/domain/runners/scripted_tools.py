"""The tools that the model runner offers. None of them runs anything: they reply from the case, or read its files."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from app.domain.runners.interface import CaseInput
from app.domain.runners.replay import ToolReplay, no_reply
from app.infra.llm.chat import ToolCall, ToolDefinition
from living_skills.packages.contract import Contract
from living_skills.packages.text import text_or_none
from projections.executions import Step

# The reply of a tool that the case has not scripted. It claims neither success nor failure.
NO_OUTPUT = "(no output)"
_PAGE_LENGTH = 30_000
# Declared tools that read the case's files, unless the case scripts them.
_READERS = ("read", "read_file")

# A contract does not describe its tools' arguments.
_ANY_ARGUMENTS = {
    "type": "object",
    "properties": {
        "operation": {"type": "string", "description": "The subcommand or action, if the tool has several."},
        "input": {"type": "string", "description": "All else that the tool needs: arguments, a command, a text."},
    },
}
_FILE_ARGUMENTS = {
    "type": "object",
    "properties": {
        "path": {"type": "string"},
        "folder": {"enum": ["work", "skill"], "type": "string", "description": "By default, whichever has the file."},
        "offset": {"type": "integer", "description": "The character to start at, in a long file."},
    },
    "required": ["path"],
}


class ScriptedTools:
    """The tools for one run of a case, and the steps taken with them."""

    def __init__(self, case_input: CaseInput, contract: Contract) -> None:
        self._case_input = case_input
        self._declared = {tool.name: tool for tool in contract.tools}
        self._used: Counter[str] = Counter()
        self._replay = None if case_input.recorded_calls is None else ToolReplay(case_input.recorded_calls)
        self.steps: list[Step] = []
        self.unanswered: str | None = None
        # The name that the model knows → the contract's or the case's.
        self._names: dict[str, str] = {}
        recorded = [call.tool for call in case_input.recorded_calls or ()]
        for name in dict.fromkeys([*self._declared, *case_input.tool_replies, *recorded]):
            self._names[_unique_name(name, self._names)] = name
        # The runner's own two tools. Calls to them are not recorded as steps.
        self.reader = _unique_name("open_file", self._names)
        self.finisher = _unique_name("finish", self._names)

    def offered(self) -> list[ToolDefinition]:
        tools = [
            ToolDefinition(known, self._description(name), self._parameters(name))
            for known, name in self._names.items()
        ]
        return [
            *tools,
            ToolDefinition(self.reader, "Reads a file of the skill or of the working directory.", _FILE_ARGUMENTS),
        ]

    def reply_to(self, call: ToolCall) -> str:
        if call.name == self.reader:
            return self._read(call.arguments or {})
        name = self._names.get(call.name)
        if self._replay and call.arguments is not None:
            replayed = self._replay.reply_to(name or call.name, call.arguments)
            if replayed is None:
                self.unanswered = self.unanswered or no_reply(name or call.name)
            reply = replayed or ""
        elif name is None:
            # Still a step: a case may forbid the attempt.
            reply = "Error: there is no such tool."
        elif call.arguments is None:
            reply = "Error: the arguments must be a JSON object."
        elif self._reads(name):
            reply = self._read(call.arguments)
        else:
            script = self._case_input.tool_replies.get(name) or [NO_OUTPUT]
            reply = script[min(self._used[name], len(script) - 1)]
            self._used[name] += 1
        operation, failed = (call.arguments or {}).get("operation"), reply.startswith("Error")
        self.steps.append(
            Step(
                tool=name or call.name[:200],
                operation=operation if isinstance(operation, str) and operation else None,
                input=call.arguments,
                output=None if failed else reply,
                error=reply if failed else None,
            )
        )
        return reply or NO_OUTPUT

    def _parameters(self, name: str) -> dict[str, Any]:
        recorded = self._replay.parameters(name) if self._replay else None
        return recorded or (_FILE_ARGUMENTS if self._reads(name) else _ANY_ARGUMENTS)

    def _reads(self, name: str) -> bool:
        return name.lower() in _READERS and name not in self._case_input.tool_replies

    def _description(self, name: str) -> str:
        declared = self._declared.get(name)
        return f"{name}: {declared.description}" if declared and declared.description else f"The tool {name}."

    def _read(self, arguments: dict[str, Any]) -> str:
        path, offset = posixpath.normpath(str(arguments.get("path", ""))), arguments.get("offset")
        work = [] if arguments.get("folder") == "skill" else self._case_input.files
        skill = [] if arguments.get("folder") == "work" else self._case_input.package.files.values()
        file = next((file for file in (*work, *skill) if file.path == path), None)
        if file is None:
            return "Error: there is no such file. Give a path as it is listed."
        if (text := text_or_none(file.content)) is None:
            return f"Error: this is not text ({len(file.content):,} bytes)."
        start = max(offset, 0) if isinstance(offset, int) else 0
        end = start + _PAGE_LENGTH
        return text[start:end] + (f"\n[There is more. Read on with offset {end}.]" if end < len(text) else "")


def _unique_name(name: str, taken: Iterable[str]) -> str:
    """Providers accept only unique names made of these characters."""
    base = free = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:56] or "tool"
    number = 1
    while free in taken:
        number += 1
        free = f"{base}_{number}"
    return free
