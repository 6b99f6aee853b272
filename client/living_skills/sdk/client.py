"""`Client` and `AsyncClient`."""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any, Self

from living_skills.connect import state
from living_skills.connect.api import ApiClient
from living_skills.errors import Unavailable
from living_skills.remote import Data
from living_skills.sdk.cache import SkillCache
from living_skills.sdk.connection import ServerConnection
from living_skills.sdk.run import Run, current_run, own_id, report_feedback
from living_skills.sdk.values import plain, plain_fields, text
from living_skills.settings import ClientSettings

log = logging.getLogger("living_skills")

_POLL_SECONDS = 0.5
_SEARCH = """query($task: String, $first: Int) { searchSkills(task: $task, first: $first) {
  reason skill { id: libraryName description } } }"""
_RECALL = """query($task: String!, $skill: ID, $context: JSON, $project: String) {
  recallText(task: $task, skillId: $skill, context: $context, project: $project) }"""
_PROPOSE = "mutation($input: ProposeInput!) { propose(input: $input) { id } }"
_EVENTS = """query($filter: EventFilter, $after: Long) { events(filter: $filter, after: $after, first: 200) {
  nodes { position type subject skillId summary recordedAt data } scannedTo hasMore } }"""
_POSITION = "{ status { position } }"


@dataclass(frozen=True)
class SkillMatch:
    id: str
    description: str
    reason: str


@dataclass(frozen=True)
class TimelineEvent:
    position: int
    type: str
    subject: str
    skill: str | None
    summary: str
    recorded_at: datetime
    data: Mapping[str, Any] | None


class _Base:
    """What waits for no server, and so is the same with and without `async`."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        project: str | None = None,
        timeout: float = 3,
        state_dir: str | PathLike[str] | None = None,
    ) -> None:
        """Without `url` and `token`, it finds the server as the `living-skills` command does.

        `timeout` is how long a call waits for the server. `state_dir` holds the skills last seen and unsent reports.
        """
        self._settings = ClientSettings.load(url=url, token=token)
        found = ApiClient.connect(self._settings, "agent")
        self._connection = ServerConnection(found.url, found.token, timeout, Path(state_dir or state.home("python")))
        self._cache = SkillCache(self._connection.folder / "skills")
        self._project = project

    def run(
        self,
        skill: str,
        *,
        task: str | None = None,
        inputs: Mapping[str, Any] | None = None,
        context: Mapping[str, str] | None = None,
        session: str | None = None,
        external_id: str | None = None,
        version: str | None = None,
        capability: str | None = None,
        model: str | None = None,
        environment: Mapping[str, Any] | None = None,
    ) -> Run:
        """A run of a skill, for `with` or `async with`. Without `version` it gets the current one, or a trial's.

        Runs of one `session` stay on one side of a trial. `external_id` is your own id for it, such as a ticket's.
        """
        texts = {"task": task, "session": session, "version": version, "capability": capability, "model": model}
        fields = {"inputs": inputs, "context": context, "environment": environment}
        opening: Data = {"skillId": skill, "project": self._project, "client": "python"}
        opening |= {name: text(value) or None for name, value in texts.items()}
        opening |= {name: plain_fields(value) for name, value in fields.items()}
        opening["externalId"] = text(external_id) or own_id()
        return Run(self._connection, self._cache, self._settings, opening)

    def feedback(self, run_id: str, *, succeeded: bool, reason: str | None = None) -> None:
        """Gives a run its verdict later, in the background. To overturn a run's own result takes another token."""
        verdict = "SUCCEEDED" if succeeded else "FAILED"
        fields = {"id": text(run_id), "verdict": verdict, "reason": text(reason), "key": secrets.token_hex(16)}
        report_feedback(self._connection, fields)

    def _search(self, task: str, first: int) -> list[SkillMatch]:
        matches = self._unless_away(_SEARCH, task=task, first=first).get("searchSkills", [])
        return [SkillMatch(**match["skill"], reason=match["reason"]) for match in matches]

    def _recall(self, task: str, skill: str | None, context: Mapping[str, str] | None) -> str:
        if (run := current_run()) and not run.gets_hints:
            return ""
        asked = {"task": task, "skill": skill, "context": plain(context), "project": self._project}
        return str(self._unless_away(_RECALL, **asked).get("recallText", ""))

    def _unless_away(self, query: str, **variables: Any) -> Data:
        try:
            if self._connection.keeps_only_metadata(self._project):
                log.warning("Nothing was looked up, because this project's text must not be sent.")
                return {}
            return self._connection.send(query, **variables)
        except Unavailable as away:
            log.warning("Nothing was looked up. %s", away.message)
            return {}

    def _propose(self, skill: str, files: Mapping[str, str], problem: str, effect: str, runs: Sequence[str]) -> str:
        # The runs that it cites may be on their way still.
        self._connection.flush(10)
        edits = [{"path": path, "content": content} for path, content in files.items()]
        fields = {"skillId": skill, "edits": edits, "problem": problem, "expectedEffect": effect}
        answer = self._connection.send(_PROPOSE, is_patient=True, input=fields | {"executionIds": list(runs)})
        return str(answer["propose"]["id"])

    def _pages(
        self, skill: str | None, types: Sequence[str], after: int | None
    ) -> Iterator[list[TimelineEvent] | None]:
        """For ever. None says to pause before the next."""
        only = {"skillId": skill, "types": list(types) or None}
        while True:
            try:
                after = self._connection.send(_POSITION)["status"]["position"] if after is None else after
                page = self._connection.send(_EVENTS, filter=only, after=after)["events"]
            except Unavailable:
                yield None
                continue
            after = page["scannedTo"]
            yield list(map(_event, page["nodes"]))
            if not page["hasMore"]:
                yield None


