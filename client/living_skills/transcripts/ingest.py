"""Records the runs that transcripts hold. The command and the hooks both call `ingest`."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path

from living_skills.enums import ExecutionResult, VersionBasis
from living_skills.errors import InvalidInput, NotFound
from living_skills.ids import derived_id
from living_skills.jsonvalues import mend_text
from living_skills.learned_ids import name_of
from living_skills.limits import Limits
from living_skills.packages.findings import quoted
from living_skills.packages.sources.projects import project_of_folder
from living_skills.remote import Api
from living_skills.transcripts.attribution import Attribution, Resolver
from living_skills.transcripts.bookmarks import Bookmarks
from living_skills.transcripts.chat import conversations as chat
from living_skills.transcripts.first_skill import shared_system_message
from living_skills.transcripts.formats import SESSION_FORMATS, read_transcript, transcript_files
from living_skills.transcripts.outbox import Counts, Outbox
from living_skills.transcripts.records import BadLine, Position
from living_skills.transcripts.runs import TranscriptRun, runs_of, take_whole
from living_skills.transcripts.traces.files import SavedTraces
from living_skills.transcripts.turns import QUIET_SECONDS, Call, Conversation, SkillLoad, Turn, UsageEntry
from living_skills.transcripts.verdicts import verdict_in

_SKILL = "query($id: ID!, $version: String!) { skill(id: $id) { version(version: $version) { version } } }"
_FINISHED = "query($id: ID!) { execution(id: $id) { finishedAt verdict } }"
_POLL_SECONDS = 0.25


def ingest(
    api: Api,
    paths: Sequence[Path],
    *,
    skill: str | None = None,
    version: str | None = None,
    project: str | None = None,
    verdict_field: str | None = None,
    over_at: datetime | None = None,
    patience: float = 3.0,
    bookmarks: Path | None = None,
    limits: Limits | None = None,
    on_skip: Callable[[str, str], None] | None = None,
) -> Counts:
    """Safe to repeat, also concurrently. Raises `Unavailable` if the server is down: call it again later.

    `skill` makes each conversation one run of that skill. `project` defaults to the Git remote of each turn's folder.
    `verdict_field` names the field of a record that holds its verdict.
    `over_at` is when the agent is known to have stopped: a turn of `paths` that began before then is over, whatever
    the file says. A file can trail its agent, so such a turn gets until `patience` seconds after `over_at` to end.
    `bookmarks` is a folder, one for each server and workspace. With it, a session is read from where the last call
    stopped. `on_skip` gets the `file:line` and the reason of everything that is left out.
    """
    files, limits = transcript_files(paths), limits or Limits()
    if skill:
        _check_skill(api, skill, version, paths, limits)
    outbox = Outbox(api, limits, on_skip)
    for folder in (path for path in paths if path.is_dir() and not any(path in file.parents for file in files)):
        outbox.skip(str(folder), "It has no .json, .jsonl or .ndjson file. Name other files one by one.")
    resolver = Resolver(api)
    traces = SavedTraces(outbox, resolver, limits)
    job = _Job(api, outbox, limits, resolver, traces, skill, version, project, verdict_field)
    marks = Bookmarks(bookmarks) if bookmarks and not skill else None
    for file in files:
        # A subagent that came along with its session may be working on in the background.
        is_named = any(path == file or path in file.parents for path in paths)
        job.over_at = None
        start = marks.position(file) if marks else Position()
        if over_at and is_named:
            job.over_at = over_at
            _await_end(file, limits, start, over_at, patience)
        end = job.read(file, start)
        if marks and end.offset > start.offset:
            outbox.flush()
            marks.save(file, end)
    traces.record(skill, version, project)
    outbox.flush()
    return outbox.counts


def has_skill(api: Api, skill: str) -> bool:
    return api.send(_SKILL, id=skill, version="0.0.0")["skill"] is not None


def _check_skill(api: Api, skill: str, version: str | None, paths: Sequence[Path], limits: Limits) -> None:
    found = api.send(_SKILL, id=skill, version=version or "0.0.0")["skill"]
    if found is None:
        offer = " The runs share a system message: add --create to make the skill from it."
        raise NotFound(
            f"There is no skill {quoted(skill)}. Check the id.{offer * bool(shared_system_message(paths, limits))}"
        )
    if version and found["version"] is None:
        raise NotFound(f"{skill} has no version {quoted(version)}. `skill history {skill}` shows its versions.")


def _await_end(file: Path, limits: Limits, start: Position, over_at: datetime, patience: float) -> None:
    deadline = min(over_at.timestamp(), time.time()) + patience
    while time.time() < deadline:
        last = None
        for conversation in read_transcript(file, limits, start):
            for turn in conversation.turns if isinstance(conversation, Conversation) else ():
                if isinstance(turn, Turn):
                    last, start = turn, turn.end if turn.is_over else start
        if last and (last.is_over or not _began_by(last, over_at)):
            return
        time.sleep(_POLL_SECONDS)


def _name_of(file: Path) -> str:
    return mend_text(str(file.absolute()))


def _unmodified_since(file: Path, timestamp: float) -> bool:
    """A pipe counts as unmodified, since nothing can follow its end."""
    return not file.is_file() or file.stat().st_mtime <= timestamp


def _began_by(turn: Turn, moment: datetime) -> bool:
    return turn.started_at is None or turn.started_at <= moment.astimezone(UTC)


@dataclass
class _Job:
    api: Api
    outbox: Outbox
    limits: Limits
    resolver: Resolver
    traces: SavedTraces
    skill: str | None
    version: str | None
    project: str | None
    verdict_field: str | None
    over_at: datetime | None = None
    # Subagents' turns that were read with their callers.
    _delegated: set[tuple[Path, int]] = field(default_factory=set)
    _project_of_folder: Callable[[str], str | None] = field(default_factory=lambda: lru_cache(project_of_folder))
    _end: Position = field(default_factory=Position)

    def read(self, file: Path, start: Position) -> Position:
        """Returns where the last finished turn ends."""
        self._end, unnamed, counts = start, 0, self.outbox.counts
        for conversation in self._conversations(file, start):
            before = counts.waiting + counts.skipped
            if self.skill:
                if not self._as_one_run(file, conversation, self.skill) and counts.waiting + counts.skipped == before:
                    counts.note_unread(str(file), {"a session in which nothing was said, or all is another's": 1})
            elif not self._by_use(file, conversation):
                unnamed += conversation.format == chat.NAME
                counts.unused += conversation.format != chat.NAME
            line = f":{conversation.turns[0].line}" if isinstance(conversation.turns, list) else ""
            counts.note_unread(f"{file}{line}", conversation.unread)
        if unnamed:
            self.outbox.skip(str(file), f"{unnamed:,} of its conversations load no skill. Name one with --skill.")
            self.outbox.counts.skipped += unnamed - 1
        return self._end

    def _conversations(self, file: Path, start: Position) -> Iterator[Conversation]:
        try:
            found = None
            for found in read_transcript(file, self.limits, start):
                if isinstance(found, BadLine):
                    self.outbox.skip(f"{file}:{found.line}", found.reason)
                elif isinstance(found, Conversation):
                    yield found
                else:
                    self.traces.add(str(file), found)
            if found is None:
                self.outbox.skip(str(file), "It is empty.")
        except InvalidInput as unreadable:
            self.outbox.skip(str(file), unreadable.message)

    def _finished_turns(self, file: Path, conversation: Conversation) -> Iterator[Turn]:
        is_waiting = False
        for turn in conversation.turns:
            if isinstance(turn, BadLine):
                if turn.is_unfinished and not (self.over_at and _unmodified_since(file, self.over_at.timestamp())):
                    is_waiting = True
                else:
                    self.outbox.skip(f"{file}:{turn.line}", turn.reason)
                continue
            self._delegated |= {(inner.file.resolve(), inner.offset) for inner in turn.delegated() if inner.file}
            if self._delegated and (file.resolve(), turn.offset) in self._delegated:
                continue
            if not self._is_over(turn, file):
                is_waiting = True
                continue
            self._end = turn.end
            if not turn.is_replay:
                yield turn
        self.outbox.counts.waiting += is_waiting

    def _is_over(self, turn: Turn, file: Path) -> bool:
        if turn.is_over or (self.over_at and _began_by(turn, self.over_at)):
            return True
        return turn.ends_in_reply() and _unmodified_since(file, time.time() - QUIET_SECONDS)

    def _by_use(self, file: Path, conversation: Conversation) -> bool:
        has_runs, verdict = False, self._verdict(conversation)
        for turn in self._finished_turns(file, conversation):
            for run in runs_of(turn, partial(self._identify, file, conversation)):
                has_runs = True
                run.result = run.result if run.parent else verdict
                self.outbox.add(self._with_source(run, file, conversation, turn))
        return has_runs

    def _identify(self, file: Path, conversation: Conversation, load: SkillLoad, turn: Turn) -> Attribution | None:
        found = self._resolve(conversation, load, turn)
        if found is None and load.is_certain:
            reason = f"The library has no skill {quoted(load.name)}. Import it, and ingest again."
            self.outbox.skip(f"{turn.file or file}:{turn.line}", reason)
        return found

    def _resolve(self, conversation: Conversation, load: SkillLoad, turn: Turn) -> Attribution | None:
        begun = self.resolver.of_run(load.execution_id) if load.execution_id else None
        return begun or self.resolver.resolve(
            load.name,
            body=load.body,
            is_whole=load.is_certain,
            folder=load.folder,
            cwd=turn.cwd,
            client=conversation.client,
            at=load.at,
        )

    def _as_one_run(self, file: Path, conversation: Conversation, skill: str) -> bool:
        """A stored run never changes, so what a conversation has gained since becomes a run of its own.

        Returns whether there was a finished turn.
        """
        run: TranscriptRun | None = None
        first, key, stored_until, is_stored = None, "", None, False
        for turn in self._finished_turns(file, conversation):
            if first is None:
                first = key = f"{turn.key}:{turn.session}:whole" if conversation.format in SESSION_FORMATS else turn.key
                may_grow = turn.ended_at and conversation.format != chat.NAME
                stored_until = self._stored_until(skill, key) if may_grow else None
            for entry in turn.entries:
                while stored_until and entry.at and entry.at > stored_until:
                    key, is_stored = f"{first}:{stored_until.isoformat()}", True
                    stored_until = self._stored_until(skill, key)
                if stored_until:
                    continue
                run = run or self._with_source(
                    TranscriptRun(key, self._version(skill, conversation, turn)), file, conversation, turn
                )
                if conversation.format == chat.NAME:
                    run.started_at = run.started_at or turn.started_at
                take_whole(run, entry)
                for load in [entry] if isinstance(entry, SkillLoad) else entry.loads if isinstance(entry, Call) else []:
                    found = self._resolve(conversation, load, turn) if run.skill.basis is VersionBasis.TIME else None
                    run.skill = found if found and found.skill_id == skill else run.skill
            if run:
                run.end_with(turn)
                run.raise_usage_to(UsageEntry(cost_usd=None if is_stored else turn.cost_usd))
        if run:
            run.result = self._verdict(conversation)
            run.raise_usage_to(conversation.total if conversation.total and not is_stored else UsageEntry())
            self.outbox.add(run)
        return first is not None

    def _verdict(self, conversation: Conversation) -> ExecutionResult:
        return verdict_in(conversation.record, self.verdict_field, conversation.unread)

    def _stored_until(self, skill: str, key: str) -> datetime | None:
        stored = self.api.send(_FINISHED, id=derived_id("run", skill, key))["execution"]
        if stored is None:
            return None
        self.outbox.counts.duplicates += 1
        self.outbox.counts.without_verdict += stored["verdict"] == ExecutionResult.UNKNOWN.name
        return datetime.fromisoformat(stored["finishedAt"])

    def _version(self, skill: str, conversation: Conversation, turn: Turn) -> Attribution:
        found = self.resolver.version_of(skill, body=conversation.system_prompt, at=turn.started_at)
        assert found, "The skill was checked, and none is ever removed."
        return replace(found, version=self.version, basis=VersionBasis.STATED) if self.version else found

    def _with_source(self, run: TranscriptRun, file: Path, conversation: Conversation, turn: Turn) -> TranscriptRun:
        run.place, run.client = f"{file}:{turn.line}", conversation.client
        fields = conversation.fields or None
        run.source = {
            "id": conversation.id or turn.session,
            "file": _name_of(file),
            "line": turn.line,
            "fields": fields,
        }
        if conversation.variant:
            was = derived_id("run", name_of(run.skill.skill_id), run.key)
            run.key, run.former_id = f"{run.key}:{conversation.variant}", was if conversation.is_first_variant else None
        run.project = self.project or turn.project or (self._project_of_folder(turn.cwd) if turn.cwd else None)
        return run
