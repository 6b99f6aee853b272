"""One file that both sides changed: by lines, then by its structure."""

import re

from app.limits import MIB, Limits
from app.packages.findings import quoted
from app.packages.merging.lines import Three, lost_lines, merge_lines, too_large
from app.packages.merging.matching import Budget
from app.packages.merging.results import Cause, Clash, Outcome
from app.packages.merging.saving import decoded, encoded, joined, split
from app.packages.text import text_or_none

_MAX_BYTES = 4 * MIB
_MAX_LINES = 200_000
_LINE_WITH_ENDING = re.compile(r"[^\n]*\n|[^\n]+")


def merge_contents(
    path: str, contents: Three[bytes], limits: Limits, budget: Budget, *, lines_only: bool
) -> tuple[bytes, Outcome]:
    if any(text_or_none(content) is None for content in contents):
        raise Clash("Both sides changed it, and it is not text.", Cause.BINARY)
    if any(len(side) > _MAX_BYTES or max(side.count(b"\n"), side.count(b"\r")) > _MAX_LINES for side in contents):
        raise too_large()
    saved = decoded(contents)
    sides = saved.map(lambda side: split(side.text))
    lines = sides.map(lambda side: side.lines)
    try:
        text = "".join(merge_lines(saved.map(lambda side: _LINE_WITH_ENDING.findall(side.text)), budget))
    except Clash:
        text = joined(merge_lines(lines, budget), sides)
    if lost := lost_lines(sides.map(lambda side: side.lines), split(text).lines):
        raise Clash(f"Merging would lose the new line {quoted(lost[0])}.")
    return encoded(text, saved), Outcome.LINES
