"""A text file's encoding and line endings, which are merged separately from its content."""

import re
from collections import Counter
from dataclasses import dataclass

from living_skills.errors import InvalidInput
from living_skills.packages.merging.lines import Lines, Three
from living_skills.packages.merging.results import Cause, Clash
from living_skills.packages.text import Encoding, codec_of, with_unix_newlines

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n)|([^\r\n]+)")
_MARK = "\ufeff"


class _LineWithOwnEnding(str):
    """A line that ends unlike most in its file. It equals the same text with any other ending."""

    ending: str


@dataclass(frozen=True)
class DecodedText:
    text: str
    encoding: Encoding


@dataclass(frozen=True)
class SplitText:
    lines: Lines
    """Without their endings."""
    newline: str | None
    terminated: bool


def decoded(contents: Three[bytes]) -> Three[DecodedText]:
    """Bytes that are not UTF-8 pass through untouched, unless they would end up among Unicode text."""
    sides = contents.map(_decoded)
    legacy = [side for side in sides if _has_stray_bytes(side.text)]
    others = (side for side in sides if side not in legacy)
    unicode = [side for side in others if side.encoding != Encoding() or not side.text.isascii()]
    if not (legacy and unicode):
        return sides
    # One guess for all of them, so that the lines that they share stay equal.
    codec = codec_of(b"\n".join(map(_bytes_of, legacy)))
    known = {line for side in unicode for line in side.text.splitlines() if not line.isascii()}
    # A side that shares such a line with a Unicode one mixes two encodings.
    if any(known.intersection(side.text.splitlines()) for side in legacy):
        raise _unreadable()
    try:
        read = sides.map(
            lambda side: DecodedText(_bytes_of(side).decode(codec), side.encoding) if side in legacy else side
        )
    except UnicodeDecodeError:
        raise _unreadable() from None
    # The side that was converted to Unicode shows whether the guess is right.
    if sides.base in legacy and known and known.isdisjoint(read.base.text.splitlines()):
        raise _unreadable()
    return read


def encoded(text: str, sides: Three[DecodedText]) -> bytes:
    return sides.map(lambda side: side.encoding).newest.encode(text, "surrogateescape")


def saved_like(text: str, content: bytes) -> bytes:
    """In the Unicode encoding and with the line endings of `content`: a text box or an editor may have changed them."""
    try:
        like = _decoded(content)
    except Clash:
        like = DecodedText("", Encoding())
    lines = with_unix_newlines(text.removeprefix(_MARK)).replace("\n", split(like.text).newline or "\n")
    try:
        return like.encoding.encode(lines)
    except UnicodeEncodeError:
        raise InvalidInput("The text holds a lone surrogate, which is not text. Remove it.") from None


def split(text: str) -> SplitText:
    found = _LINE.findall(text)
    endings = Counter(ending for _, ending, _ in found if ending)
    newline = endings.most_common(1)[0][0] if endings else None
    lines: Lines = []
    for line, ending, last in found:
        if ending and ending != newline:
            line = _LineWithOwnEnding(line)
            line.ending = ending
        lines.append(line if ending else last)
    return SplitText(lines, newline, terminated=not found or bool(found[-1][1]))


def joined(lines: Lines, sides: Three[SplitText]) -> str:
    usual = next((side.newline for side in sides if side.newline), "\n")
    newlines = sides.map(lambda side: side.newline or usual)
    converted = len(set(newlines)) > 1
    endings = [
        line.ending if isinstance(line, _LineWithOwnEnding) and not converted else newlines.newest for line in lines
    ]
    if lines and lines[-1] and not sides.map(lambda side: side.terminated).newest:
        endings[-1] = ""
    return "".join(line + ending for line, ending in zip(lines, endings, strict=True))


def _decoded(content: bytes) -> DecodedText:
    """Any other encoding than Unicode is a guess, on which a merge must not rest: its bytes are kept as they are."""
    encoding = found if (found := Encoding.of(content)).is_unicode else Encoding()
    errors = "surrogateescape" if encoding.codec == "utf-8" else "strict"
    try:
        return DecodedText(content.removeprefix(encoding.byte_order_mark).decode(encoding.codec, errors), encoding)
    except UnicodeDecodeError:
        raise _unreadable() from None


def _has_stray_bytes(text: str) -> bool:
    return re.search("[\udc80-\udcff]", text) is not None


def _bytes_of(side: DecodedText) -> bytes:
    return side.text.encode("utf-8", "surrogateescape")


def _unreadable() -> Clash:
    return Clash("Both sides changed it, and its encoding cannot be read without loss.", Cause.BINARY)
