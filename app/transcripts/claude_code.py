"""Claude Code's session files, and the stream that its SDK prints."""

import json
import re
from pathlib import Path

from app.errors import InvalidInput
from app.limits import Limits
from app.requests import digest_of_json
from app.transcripts.loads import as_path, loads_of
from app.transcripts.records import Position, read_records
from app.transcripts.sessions import SessionReader
from app.transcripts.turns import AgentText, Call, HumanText, Load, Spend, Turn
from app.transcripts.values import Data, amount, answer, clipped, count, mapping, mappings, string, tagged, text_of

NAME = "claude-code"

_BASE_FOLDER = re.compile(r"\s*Base directory for this skill: *(.*)\n?")
_ASIDE_TAG = re.compile(r"<(/?)(system-reminder|ide_\w+)>")
_COMMAND_OUTPUT = ("<local-command-stdout>", "<local-command-stderr>")
_NOT_HUMAN = ("<task-notification>", "<bash-", "<local-command-caveat>", "Caveat: The messages below")
_LAST_STOPS = ("end_turn", "stop_sequence", "refusal")
_SUBAGENT_TOOLS = ("Task", "Agent", "Skill")


def recognises(record: Data) -> bool:
    marks = ("sessionId", "session_id", "uuid", "leafUuid", "messageId", "message")
    return isinstance(record.get("type"), str) and any(mark in record for mark in marks)


def subagent_files(path: Path) -> list[Path]:
    """Those of the session that this file is part of."""
    folder = next((p for p in path.parents if p.name == "subagents"), path.parent / path.stem / "subagents")
    return sorted(folder.rglob("agent-*.jsonl"))


