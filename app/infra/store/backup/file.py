"""The backup file: gzipped JSON lines. `docs/operating.md` lists the records."""

import base64
import gzip
import hashlib
import json
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from app.infra.store.blobs import CHUNK_BYTES, digest_of
from app.infra.store.chain import BrokenLog, ChainCheck
from app.infra.store.codec import EPOCH, event_row_id
from app.infra.store.driver import Row
from app.infra.store.format import refuse_newer
from app.infra.store.head import Head
from living_skills.errors import InvalidInput, Unavailable

KIND = "living-skills-backup"
VERSION = 1

_TIMES = ("occurred_at", "recorded_at")
_MILLISECOND = timedelta(milliseconds=1)
# Above the largest row that MongoDB holds, with every character escaped.
_LONGEST_LINE = 128 * 1024 * 1024
_LONGEST_FIRST_LINE = 4096
_GZIP = 31
_COMPRESSION = 3
_UNREADABLE = (gzip.BadGzipFile, zlib.error, ValueError, LookupError, TypeError, AttributeError, RecursionError)
_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass(frozen=True)
class WorkspaceStart:
    name: str
    checkpoints: dict[str, int]


@dataclass(frozen=True)
class Blob:
    content: bytes
    subject: str | None


@dataclass
class WorkspaceSummary:
    workspace: str
    events: int = 0
    blobs: int = 0


@dataclass
class Summary:
    created_at: str = ""
    workspaces: list[WorkspaceSummary] = field(default_factory=list)


class BackupEncoder:
    """Collects records, and hands them over compressed."""

    def __init__(self, data_format: int) -> None:
        self._compressor = zlib.compressobj(_COMPRESSION, wbits=_GZIP)
        self._digest = hashlib.sha256()
        self._lines: list[bytes] = []
        self._workspaces = self._blobs = 0
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self._add(KIND, version=VERSION, data_format=data_format, created_at=now)

    def workspace(self, start: WorkspaceStart) -> None:
        self._workspaces, self._blobs = self._workspaces + 1, 0
        self._add("workspace", name=start.name, checkpoints=start.checkpoints)

    def blob(self, digest: str, blob: Blob) -> None:
        self._blobs += 1
        starts = range(0, len(blob.content) or 1, CHUNK_BYTES)
        for part, start in enumerate(starts, 1):
            data = base64.b64encode(blob.content[start : start + CHUNK_BYTES]).decode()
            self._add("blob", digest=digest, subject=blob.subject, part=part, parts=len(starts), data=data)

    def event(self, row: Row) -> None:
        event = row | {name: (row[name] - EPOCH) // _MILLISECOND for name in _TIMES}
        del event["_id"]
        self._add("event", event=event)

    def head(self, position: int, hash: str) -> None:
        self._add("head", position=position, hash=hash, blobs=self._blobs)

    def take(self) -> bytes:
        text, self._lines = b"".join(self._lines), []
        return self._compressor.compress(text)

    def end(self) -> bytes:
        self._add("end", workspaces=self._workspaces, sha256=self._digest.hexdigest())
        return self.take() + self._compressor.flush()

    def fail(self, message: str) -> bytes:
        """A stream that has begun can no longer be answered with an error."""
        self._add("failure", message=message)
        return self.take() + self._compressor.flush()

    def _add(self, kind: str, **fields: object) -> None:
        line = _json({"kind": kind, **fields}).encode() + b"\n"
        self._digest.update(line)
        self._lines.append(line)


def is_backup(path: Path) -> bool:
    """By its first line, which every release begins alike."""
    try:
        with gzip.open(path) as file:
            return bool(json.loads(file.readline(_LONGEST_FIRST_LINE))["kind"] == KIND)
    except (*_UNREADABLE, EOFError):
        return False


class BackupReader:
    """Checks the chain, the digests and the counts as it reads. A file is sound only if it was read to its end."""

    def __init__(self, path: Path, name: str, advanced: Callable[[int], None] = lambda _: None) -> None:
        self._path = path
        self._name = name
        self._advanced = advanced
        self.summary = Summary()

    def check(self) -> Summary:
        for _ in self:
            pass
        return self.summary

    def __iter__(self) -> Iterator[WorkspaceStart | Blob | Row]:
        try:
            if not is_backup(self._path):
                raise InvalidInput(
                    f"{self._name} is not a Living Skills backup, or its beginning is damaged. "
                    "Use a file as `living-skills admin backup` wrote it."
                )
            records = self._records()
            for record in records:
                yield from self._workspace(record, records)
        except EOFError:
            raise InvalidInput(f"{self._name} is truncated. Copy it again, or take another backup.") from None
        except BrokenLog as broken:
            raise self._damaged(str(broken)) from None
        except (*_UNREADABLE, OverflowError):
            raise self._damaged("Part of it cannot be read.") from None
        except OSError as error:
            raise InvalidInput(f"Cannot read {self._name}: {error.strerror}. Check the path.") from None

    def _records(self) -> Iterator[Row]:
        """Those between the first line and the last."""
        with gzip.open(self._path) as file:
            line = file.readline(_LONGEST_FIRST_LINE)
            header, digest = json.loads(line), hashlib.sha256(line)
            refuse_newer(header["version"], self._name, VERSION)
            refuse_newer(header["data_format"], f"The data in {self._name}")
            self.summary = Summary(header["created_at"])
            while line := file.readline(_LONGEST_LINE):
                record = json.loads(line)
                if record["kind"] == "failure":
                    raise Unavailable(f"The backup could not be finished. {record['message']}")
                if record["kind"] == "end":
                    if (record["sha256"], record["workspaces"]) != (digest.hexdigest(), len(self.summary.workspaces)):
                        raise BrokenLog("It does not match its checksum.")
                    if file.read(1):
                        raise BrokenLog("Something follows its end.")
                    return
                digest.update(line)
                yield record
        raise EOFError

    def _workspace(self, start: Row, records: Iterator[Row]) -> Iterator[WorkspaceStart | Blob | Row]:
        if start["kind"] != "workspace" or any(start["name"] == seen.workspace for seen in self.summary.workspaces):
            raise BrokenLog("Its records are out of order.")
        counts, chain = WorkspaceSummary(start["name"]), ChainCheck()
        self.summary.workspaces.append(counts)
        yield WorkspaceStart(start["name"], {name: int(position) for name, position in start["checkpoints"].items()})
        for record in records:
            if record["kind"] == "event":
                row = {"_id": event_row_id(counts.workspace, record["event"]["position"]), **record["event"]}
                chain.check(row)
                counts.events += 1
                self._advanced(1)
                yield row | {name: EPOCH + row[name] * _MILLISECOND for name in _TIMES}
            elif record["kind"] == "blob":
                counts.blobs += 1
                yield _blob(record, records)
            else:
                chain.check_end(Head(record["position"], record["hash"], EPOCH))
                if (record["kind"], record["position"], record["blobs"]) != ("head", counts.events, counts.blobs):
                    raise BrokenLog(f"The counts of workspace {counts.workspace} are wrong.")
                return
        raise EOFError

    def _damaged(self, detail: str) -> InvalidInput:
        return InvalidInput(f"{self._name} is damaged or was altered. {detail} Copy it again, or use another backup.")


def _blob(first: Row, records: Iterator[Row]) -> Blob:
    parts = [first, *(record for _, record in zip(range(first["parts"] - 1), records, strict=False))]
    content = b"".join(base64.b64decode(part["data"]) for part in parts)
    if digest_of(content) != first["digest"]:
        raise BrokenLog(f"Blob {first['digest']} does not match its digest.")
    return Blob(content, first["subject"])
