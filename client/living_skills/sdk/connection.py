"""The way to the server: quick to give up for the agent's own calls, and patient with reports, in the background."""

import atexit
import hashlib
import logging
import os
import threading
import time
import weakref
from collections import deque
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import takewhile
from pathlib import Path
from typing import Any

from living_skills.connect.api import ApiClient
from living_skills.errors import REFUSALS, Conflict, Forbidden, Refusal, Unauthenticated, Unavailable
from living_skills.ids import derived_id
from living_skills.learned_ids import name_of
from living_skills.metadata_only import QUERY, WITHHELD, bare_report, is_metadata_only
from living_skills.remote import Data, batches
from living_skills.sdk.spool import Spool, size_in

log = logging.getLogger("living_skills")

# Of the external id that a run gets when its caller gives none.
OWN_ID_PREFIX = "python:"
# After a failure, calls do not wait for the server again for this long.
_AWAY_SECONDS = 2
_LONGEST_PAUSE_SECONDS = 15
_REPORT_SECONDS = 60
_AT_EXIT_SECONDS = 5
_POLICY_SECONDS = 10
_RECORD = "mutation($inputs: [RecordExecutionInput!]!) { recordExecutions(inputs: $inputs) { error { code message } } }"
_REMEMBER = "mutation($input: RememberInput!) { remember(input: $input) { id } }"
_ASSESS = """mutation($id: ID!, $verdict: ExecutionResult!, $reason: String, $key: String) {
  assessExecution(id: $id, verdict: $verdict, reason: $reason, idempotencyKey: $key) { id } }"""
_RUN = "query($id: ID!) { execution(id: $id) { skillId project verdict judge finishedAt traceId } }"
# What a refused run goes without, step by step, so that its result is still recorded.
_DISPENSABLE = (
    ("hints",),
    ("parentId", "startedAt", "finishedAt", "model"),
    ("steps", "messages", "outputs", "inputs", "context", "environment"),
)

_connections: "weakref.WeakSet[ServerConnection]" = weakref.WeakSet()
# By process id, since a lock that was held at a fork stays held in the child.
_beginning: dict[int, threading.Lock] = {}


