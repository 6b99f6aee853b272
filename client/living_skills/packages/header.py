"""Splits a SKILL.md into its YAML header and its instructions, as leniently as agents' clients do."""

import json
import re
import textwrap
from dataclasses import dataclass, field
from itertools import islice

from pydantic import JsonValue

from living_skills.limits import Limits
from living_skills.packages.findings import Finding, quoted, warning
from living_skills.packages.package import PackageFile
from living_skills.packages.text import with_unix_newlines
from living_skills.packages.yaml_reader import KeyPath, YamlDocument, YamlFault, YamlReader

_OPENING = re.compile(r"[\s\ufeff]*-{3,}[^\S\n]*\n")
# Only a whole, unindented line closes the header: "---" may stand inside a value.
_CLOSING = re.compile(r"^(?:-{3,}|\.\.\.)[^\S\n]*(?:\n|\Z)", re.MULTILINE)
_KEY = re.compile(r"""^["']?(\w[\w.-]*)["']?[^\S\n]*[:：](?!//)""", re.MULTILINE)
_COLON_IN_VALUE = re.compile(r"""^( +[\w.-]+: +)([^\s"'\[{|>].*: .*)$""", re.MULTILINE)
_INDENT = re.compile(r"^[^\S\n]+", re.MULTILINE)
_TEXT_KEYS = ("name", "description")
_KNOWN_KEYS = (*_TEXT_KEYS, "license", "compatibility", "metadata", "allowed-tools", "version")
_BY_LETTERS = {key.replace("-", ""): key for key in _KNOWN_KEYS}
_PROSE_KEYS = ("description", "when_to_use", "argument-hint", "compatibility", "short-description")
# These bound the work that a hostile header can cause.
_MAX_REPAIRED_KEYS = 200
_SNIFFED_CHARACTERS = 65_536


@dataclass
class Header:
    present: bool = False
    values: dict[str, JsonValue] = field(default_factory=dict)
    lines: dict[KeyPath, int] = field(default_factory=dict)
    """The line of each key in the file, by its path: ("metadata", "version")."""
    warnings: list[Finding] = field(default_factory=list)
    body: str = field(default="", repr=False, compare=False)
    """The instructions below it."""

    def text(self, key: str) -> str:
        value = self.values.get(key)
        return value.strip() if isinstance(value, str) else ""


@dataclass(frozen=True)
class SkillText:
    header: str | None
    header_line: int
    body: str


def split_skill_file(text: str) -> SkillText:
    text = with_unix_newlines(text)
    opening = _OPENING.match(text)
    closing = _CLOSING.search(text, opening.end()) if opening else None
    if opening and closing:
        header = text[opening.end() : closing.start()]
        # Prose between two horizontal rules is part of the instructions.
        start = header[:_SNIFFED_CHARACTERS]
        start = textwrap.dedent(start) if start[:1].isspace() else start
        if not start.strip() or _KEY.search(start) or start.lstrip().startswith("{"):
            return SkillText(header, opening[0].count("\n") + 1, text[closing.end() :].lstrip("\n"))
    return SkillText(None, 1, text)


def read_header(file: PackageFile, limits: Limits) -> Header:
    """Keeps whatever can be read, with warnings. Refuses only YAML that is past the limits."""
    parts = split_skill_file(file.text)
    if parts.header is None:
        return Header(body=parts.body)
    header = _HeaderReader(file.path, limits).read(parts.header, parts.header_line)
    header.body = parts.body
    return header


def _canonical_key(key: str) -> str:
    """`Name` is `name`, and `allowed_tools` and `allowedTools` are `allowed-tools`."""
    return _BY_LETTERS.get(key.lower().replace("-", "").replace("_", "").replace(" ", ""), key)


class _HeaderReader:
    def __init__(self, path: str, limits: Limits) -> None:
        self._path = path
        self._yaml = YamlReader(
            path, limits, is_text=lambda key, _: bool(key) and _canonical_key(str(key[-1])) in _PROSE_KEYS
        )
        self._header = Header(present=True)

    def read(self, text: str, first_line: int) -> Header:
        try:
            self._take(self._mapping(text, first_line))
        except YamlFault:
            self._read_key_by_key(textwrap.dedent(text), first_line)
        return self._header

    def _mapping(self, text: str, first_line: int) -> YamlDocument:
        document = self._yaml.read(text, first_line)
        values = {} if document.value is None else document.value
        if not isinstance(values, dict):
            raise YamlFault(first_line, "expected `key: value` lines")
        for key, value in values.items():
            if _canonical_key(key) in _TEXT_KEYS and isinstance(value, list | dict):
                raise YamlFault(document.line_of([key]) or first_line, "expected text")
        return document

    def _read_key_by_key(self, text: str, line: int) -> None:
        """One bad value must not cost the others."""
        keys = list(islice(_KEY.finditer(text), _MAX_REPAIRED_KEYS))
        ends = [key.start() for key in keys[1:]] + [len(text)]
        position = 0
        for key, end in zip(keys, ends, strict=False):
            line += text.count("\n", position, key.start())
            position = key.start()
            entry = text[position:end]
            try:
                self._take(self._mapping(entry, line))
            except YamlFault as fault:
                self._take(self._repaired(key[1], text[key.end() : end], line))
                self._warn(
                    "header-syntax",
                    fault.line,
                    f"The value of {quoted(key[1])} is not valid YAML ({fault.problem}), but was kept.",
                    "Put the value in quotes, and indent with spaces.",
                )
        if not self._header.warnings:
            self._warn("header-syntax", line, "Part of the header is not valid YAML.", "Write `key: value` lines.")

    def _repaired(self, key: str, value: str, line: int) -> YamlDocument:
        """Mend indentation and unquoted colons; failing that, the value is the text as written."""
        spaced = _INDENT.sub(lambda indent: " " * len(indent[0].expandtabs(2)), value)
        mended = _COLON_IN_VALUE.sub(lambda entry: entry[1] + json.dumps(entry[2].strip()), spaced)
        for attempt in (spaced, mended):
            try:
                return self._mapping(f"{key}: {attempt}", line)
            except YamlFault:
                continue
        lines = (part.strip() for part in value.replace("\0", " ").split("\n") if not part.startswith("#"))
        text = " ".join(part for part in lines if part and part not in ("|", "|-", ">", ">-"))
        if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
            text = text[1:-1]
        return YamlDocument({key: text}, {(key,): line})

    def _take(self, document: YamlDocument) -> None:
        values = document.value if isinstance(document.value, dict) else {}
        for key, line in document.repeated:
            self._warn_of_repeat(key, line)
        self._header.warnings += document.rescue_warnings(self._path)
        for written, value in values.items():
            key, at = _canonical_key(written), document.line_of([written])
            if key in self._header.values:
                self._warn_of_repeat(key, at)
            if key != written:
                message = f"{quoted(written)} is read as {quoted(key)}, though other clients may not know it."
                self._warn("header-key-spelling", at, message, f"Write `{key}:`.")
            self._header.values[key] = value
        self._header.lines.update(
            {(_canonical_key(str(top)), *rest): line for (top, *rest), line in document.lines.items()}
        )

    def _warn_of_repeat(self, key: str, line: int | None) -> None:
        self._warn("repeated-key", line, f"{quoted(key)} is given twice; the last counts.", "Remove one.")

    def _warn(self, code: str, line: int | None, message: str, remedy: str) -> None:
        self._header.warnings.append(warning(code, self._path, line, message, remedy))
