"""Codex's rollout files."""

import re

from app.errors import InvalidInput
from app.limits import Limits
from app.projects import project_of_remote
from app.requests import digest_of_json
from app.transcripts.loads import as_path, loads_of
from app.transcripts.records import Position
from app.transcripts.sessions import SessionReader
from app.transcripts.turns import AgentText, Call, Entry, HumanText, Load, Spend, Turn
from app.transcripts.values import (
    Data,
    answer,
    answer_by_look,
    clipped,
    count,
    json_or_text,
    mapping,
    mappings,
    string,
    tagged,
    text_of,
)

NAME = "codex"

_INJECTED = re.compile(
    r"# AGENTS\.md instructions|</?(environment_context|user_instructions|turn_aborted|subagent_notification"
    r"|user_shell_command|hook_prompt|image)\b"
)
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
_FAILURES = ("apply_patch verification failed", "exec_command failed", "execution error", "failed to parse function")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_COUNTS = ("input_tokens", "cached_input_tokens", "output_tokens")
# A fork writes its parent's history in one burst. No model answers within this time.
_BURST_SECONDS = 0.5


def recognises(record: Data) -> bool:
    return isinstance(record.get("type"), str) and isinstance(record.get("payload"), dict)


class CodexReader(SessionReader):
    def __init__(self, limits: Limits, start: Position) -> None:
        super().__init__(limits, start)
        self._turn_id: str | None = None
        self._is_marked = False
        # Where the response that the next token count is about begins.
        self._response: int | None = None

    def take(self, record: Data) -> None:
        kind, payload = record["type"], record.get("payload")
        if kind not in ("session_meta", "turn_context", "response_item", "event_msg"):
            return
        if not isinstance(payload, dict):
            raise InvalidInput("The record has no `payload` object.")
        if (last := self.memo.get("replayed_at")) is not None:
            now = self.at.timestamp() if self.at else None
            self.memo["replayed_at"] = now if now is not None and now - last < _BURST_SECONDS else None
        if kind == "session_meta":
            self._meta(payload)
        elif kind == "turn_context":
            self.memo |= {name: payload[name] for name in ("cwd", "model") if string(payload.get(name))}
        elif kind == "response_item":
            self._item(payload)
        else:
            self._event(payload)

    def _meta(self, payload: Data) -> None:
        id = string(payload.get("id")) or string(payload.get("session_id"))
        parent = string(payload.get("forked_from_id"))
        if "session" not in self.memo:
            is_fork = bool(parent or payload.get("parent_thread_id") or mapping(payload.get("source")).get("subagent"))
            url = string(mapping(payload.get("git")).get("repository_url"))
            # The memo is saved, and a remote's URL can hold a password.
            project = project_of_remote(url) if url else None
            self.memo |= {"session": id, "cwd": string(payload.get("cwd")), "project": project, "is_fork": is_fork}
            self.memo["replayed_at"] = self.at.timestamp() if is_fork and self.at else None
        elif id == self.memo["session"]:
            return
        # A fork repeats the first lines of its ancestors, the eldest last.
        self.memo["root"] = parent or id

    def _event(self, payload: Data) -> None:
        kind = payload.get("type")
        if kind in ("task_started", "turn_started"):
            self._begin(string(payload.get("turn_id")), is_marked=True)
        elif kind in ("task_complete", "turn_complete", "turn_aborted"):
            self.turn.is_over, self.turn.is_interrupted = True, kind == "turn_aborted"
            self.turn.touch(self.at)
            if not self.turn.ends_in_reply() and string(payload.get("last_agent_message")):
                self.add(AgentText(clipped(payload["last_agent_message"])))
        elif kind == "token_count":
            self._tokens(mapping(payload.get("info")))

    def _begin(self, turn_id: str | None, *, is_marked: bool) -> None:
        self.begin("")
        self._turn_id, self._is_marked, self._response = turn_id, is_marked, None

    def add(self, entry: Entry, index: int | None = None) -> None:
        turn = self.turn
        if not turn.key:
            self.memo["turns"] = self.memo.get("turns", 0) + 1
            turn.key = self._key(entry)
        turn.session, turn.cwd, turn.project = (self.memo.get(name) for name in ("session", "cwd", "project"))
        if isinstance(entry, AgentText | Call) and self._response is None:
            self._response = len(turn.entries)
        if not isinstance(entry, Spend):
            turn.is_replay = self.memo.get("replayed_at") is not None
        super().add(entry, index)

    def _key(self, first: Entry) -> str:
        """The same in a fork as in its parent, so it holds neither the time nor this file's session."""
        if self._turn_id and _UUID.fullmatch(self._turn_id):
            return f"{NAME}:{self._turn_id}"
        parts = [self.memo.get("root"), self._turn_id or self.memo["turns"], getattr(first, "text", None)]
        return f"{NAME}:{digest_of_json(parts)[:32]}"

    def _item(self, item: Data) -> None:
        kind, id = item.get("type"), string(item.get("call_id"))
        if kind == "message" and item.get("role") == "user":
            content = item.get("content")
            self._user([text_of([part]).strip() for part in mappings(content)] or [text_of(content).strip()])
        elif kind == "message" and item.get("role") == "assistant":
            if text := text_of(item.get("content")):
                self.add(AgentText(clipped(text)))
            if not self._is_marked and item.get("phase") == "final_answer":
                self.turn.is_over = True
        elif kind in ("function_call", "custom_tool_call") and id not in self.calls:
            if not string(item.get("name")):
                raise InvalidInput("The tool call has no `name`.")
            given = json_or_text(item["arguments"], self.limits) if "arguments" in item else item.get("input")
            self.add(Call(item["name"], id, clipped(given)))
        elif kind in ("local_shell_call", "web_search_call") and id not in self.calls:
            self.add(Call(kind.removesuffix("_call"), id, clipped(item.get("action"))))
        elif str(kind).endswith("_call_output") and id in self.calls:
            self._output(self.calls[id or ""], item.get("output"))

    def _user(self, parts: list[str]) -> None:
        skills = [part for part in parts if part.startswith("<skill>")]
        said = "\n".join(part for part in parts if part and part not in skills and not _INJECTED.match(part))
        # Between the marks of a turn, what a person says steers that turn.
        has_answered = any(isinstance(entry, AgentText | Call | Spend) for entry in self.turn.entries)
        if (said or skills) and (self.turn.is_over or (said and has_answered and not self._is_marked)):
            self._begin(None, is_marked=False)
        if said:
            self.add(HumanText(clipped(said)))
        for text in skills:
            if name := tagged(text, "name"):
                path = tagged(text, "path")
                body = text.partition("</path>" if path else "</name>")[2].removesuffix("</skill>").strip()
                load = Load(name, "", body, str(as_path(path).parent) if path else None)
                self.add(load)
                load.key = f"{self.turn.key}:{name}"

    def _output(self, call: Call, output: object) -> None:
        wrapped = mapping(json_or_text(output, self.limits) if str(output).startswith('{"output"') else output)
        text = text_of(wrapped.get("output", wrapped.get("content", output)))
        stated = _EXIT_CODE.search(text[:500].partition("Output:")[0])
        code = int(stated[1]) if stated else mapping(wrapped.get("metadata")).get("exit_code")
        if code is None:
            answer_by_look(
                call, text, self.limits, failed=wrapped.get("success") is False or text.startswith(_FAILURES)
            )
        else:
            answer(call, text, self.at, failed=code != 0)
        call.answered_at = self.at
        call.loads = loads_of(call, f"{self.turn.key}:{call.id}", by_reading=True)
        self.turn.touch(self.at)

    def _tokens(self, info: Data) -> None:
        """Totals are cumulative. Snapshots repeat, and a fork's totals begin with those of its parent."""
        total, last = (_counts(info.get(name)) for name in ("total_token_usage", "last_token_usage"))
        before = self.memo.get("total")
        self.memo["total"] = total or before
        spent = last or total
        if total and before:
            grown = [now - then for now, then in zip(total, before, strict=True)]
            spent = None if total == before else grown if min(grown) >= 0 and total != last else spent
        is_inherited = self.memo.get("replayed_at") is not None or (self.memo.get("is_fork") and self._response is None)
        if spent and self.turn.entries and not is_inherited:
            self.add(Spend(spent[0], spent[1], spent[2], model=self.memo.get("model")), self._response)
        if spent:
            self._response = None

    def complete(self, turn: Turn) -> None:
        """A rollout holds all of its turn."""


def _counts(usage: object) -> list[int] | None:
    counts = [count(mapping(usage).get(name)) for name in _COUNTS]
    return None if counts == [None] * len(_COUNTS) else [each or 0 for each in counts]
