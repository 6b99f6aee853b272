"""The JSON records of a file, streamed. A bad line is reported, and the rest is read."""

import codecs
import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from app.errors import InvalidInput, Refusal
from app.jsonvalues import parse_json
from app.limits import Limits
from app.packages.text import decode_text


@dataclass(frozen=True)
class Position:
    """A place in a file from which reading can go on. It holds only what JSON can."""

    offset: int = 0
    # How many whole lines come before it.
    lines: int = 0
    # What the reader knows of them.
    memo: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # It may come from a damaged bookmark, whose readers then start the file again.
        is_whole = type(self.offset) is type(self.lines) is int and isinstance(self.memo, dict)
        if not (is_whole and 0 <= self.offset < 2**53 and 0 <= self.lines < 2**53):
            raise ValueError("not a position")


@dataclass(frozen=True)
class Record:
    line: int
    value: Any
    offset: int
    end: Position


@dataclass(frozen=True)
class BadLine:
    line: int
    reason: str
    # The file ends inside it, so its writer may not be done.
    is_unfinished: bool = False


def read_records(path: Path, limits: Limits, start: Position | None = None) -> Iterator[Record | BadLine]:
    """One record a line; or, for a file that is one JSON document, that document."""
    end = start or Position()
    with _as_utf8(path) as file:
        if not end.offset and (document := _whole_document(file, limits)):
            yield document
            return
        file.seek(end.offset)
        for line in _lines(file, limits.max_transcript_line_bytes):
            is_whole = line is None or line.endswith(b"\n")
            before, end = end, Position(file.tell(), end.lines + is_whole)
            try:
                if line is None:
                    raise limits.exceeded("max_transcript_line_bytes", "The line's length")
                if line.removeprefix(codecs.BOM_UTF8).strip():
                    yield Record(before.lines + 1, _parse(line, limits), before.offset, end)
            except Refusal as refusal:
                yield BadLine(before.lines + 1, refusal.message, not is_whole)


def _parse(content: bytes, limits: Limits) -> Any:
    try:
        text = content.decode()
    except UnicodeDecodeError:
        text = decode_text(content)
    # Files that were joined end to end have a byte order mark in the middle.
    return parse_json(text.lstrip("\ufeff"), limits)


def _whole_document(file: IO[bytes], limits: Limits) -> Record | BadLine | None:
    most = limits.max_transcript_line_bytes
    first = next((line for line in _lines(file, most) if line is None or line.strip()), None)
    if first is None or first.rstrip().endswith(b"}"):
        return None
    file.seek(0)
    try:
        content = file.read(most + 1)
        limits.check("max_transcript_line_bytes", len(content), "The size of the JSON document")
        return Record(1, _parse(content, limits), 0, Position())
    except Refusal as refusal:
        # An indented document that is broken is one fault, not one for each of its lines.
        is_indented = first.removeprefix(codecs.BOM_UTF8).strip() in (b"{", b"[") and b'\n{"' not in content
        return BadLine(1, refusal.message) if is_indented else None


def _lines(file: IO[bytes], most: int) -> Iterator[bytes | None]:
    """Split on the byte 0x0A alone: U+2028 and its kin stand raw inside strings. None is a line too long."""
    while line := file.readline(most + 1):
        if len(line) <= most or line.endswith(b"\n"):
            yield line
            continue
        while line and not line.endswith(b"\n"):
            line = file.readline(io.DEFAULT_BUFFER_SIZE)
        yield None


@contextmanager
def _as_utf8(path: Path) -> Iterator[IO[bytes]]:
    """PowerShell's `>` writes UTF-16, and a pipe cannot be read twice: both go through a temporary copy."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    with file:
        is_utf16 = file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        if file.seekable() and not is_utf16:
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            if is_utf16:
                chunks = iter(lambda: file.read(io.DEFAULT_BUFFER_SIZE), b"")
                copy.writelines(text.encode() for text in codecs.iterdecode(chunks, "utf-16", "replace"))
            else:
                shutil.copyfileobj(file, copy)
            copy.seek(0)
            yield copy
