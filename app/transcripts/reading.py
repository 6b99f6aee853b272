"""From a path to its conversations, whatever the format."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from app.errors import InvalidInput, Refusal
from app.limits import Limits
from app.transcripts import atif, chat, claude_code, codex
from app.transcripts.records import BadLine, Position, Record, read_records
from app.transcripts.turns import Conversation

SESSION_FORMATS = (claude_code.NAME, codex.NAME)

_SUFFIXES = (".json", ".jsonl", ".ndjson")
_DOCUMENTS = "documents"
_SNIFFED_RECORDS = 100


def transcript_files(paths: Sequence[Path]) -> list[Path]:
    """Folders are searched. A Claude Code session brings its subagents' files, which come after all others."""
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise InvalidInput(f"{path} does not exist. Check the path.")
        if path.is_dir():
            files += sorted(file for file in path.rglob("*") if _is_transcript(file.relative_to(path), file))
        else:
            files += [path, *(() if "subagents" in path.parts else claude_code.subagent_files(path))]
    unique = {file.resolve(): file for file in files}.values()
    return sorted(unique, key=lambda file: file.name.startswith("agent-") * (1 + _depth(file)))


def _depth(file: Path) -> int:
    return len(file.parts) + claude_code.is_nested(file)


def _is_transcript(relative: Path, file: Path) -> bool:
    is_side_file = file.name.endswith(".meta.json") or file.name == "sessions-index.json" or file.name.startswith("._")
    is_output = "tool-results" in relative.parts
    return file.suffix.lower() in _SUFFIXES and not is_side_file and not is_output and file.is_file()


def read_transcript(path: Path, limits: Limits, start: Position | None = None) -> Iterator[Conversation | BadLine]:
    """`start` is the `end` of a turn that was read before. Only sessions have one; other files are read whole."""
    start = start or Position()
    records = _unpacked(read_records(path, limits, start))
    sniffed: list[Record | BadLine] = []
    format = start.memo.get("format")
    while format is None and len(sniffed) < _SNIFFED_RECORDS and (record := next(records, None)):
        sniffed.append(record)
        format = _format_of(record.value) if isinstance(record, Record) else None
    start, records = replace(start, memo=start.memo | {"format": format}), chain(sniffed, records)
    if format == claude_code.NAME:
        yield Conversation(format, claude_code.ClaudeCodeReader(path, limits, start).read(records), format)
    elif format == codex.NAME:
        yield Conversation(format, codex.CodexReader(limits, start).read(records), format)
    else:
        for record in records:
            yield from [record] if isinstance(record, BadLine) else _documents(record, limits)


def _format_of(value: Any) -> str | None:
    if not isinstance(value, dict):
        return None
    if "messages" in value or atif.recognises(value):
        return _DOCUMENTS
    return codex.NAME if codex.recognises(value) else claude_code.NAME if claude_code.recognises(value) else None


def _unpacked(records: Iterable[Record | BadLine]) -> Iterator[Record | BadLine]:
    """A record may be a bare list of messages, a list of records, or an object that names several trajectories."""
    for record in records:
        value = record.value if isinstance(record, Record) else None
        if isinstance(value, dict) and value and all(map(atif.recognises, value.values())):
            value = list(value.values())
        if isinstance(record, BadLine) or not isinstance(value, list):
            yield record
        elif any(isinstance(item, dict) and "role" in item for item in value):
            yield replace(record, value={"messages": value})
        else:
            for item in value:
                yield replace(record, value={"messages": item} if isinstance(item, list) else item)


def _documents(record: Record, limits: Limits) -> Iterator[Conversation | BadLine]:
    read = atif.read_trajectory if atif.recognises(record.value) else chat.read_conversation
    try:
        yield read(record.value, record.line, limits)
    except Refusal as refusal:
        yield BadLine(record.line, refusal.message)