class ServerConnection:
    def __init__(self, url: str, token: str, timeout: float, state_dir: Path) -> None:
        self._url, self._token, self._timeout = url, token, timeout
        # Reports are sent with the token that they were made with.
        self.folder = state_dir / hashlib.sha256(f"{url} {token}".encode()).hexdigest()[:16]
        self._away_until = 0.0
        # Their ids. The server may not have their reports yet.
        self.latest_runs: deque[str] = deque(maxlen=1000)
        # The ids of runs that had to take another, to the new ones.
        self._renamed: dict[str, Any] = {}
        self._policy: dict[str | None, tuple[float, bool]] = {}
        self._begin()
        _connections.add(self)
        if self._spool.names():
            self._wake()

    def _begin(self) -> None:
        """Again in a forked process, which must share neither sockets nor locks with its parent."""
        self._quick = ApiClient(self._url, self._token, self._timeout)
        self._patient = ApiClient(self._url, self._token, _REPORT_SECONDS)
        self._spool = Spool(self.folder / "reports")
        self._changed = threading.Condition()
        self._sender: threading.Thread | None = None
        # How often the sender was asked to look, how many of those it has dealt with, and whether it is waiting.
        self._asked = self._done = 0
        self._is_held_up = False
        self._process = os.getpid()

    def send(self, query: str, *, is_patient: bool = False, **variables: Any) -> Data:
        """`is_patient` is for a call that the agent cannot do without."""
        self._check_process()
        if is_patient:
            return self._patient.send(query, **variables)
        if time.monotonic() < self._away_until:
            raise Unavailable(f"{self._url} did not answer a moment ago.")
        try:
            return self._quick.send(query, **variables)
        except Unavailable:
            self._away_until = time.monotonic() + _AWAY_SECONDS
            raise

    def keeps_only_metadata(self, project: str | None, *, is_patient: bool = False) -> bool:
        asked_at, answer = self._policy.get(project, (None, True))
        if asked_at is None or time.monotonic() - asked_at > _POLICY_SECONDS:
            answer = bool(self.send(QUERY, is_patient=is_patient, project=project)["metadataOnly"])
            self._policy[project] = time.monotonic(), answer
        return answer

    def report(self, kind: str, fields: Data) -> None:
        """`kind` is "run", "remember" or "feedback". Reports are delivered in order."""
        self._check_process()
        self._spool.put({"kind": kind, "fields": fields})
        self._wake()

    def flush(self, seconds: float, *, tries_again: bool = True) -> bool:
        self._check_process()
        with self._changed:
            asked, self._is_held_up = self._wake(), False
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._done >= asked or (self._is_held_up and not tries_again), seconds)
            return self._done >= asked

    def has_reports(self) -> bool:
        """Also those of forked workers, which end without waiting for theirs."""
        return self._process == os.getpid() and bool(self._spool.names())

    def _check_process(self) -> None:
        if self._process != os.getpid():
            with _beginning.setdefault(os.getpid(), threading.Lock()):
                if self._process != os.getpid():
                    self._begin()

    def _wake(self) -> int:
        with self._changed:
            self._asked += 1
            if self._sender is None:
                sender = threading.Thread(target=self._deliver_all, name="living-skills", daemon=True)
                try:
                    sender.start()
                    self._sender = sender
                except RuntimeError as error:
                    self._is_held_up = True
                    log.warning("Reports wait in %s, and will be sent later: %s", self.folder, error)
            return self._asked

    def _deliver_all(self) -> None:
        """It ends when nothing waits, so an idle client has no thread."""
        pause = 0.0
        while True:
            asked = self._asked
            try:
                self._deliver()
                pause = 0
            except Exception as error:
                if not pause:
                    log.warning("Reports wait in %s, and will be sent later: %s", self.folder, error)
                pause = min(2 * pause or 0.25, _LONGEST_PAUSE_SECONDS)
            with self._changed:
                self._done, self._is_held_up = self._done if pause else asked, bool(pause)
                self._changed.notify_all()
                if self._done == self._asked:
                    self._sender = None
                    return
                self._changed.wait_for(lambda: not self._is_held_up, pause)

    def _deliver(self) -> None:
        for names in batches(self._spool.names(), size_in):
            waiting = [(name, self._spool.read(name)) for name in names]
            while waiting:
                # Runs go together, but for one that another must be there for.
                runs = list(takewhile(lambda pair: _is_plain_run(pair[1]), waiting)) or waiting[:1]
                self._send([report for _, report in runs if report])
                for name, _ in runs:
                    self._spool.remove(name)
                waiting = waiting[len(runs) :]

    def _send(self, reports: list[Data]) -> None:
        """Raises if they should be sent again. One that the server refuses for good is logged."""
        reports = [report | {"fields": self._following_renames(report["fields"])} for report in reports]
        try:
            match reports:
                case [{"kind": "remember", "fields": fields}]:
                    self._patient.send(_REMEMBER, input=fields)
                case [{"kind": "feedback", "fields": fields}]:
                    self._give_feedback(fields)
                case [{"kind": "run", "fields": run}] if _may_clash(run):
                    self._record_under_a_free_id(run)
                case [_, *_]:
                    self._record([report["fields"] for report in reports])
        except (Unavailable, Unauthenticated):
            raise
        except Refusal as refusal:
            if len(reports) > 1:
                for report in reports:
                    self._send([report])
                return
            kind, fields = reports[0]["kind"], reports[0]["fields"]
            present = ([name for name in names if fields.get(name)] for names in _DISPENSABLE if kind == "run")
            left_out = next(filter(None, present), [])
            again = f" It is sent again without {', '.join(left_out)}." if left_out else ""
            log.error("The server refused a report (%s): %s%s", kind, refusal.message, again)
            if left_out:
                self._send([{"kind": kind, "fields": {key: one for key, one in fields.items() if key not in left_out}}])

    def _record(self, runs: list[Data]) -> None:
        bare = {project: is_metadata_only(self._patient, project) for project in {run.get("project") for run in runs}}
        inputs = [bare_report(run) if bare[run.get("project")] else run for run in runs]
        for answer in self._patient.send(_RECORD, inputs=inputs)["recordExecutions"]:
            if error := answer["error"]:
                raise REFUSALS[error["code"]](error["message"])

    def _record_under_a_free_id(self, run: Data) -> None:
        if not self._is_id_taken(run):
            # A run of a project that this token cannot see shows only so.
            with suppress(Conflict):
                return self._record([run])
        return self._record([self._with_own_id(run)])

    def _is_id_taken(self, run: Data) -> bool:
        stored = self._patient.send(_RUN, id=_id_of(run))["execution"]
        if not (stored and stored["finishedAt"]) or (run["traceId"] and stored["traceId"] == run["traceId"]):
            return False
        # With the same end, this very report was delivered before.
        ends = [datetime.fromisoformat(one["finishedAt"]) for one in (run, stored)]
        return abs(ends[0] - ends[1]) >= timedelta(milliseconds=1)

    def _with_own_id(self, run: Data) -> Data:
        log.warning("Run %s has this `external_id` already, so this one gets an id of its own.", _id_of(run))
        renamed = run | {"externalId": OWN_ID_PREFIX + derived_id("again", _id_of(run), run["finishedAt"])}
        self._renamed[_id_of(run)] = _id_of(renamed)
        return renamed

    def _following_renames(self, fields: Data) -> Data:
        new = self._renamed
        changed = {name: new[fields[name]] for name in ("id", "parentId") if fields.get(name) in new}
        if cited := fields.get("executionIds"):
            changed["executionIds"] = [new.get(id, id) for id in cited]
        return fields | changed

    def _give_feedback(self, fields: Data) -> None:
        """An agent may not assess its own run, but may report a result that it lacks."""
        if fields["reason"] and is_metadata_only(self._patient, None, fields["id"]):
            fields = fields | {"reason": WITHHELD}
        try:
            self._patient.send(_ASSESS, **fields)
        except Forbidden:
            run = self._patient.send(_RUN, id=fields["id"])["execution"]
            if not run or not (run["verdict"] in ("UNKNOWN", fields["verdict"]) or run["judge"] == "MODEL"):
                raise
            late = {"executionId": fields["id"], "result": fields["verdict"], "lateReason": fields["reason"]}
            self._record([late | {"skillId": run["skillId"], "project": run["project"]}])


@atexit.register
def _deliver_at_exit() -> None:
    deadline = time.monotonic() + _AT_EXIT_SECONDS
    for connection in filter(ServerConnection.has_reports, list(_connections)):
        connection.flush(deadline - time.monotonic(), tries_again=False)


def _is_plain_run(report: Data | None) -> bool:
    run = report["fields"] if report and report["kind"] == "run" else None
    return run is not None and not run.get("parentId") and not _may_clash(run)


def _may_clash(run: Data) -> bool:
    """A run that began while the server was away could not learn whether an earlier one has its `external_id`."""
    return "startedAt" in run and not run["externalId"].startswith(OWN_ID_PREFIX)


def _id_of(run: Data) -> str:
    return derived_id("run", name_of(run["skillId"]), run["externalId"])
