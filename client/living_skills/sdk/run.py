"""One use of a skill, from its start to its report."""

import asyncio
import json
import logging
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from contextvars import ContextVar, Token
from datetime import UTC, datetime
from types import TracebackType
from typing import Self

from pydantic_core import to_json

from living_skills.enums import VersionBasis
from living_skills.errors import Conflict, Forbidden, InvalidInput, NotFound, Unavailable
from living_skills.ids import derived_id
from living_skills.learned_ids import name_of
from living_skills.limits import MIB, Limits
from living_skills.metadata_only import bare_start
from living_skills.remote import Data
from living_skills.sdk.cache import CachedSkill, SkillCache
from living_skills.sdk.connection import OWN_ID_PREFIX, ServerConnection
from living_skills.sdk.tracing import RunSpan
from living_skills.sdk.values import error_text, plain, text, usage_of
from living_skills.transcripts.values import amount, clipped

log = logging.getLogger("living_skills")

_START = """mutation($input: StartExecutionInput!) { startExecution(input: $input) {
  id enrolment { noHints } hintText hints { knowledge { id } }
  skillVersion { version instructions forTrial } } }"""
_CURRENT = "query($name: ID!) { effectiveSkill(name: $name) { current { version instructions } } }"
# Past this size a run keeps less of each further step, so that it still fits in a request.
_FULL_DETAIL_BYTES = 24 * MIB
_SHORTENED_CHARACTERS = 200
_innermost: ContextVar["Run | None"] = ContextVar("living_skills_run", default=None)