class Client(_Base):
    """Thread-safe. One is enough for a process."""

    def search(self, task: str, *, first: int = 5) -> list[SkillMatch]:
        """The skills that fit a task, best first. None while the server is away."""
        return self._search(task, first)

    def recall(self, task: str, *, skill: str | None = None, context: Mapping[str, str] | None = None) -> str:
        """What was learned that fits a task, worded like a run's `hints`. Empty while the server is away."""
        return self._recall(task, skill, context)

    def propose(
        self, skill: str, files: Mapping[str, str], *, problem: str, expected_effect: str, runs: Sequence[str] = ()
    ) -> str:
        """Proposes new texts for some of a skill's files, citing these runs. Returns the proposal's id."""
        return self._propose(skill, files, problem, expected_effect, runs)

    def timeline(
        self, *, skill: str | None = None, types: Sequence[str] = (), after: int | None = None
    ) -> Iterator[TimelineEvent]:
        """Every event past the position `after`, or from now on, once and in order. It outlasts outages."""
        for page in self._pages(skill, types, after):
            if page is None:
                time.sleep(_POLL_SECONDS)
            yield from page or ()

    def flush(self, timeout: float = 10) -> bool:
        """Waits until all reports so far are delivered, and says whether they were."""
        return self._connection.flush(timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.flush(5)


class AsyncClient(_Base):
    """As `Client`, for asyncio. It waits for the server in a thread."""

    async def search(self, task: str, *, first: int = 5) -> list[SkillMatch]:
        return await asyncio.to_thread(self._search, task, first)

    async def recall(self, task: str, *, skill: str | None = None, context: Mapping[str, str] | None = None) -> str:
        return await asyncio.to_thread(self._recall, task, skill, context)

    async def propose(
        self, skill: str, files: Mapping[str, str], *, problem: str, expected_effect: str, runs: Sequence[str] = ()
    ) -> str:
        return await asyncio.to_thread(self._propose, skill, files, problem, expected_effect, runs)

    async def timeline(
        self, *, skill: str | None = None, types: Sequence[str] = (), after: int | None = None
    ) -> AsyncIterator[TimelineEvent]:
        pages = self._pages(skill, types, after)
        while True:
            if (page := await asyncio.to_thread(pages.__next__)) is None:
                await asyncio.sleep(_POLL_SECONDS)
            for event in page or ():
                yield event

    async def flush(self, timeout: float = 10) -> bool:
        return await asyncio.to_thread(self._connection.flush, timeout)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.flush(5)


def _event(node: Data) -> TimelineEvent:
    same = {name: node[name] for name in ("position", "type", "subject", "summary", "data")}
    return TimelineEvent(**same, skill=node["skillId"], recorded_at=datetime.fromisoformat(node["recordedAt"]))
