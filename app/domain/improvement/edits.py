"""Small edits to a skill's instructions, any set of which can be applied together. Pure."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from app.domain.evaluations.personal.detection import details_in
from living_skills.ids import digest_of_json
from living_skills.packages.checks.risks import risks
from living_skills.packages.description import instructions_of
from living_skills.packages.guard import breaches
from living_skills.packages.package import Package
from living_skills.packages.text import decode_text, spliced, with_unix_newlines
from living_skills.secrets import redact
from projections.improvements import EditKind

# In characters, of an edit's text and of the passage that it replaces.
LONGEST = 600
_MOST_LINES = 6
# So many words in a row are a quotation, and no coincidence.
_QUOTED_WORDS = 6
_FEWEST_QUOTED_WORDS = 3
_LINE_END = re.compile(r"\r\n|\r|\n")
_ADDRESS = re.compile(r"\b(?:\w+://|www\.)[^\s)>\]`\"']*[\w/]")

Span = tuple[int, int]


@dataclass(frozen=True, kw_only=True)
class TextEdit:
    kind: EditKind
    text: str
    # The characters of the base's file that it replaces. None adds it at the end.
    span: Span | None = None
    # The expected answer that it is about, where the examples have a few fixed ones.
    label: str | None = None
    example_ids: tuple[str, ...] = ()
    execution_ids: tuple[str, ...] = ()
    knowledge_ids: tuple[str, ...] = ()

    def clashes_with(self, other: "TextEdit") -> bool:
        if self.text and self.text == other.text:
            return True
        return bool(self.span and other.span and self.span[0] < other.span[1] and other.span[0] < self.span[1])


@dataclass(frozen=True)
class SkillFile:
    """The base's SKILL.md. Edits never reach its header, or another file."""

    package: Package

    @cached_property
    def text(self) -> str:
        return decode_text(self.package.skill_file.content)

    @cached_property
    def _body_start(self) -> int:
        header_lines = with_unix_newlines(self.text).count("\n") - self.instructions().count("\n")
        return [0, *(end.end() for end in _LINE_END.finditer(self.text))][header_lines]

    def instructions(self, edits: Sequence[TextEdit] = ()) -> str:
        return instructions_of(self.edited(edits).skill_file.content)

    def edited(self, edits: Sequence[TextEdit]) -> Package:
        if not edits:
            return self.package
        file = self.package.skill_file
        content = spliced(file.content, 0, len(self.text), self._applied(edits)[0])
        return Package.restore({**self.package.files, file.path: replace(file, content=content)}.values())

    def emptied(self) -> Package:
        """What an agent has without the skill: its header, and no instructions or other files."""
        file = self.package.skill_file
        content = spliced(file.content, self._body_start, len(self.text), "Do the task.\n")
        return Package.restore([replace(file, content=content)])

    def lines_of(self, edits: Sequence[TextEdit]) -> list[list[str]]:
        """For each edit, the whole lines that hold its text once all are applied."""
        text, spans = self._applied(edits)
        found = []
        for start, end in spans:
            start += len(text[start:end]) - len(text[start:end].lstrip("\r\n"))
            first = max(text.rfind("\n", 0, start), text.rfind("\r", 0, start)) + 1
            last = line_end.start() if (line_end := _LINE_END.search(text, end)) else len(text)
            found.append([line for line in _LINE_END.split(text[first:last]) if line.strip()])
        return found

    def find(self, passage: str) -> Span | None:
        """Where the instructions have these words, if they do so once."""
        words = passage.split()
        pattern = re.compile(r"\s+".join(map(re.escape, words)))
        found = list(pattern.finditer(self.text, self._body_start)) if words else []
        return found[0].span() if len(found) == 1 else None

    def end_of_line(self, position: int) -> Span:
        end = found.start() if (found := _LINE_END.search(self.text, position)) else len(self.text)
        return end, end

    def after_listed(self, label: str) -> Span | None:
        """The place behind a label that has a line of a list to itself."""
        pattern = re.compile(rf"^[ \t]*(?:[-*+]|\d+[.)])[ \t]+[`*\"]*{re.escape(label)}[`*\"]*(?=[ \t]*\r?$)", re.M)
        found = list(pattern.finditer(self.text, self._body_start))
        return (found[0].end(), found[0].end()) if len(found) == 1 else None

    def allows(self, edit: TextEdit) -> bool:
        """Whatever a model was talked into, an edit is small, and brings no address, secret or personal detail."""
        text, replaced = edit.text, self.text[slice(*edit.span or (0, 0))]
        if text.strip() == replaced.strip() or (not replaced and self.find(text)):
            return False
        if max(len(text), len(replaced)) > LONGEST or text.count("\n") > _MOST_LINES:
            return False
        brought = [*_ADDRESS.findall(text), *(detail for _, detail in details_in(text))]
        if redact(text) != text or any(risks("", text, [])) or any(one not in self.text for one in brought):
            return False
        return bool(self.instructions([edit]).strip()) and not breaches(self.edited([edit]), self.package)

    def _applied(self, edits: Sequence[TextEdit]) -> tuple[str, list[Span]]:
        """The file's text, and where each edit stands in it."""
        newline = found[0] if (found := _LINE_END.search(self.text)) else "\n"
        text, position, spans = "", 0, {}
        for edit in sorted((edit for edit in edits if edit.span), key=lambda edit: edit.span or ()):
            start, end = edit.span or (0, 0)
            text += self.text[position:start]
            spans[edit], position = (len(text), len(text := text + edit.text.replace("\n", newline))), end
        text += self.text[position:]
        if appended := [edit for edit in edits if not edit.span]:
            text += newline * (2 - len(_LINE_END.findall(text[len(text.rstrip()) :])))
        for edit in appended:
            spans[edit] = (len(text), len(text := text + edit.text.replace("\n", newline)))
            text += newline
        return text, [spans[edit] for edit in edits]


def joined(edits: Sequence[TextEdit], newer: Iterable[TextEdit]) -> tuple[TextEdit, ...]:
    """A newer edit of a passage takes the place of the older one."""
    for edit in newer:
        edits = [*(other for other in edits if not edit.clashes_with(other)), edit]
    return tuple(edits)


def quotes(text: str, sources: Iterable[str]) -> bool:
    """Whether it holds a run of words from one of these texts, or the whole of a short one."""
    own = _words(text)
    runs = {size: set(_runs(own, size)) for size in range(_FEWEST_QUOTED_WORDS, _QUOTED_WORDS + 1)}
    for words in map(_words, sources):
        size = min(len(words), _QUOTED_WORDS)
        if size in runs and not runs[size].isdisjoint(_runs(words, size)):
            return True
    return False


def line_digest(line: str) -> str:
    """By this, blame finds an edit's lines after a rebase has moved them, and after its words are erased."""
    return digest_of_json(line.strip())[:16]


def _words(text: str) -> list[str]:
    # Chinese and Japanese have no spaces, so each of their characters counts as a word.
    return re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold())


def _runs(words: Sequence[str], size: int) -> Iterable[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(size)), strict=False)