class Run:
    """Use it in `with` or `async with`. It is reported in the background when the block ends."""

    id: str
    version: str
    instructions: str
    """The text of `SKILL.md` without its header."""
    hints: str = ""
    """What earlier runs learned, worded for a model to read as data. It may be empty."""
    hint_ids: tuple[str, ...] = ()
    is_offline: bool = False
    """The server was away, so this is the version that was seen last, with no hints."""
    gets_hints: bool = True
    """False on the side of a trial that goes without."""

    def __init__(self, connection: ServerConnection, cache: SkillCache, limits: Limits, opening: Data) -> None:
        self._connection, self._cache, self._limits, self._opening = connection, cache, limits, opening
        self._steps: list[Data] = []
        self._size = 0
        self._closing: Data = {"result": "UNKNOWN"}
        # Reports that name this run, and so must follow its own.
        self._following: list[tuple[str, Data]] | None = []
        self._token: Token[Run | None] | None = None
        self.skill: str = opening["skillId"]
        self._known_as(opening["externalId"])

    def step(
        self,
        tool: str,
        input: object = None,
        output: object = None,
        *,
        error: str | BaseException | None = None,
        duration_ms: float | None = None,
    ) -> None:
        """Records a tool call. Give `error` for one that failed."""
        if self._following is None:
            log.warning("A step came after its run of %s had been reported, and is not recorded.", self.skill)
            return
        step = {"input": plain(input), "output": plain(output), "error": error_text(error)}
        if self._size > _FULL_DETAIL_BYTES:
            step = {name: clipped(value, _SHORTENED_CHARACTERS) for name, value in step.items()}
        self._size += len(json.dumps(step))
        took, name = amount(plain(duration_ms)), (text(tool) or "").strip()
        self._steps.append(step | {"tool": name or "tool", "durationMs": took and round(took)})

    def remember(self, content: str, *, context: Mapping[str, str] | None = None) -> None:
        """Proposes something that this run learned, as a hint for later ones. `context` says where it holds."""
        fields = {"content": text(content), "context": plain(context), "executionIds": [self.id]}
        self._then_report("remember", fields | {"idempotencyKey": secrets.token_hex(16)})

    def finish(
        self,
        output: object = None,
        *,
        succeeded: bool | None = None,
        error: str | BaseException | None = None,
        messages: object = None,
        usage: Mapping[str, float] | None = None,
        helped: Mapping[str, bool] | None = None,
    ) -> None:
        """Says how the run ended. Without `succeeded` or `error` it has no verdict, and can be given one later.

        `messages` is the framework's own list, from which the conversation, the steps and the tokens are read.
        `usage` is a provider's own, or has `input_tokens`, `cached_input_tokens`, `output_tokens` and `cost_usd`.
        `helped` says, by the ids in `hint_ids`, which hints helped and which proved wrong.
        """
        if self._following is None:
            raise InvalidInput("This run has been reported. Call `finish` inside the `with` block.")
        error = None if error in ("", False) else error
        has_verdict = succeeded is not None or error is not None
        result = ("SUCCEEDED" if succeeded else "FAILED") if has_verdict else "UNKNOWN"
        effects = {True: "HELPED", False: "CONTRADICTED"}
        hints = [
            {"knowledgeId": text(id), "used": True, "effect": effects[bool(did)]} for id, did in (helped or {}).items()
        ]
        self._closing = {} if messages is None else self._read(messages)
        self._closing |= {"result": result, "outputs": plain(output), "error": error_text(error), "hints": hints}
        self._closing["usage"] = self._closing.get("usage", {}) | usage_of(usage)

    def __enter__(self) -> Self:
        self._open()
        try:
            self._start()
        except BaseException:
            self._span.discard()
            raise
        return self._entered()

    async def __aenter__(self) -> Self:
        self._open()
        try:
            await asyncio.to_thread(self._start)
        except BaseException:
            self._span.discard()
            raise
        return self._entered()

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        if isinstance(error, Exception):
            self._closing |= {"result": "FAILED", "error": error_text(error)}
        elif error and self._closing["result"] == "UNKNOWN":
            self._closing |= {"result": "ABANDONED", "interrupted": True}
        about = {"skill": self.skill, "version": self.version, "project": self._opening["project"]}
        try:
            try:
                self._report()
            finally:
                self._span.end(about | {"run": self._opening["externalId"], "result": self._closing["result"]})
        except Exception:
            log.exception("The run of %s could not be reported.", self.skill)
        # An asynchronous generator may end in another context than it began in.
        with suppress(ValueError):
            if self._token:
                _innermost.reset(self._token)

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.__exit__(kind, error, traceback)

    def _known_as(self, external_id: str) -> None:
        self._opening["externalId"], self.id = external_id, derived_id("run", name_of(self.skill), external_id)

    def _leave_id_to_earlier_run(self) -> None:
        """The job is being done again. That run has its own verdict, and may have had a withdrawn version."""
        log.warning("Run %s has this `external_id` already, so this one gets an id of its own.", self.id)
        self._known_as(own_id())

    def _open(self) -> None:
        """In the caller's own thread or task, since the span and the parent are its context's."""
        if self._token or self._following is None:
            raise InvalidInput("A run is used once. Call `run` again for the next.")
        if self.id in self._connection.latest_runs:
            self._leave_id_to_earlier_run()
        self._connection.latest_runs.append(self.id)
        self._around = self._parent = current_run()
        self._span = RunSpan(self.skill)
        self._opening["traceId"] = self._span.trace_id
        if self._parent and self._parent._connection is self._connection:
            self._opening["parentId"] = self._parent.id
            self._opening["project"] = self._opening["project"] or self._parent._opening["project"]
        else:
            self._parent = None

    def _start(self) -> None:
        pinned, started_at = self._opening["version"], datetime.now(UTC)
        try:
            self._start_on_server(pinned)
        except Unavailable as away:
            if (seen := self._cache.get(self.skill, pinned)) is None:
                raise Unavailable(f"{away.message} This client has not seen {self.skill} before.") from None
            log.warning("Using %s %s as it was seen last. %s", self.skill, seen.version, away.message)
            (self.version, self.instructions), self.is_offline = seen, True
            self._opening |= {"startedAt": started_at.isoformat(), "missedStart": True}

    def _start_on_server(self, pinned: str | None) -> None:
        # The server has yet to hear of a parent that began offline.
        opening = self._opening | ({"parentId": None} if self._parent and self._parent.is_offline else {})
        is_patient = self._cache.get(self.skill, pinned) is None
        if self._connection.keeps_only_metadata(opening["project"], is_patient=is_patient):
            opening = bare_start(opening)
        try:
            run = self._connection.send(_START, is_patient=is_patient, input=opening | {"mustBeNew": True})
        except (Conflict, Forbidden, NotFound) as refusal:
            if refusal.details.get("externalId"):
                self._leave_id_to_earlier_run()
                return self._start_on_server(pinned)
            # What the server no longer gives out must not be served once it is away.
            self._cache.drop(self.skill, pinned)
            raise
        run = run["startExecution"]
        given, self.gets_hints = run["skillVersion"], not (run["enrolment"] and run["enrolment"]["noHints"])
        self.id, self.version, self.instructions = run["id"], given["version"], given["instructions"]
        self.hints, self.hint_ids = run["hintText"], tuple(hint["knowledge"]["id"] for hint in run["hints"])
        if not given["forTrial"]:
            self._cache.keep(self.skill, pinned, CachedSkill(self.version, self.instructions))
        elif pinned is None and self._cache.get(self.skill, None) is None:
            # A trial may be stopped while the server is out of reach, so its candidate is never the one that is kept.
            with suppress(Unavailable):
                current = self._connection.send(_CURRENT, name=self.skill)["effectiveSkill"]["current"]
                self._cache.keep(self.skill, None, CachedSkill(**current))
        return None

    def _entered(self) -> Self:
        self._token, self._began = _innermost.set(self), time.monotonic()
        return self

    def _report(self) -> None:
        following, self._following = self._following or [], None
        version = {"version": self.version, "versionBasis": VersionBasis.STATED.name}
        report = self._opening | self._closing | version | {"steps": self._steps or self._closing.get("steps")}
        report["model"] = self._opening["model"] or self._closing.get("model")
        report["durationMs"] = round(1000 * (time.monotonic() - self._began))
        report["finishedAt"] = datetime.now(UTC).isoformat()
        for kind, fields in [("run", report), *following]:
            if self._parent and self._parent.is_offline:
                self._parent._then_report(kind, fields)
            else:
                self._connection.report(kind, fields)

    def _then_report(self, kind: str, fields: Data) -> None:
        if self._following is None:
            self._connection.report(kind, fields)
        else:
            self._following.append((kind, fields))

    def _read(self, messages: object) -> Data:
        """By the readers that `ingest` uses."""
        from living_skills.transcripts.attribution import Attribution
        from living_skills.transcripts.chat.conversations import ChatReader
        from living_skills.transcripts.runs import TranscriptRun, take_whole
        from living_skills.transcripts.turns import HumanText, Turn

        run = TranscriptRun("", Attribution(self.skill, self.version, VersionBasis.STATED))
        try:
            given = json.loads(messages if isinstance(messages, str | bytes) else _as_json(messages))
            conversation = ChatReader(self._limits).read({"messages": given}, 1)
            entries = [entry for turn in conversation.turns if isinstance(turn, Turn) for entry in turn.entries]
        except Exception as error:
            log.error("The messages of a run of %s could not be read: %s", self.skill, error)
            return {}
        # A framework's list may begin with the history, whose steps and tokens are those of earlier runs.
        task = (self._opening["task"] or "").strip()
        asked = [at for at, one in enumerate(entries) if isinstance(one, HumanText) and one.text.strip() == task]
        for entry in entries[max(asked, default=0) :]:
            take_whole(run, entry)
        for what, count in conversation.unread.items():
            log.warning("Not read in the messages of a run of %s: %s (%d).", self.skill, what, count)
        return {name: run.as_input()[name] for name in ("steps", "messages", "usage", "model")}


def own_id() -> str:
    return f"{OWN_ID_PREFIX}{secrets.token_hex(12)}"


def _as_json(value: object) -> bytes:
    return to_json(value, fallback=repr, bytes_mode="base64", inf_nan_mode="strings")


def report_feedback(connection: ServerConnection, fields: Data) -> None:
    """From inside the block of the run that it is about, it waits for that run's report."""
    run = current_run()
    while run and run.id != fields["id"]:
        run = run._around
    (run._then_report if run else connection.report)("feedback", fields)


def current_run() -> Run | None:
    """A generator or a task may leave a run in its context after the block has ended."""
    run = _innermost.get()
    while run and run._following is None:
        run = run._around
    return run