class ClaudeCodeReader(SessionReader):
    def __init__(self, path: Path, limits: Limits, start: Position, callers: tuple[Path, ...] = ()) -> None:
        super().__init__(limits, start)
        self._path, self._callers = path, callers
        self._spends: dict[str, Spend] = {}
        # By the id of the call that started it: a subagent's id, and whether the call waited for it.
        self._subagents: dict[str, tuple[str | None, bool]] = {}
        self._files: dict[str, Path] | None = None
        # The loads whose text is still to come.
        self._unread: list[Load] = []

    def take(self, record: Data) -> None:
        kind = record["type"]
        if kind in ("user", "assistant"):
            self._message(record)
        elif kind == "result":
            self.turn.is_over, self.turn.cost_usd = True, amount(record.get("total_cost_usd"))
            if record.get("is_error") is True:
                self.turn.error = string(record.get("result")) or string(record.get("subtype")) or "Failed."
        elif kind == "system" and record.get("subtype") == "turn_duration":
            self.turn.is_over = True
        for name, value in (
            ("session", record.get("sessionId") or record.get("session_id")),
            ("cwd", record.get("cwd")),
        ):
            if string(value):
                self.memo[name] = value
            if kind in ("user", "assistant") and getattr(self.turn, name) is None:
                setattr(self.turn, name, self.memo.get(name))

    def _message(self, record: Data) -> None:
        message = mapping(record.get("message"))
        content = message.get("content")
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else mappings(content)
        if not blocks and content != []:
            raise InvalidInput("The record has no message. Expected `message.content`, as text or a list of blocks.")
        # Early releases, and the SDK, write a subagent's records among those of its caller.
        is_side = bool(record.get("isSidechain") or record.get("parent_tool_use_id"))
        is_aside = is_side and not self.memo.setdefault("is_subagent", is_side)
        self.memo.setdefault("is_subagent", False)
        self.turn.key = self.turn.key or _key(record)
        if record["type"] == "assistant":
            self._response(record, message, blocks, is_aside)
            return
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for block in results:
            self._result(block, mapping(record.get("toolUseResult")))
        text = text_of([block for block in blocks if block.get("type") == "text"])
        if text.startswith("[Request interrupted by user"):
            if not is_aside and not self.turn.is_over:
                self.turn.is_over = self.turn.is_interrupted = True
                self.turn.touch(self.at)
        elif record.get("isMeta") or record.get("isSynthetic") or _BASE_FOLDER.match(text):
            self._injected(text, string(record.get("sourceToolUseID")))
        elif not (results or is_aside or record.get("isCompactSummary")):
            self._prompt(record, text)

    def _prompt(self, record: Data, raw: str) -> None:
        text = _without_asides(raw).strip()
        if raw and not text:
            return
        if text.startswith(_COMMAND_OUTPUT):
            # Only the client's own commands print.
            self.turn.entries = [e for e in self.turn.entries if not any(e is load for load in self._unread)]
            self.turn.is_over = self.turn.is_over or bool(self._unread)
            return
        name = (tagged(text, "command-name") or "").lstrip("/") if text.startswith("<command-") else ""
        if name and any(load.is_skill_call and load.name == name for load in self._unread):
            return
        self.begin(_key(record))
        self._spends, self._subagents, self._unread = {}, {}, []
        if name:
            arguments = tagged(text, "command-args") or None
            self.add(HumanText(clipped(f"/{name} {arguments or ''}".strip())))
            self._unread = [Load(name, self.turn.key, arguments=arguments, is_certain=False)]
            self.add(self._unread[0])
        elif text and not text.startswith(_NOT_HUMAN):
            self.add(HumanText(clipped(text)))

    def _injected(self, text: str, call_id: str | None) -> None:
        loads = self.calls[call_id].loads if call_id in self.calls else [] if call_id else self._unread
        if not loads or loads[0].body or text.startswith(("<system-reminder>", "<command-", *_NOT_HUMAN)):
            return
        load = loads[0]
        self._unread = [other for other in self._unread if other is not load]
        load.body = text
        if base := _BASE_FOLDER.match(text):
            load.body, load.folder, load.is_certain = text[base.end() :], str(as_path(base[1].strip())), True

    def _response(self, record: Data, message: Data, blocks: list[Data], is_aside: bool) -> None:
        if message.get("model") == "<synthetic>":
            if record.get("isApiErrorMessage") and not is_aside:
                self.turn.is_over, self.turn.error = True, clipped(text_of(blocks))
            return
        self._spend(record, message)
        for block in blocks:
            id = string(block.get("id"))
            if block.get("type") == "text" and string(block.get("text")) and not is_aside:
                self.add(AgentText(clipped(block["text"])))
            elif block.get("type") == "tool_use" and string(block.get("name")) and id not in self.calls:
                self.add(Call(block["name"], id, clipped(block.get("input"))))
        if not is_aside:
            # Every line of a response may carry its stop reason, and its thinking comes before its text.
            self.turn.is_over = message.get("stop_reason") in _LAST_STOPS and self.turn.ends_in_reply()
            self.turn.error = None

    def _spend(self, record: Data, message: Data) -> None:
        """Each line of a response repeats its usage, and the last has the final count of output."""
        id = string(message.get("id")) or string(record.get("requestId")) or _key(record)
        if id not in self._spends:
            self._spends[id], self._unread = Spend(model=string(message.get("model"))), []
            self.add(self._spends[id])
        spend, usage = self._spends[id], mapping(message.get("usage"))
        output = count(usage.get("output_tokens"))
        if usage and (output or 0) >= (spend.output_tokens or 0):
            parts = [count(usage.get(f"{part}input_tokens")) for part in ("", "cache_creation_", "cache_read_")]
            spend.input_tokens = None if parts == [None] * 3 else sum(filter(None, parts))
            spend.cached_input_tokens, spend.output_tokens = parts[2], output
            spend.cost_usd = amount(record.get("costUSD"))

    def _result(self, block: Data, details: Data) -> None:
        call = self.calls.get(string(block.get("tool_use_id")) or "")
        if call is None or call.is_answered:
            return
        failed = block.get("is_error") is True or (call.tool == "Skill" and details.get("success") is False)
        answer(call, text_of(block.get("content")), self.at, failed=failed)
        self.turn.touch(self.at)
        call.loads = loads_of(call, f"{NAME}:{call.id}", by_reading=False)
        self._unread += [load for load in call.loads if load.is_skill_call]
        waited = not details.get("isAsync") and not mapping(call.input).get("run_in_background")
        self._subagents[call.id or ""] = (string(details.get("agentId")), waited)

    def complete(self, turn: Turn) -> None:
        for id, call in self.calls.items():
            if call.tool in _SUBAGENT_TOOLS and not mapping(call.input).get("resume"):
                agent, waited = self._subagents.get(id, (None, not turn.is_over or turn.is_interrupted))
                file = self._subagent_file(id, agent)
                if file and file not in (self._path, *self._callers):
                    call.delegated = self._first_turn(file, waited)

    def _subagent_file(self, call_id: str, agent: str | None) -> Path | None:
        if self._files is None:
            self._files = {}
            for file in subagent_files(self._path):
                self._files |= {file.stem: file, str(_side_file(file).get("toolUseId")): file}
        if agent and re.fullmatch(r"[\w-]{1,200}", agent):
            file = self._files.get(f"agent-{agent}", self._path.with_name(f"agent-{agent}.jsonl"))
            if file.is_file():
                return file
        return self._files.get(call_id)

    def _first_turn(self, file: Path, waited: bool) -> list[Turn]:
        """A subagent that works on in the background, or is resumed, is read later as a file of its own."""
        reader = ClaudeCodeReader(file, self.limits, Position(), (*self._callers, self._path))
        try:
            turn = next((t for t in reader.read(read_records(file, self.limits)) if isinstance(t, Turn)), None)
        except InvalidInput:
            return []
        if turn is None or not (turn.is_over or waited):
            return []
        turn.file = file
        return [turn]


def _without_asides(text: str) -> str:
    """In one pass: to search for the end of each tag that has none would take quadratic time."""
    last_closed = {tag[2]: tag.start() for tag in _ASIDE_TAG.finditer(text) if tag[1]}
    kept, start, open_name = [], 0, None
    for tag in _ASIDE_TAG.finditer(text):
        if tag[1] and tag[2] == open_name:
            start, open_name = tag.end(), None
        elif not tag[1] and open_name is None and last_closed.get(tag[2], 0) > tag.start():
            kept.append(text[start : tag.start()])
            open_name = tag[2]
    return "".join([*kept, text[start:]])


def is_nested(file: Path) -> bool:
    """Whether another subagent started the one that wrote this file."""
    return bool(_side_file(file).get("parentAgentId"))


def _side_file(file: Path) -> Data:
    try:
        return mapping(json.loads(file.with_suffix(".meta.json").read_bytes()))
    except (OSError, ValueError, RecursionError):
        return {}


def _key(record: Data) -> str:
    return f"{NAME}:{string(record.get('uuid')) or digest_of_json(record)[:32]}"
