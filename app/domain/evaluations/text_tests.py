"""Tests on text. Users' regular expressions run in a process of their own, because one can run for ever."""

import json
import subprocess
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from living_skills.packages.cases.format import TextTest
from living_skills.packages.findings import quoted
from living_skills.packages.text import with_unix_newlines

# Whether a text has a part, where that means something else than having it anywhere.
Contains = Callable[[str, str], bool]

_CPU_SECONDS = 2
# The timer counts processor time, so a busy machine fails no pattern, and it ends the process even as an orphan.
_SEARCH = f"""
import json, re, resource, signal, sys
patterns, texts = json.load(sys.stdin)
try:
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
except (ValueError, OSError):
    pass
signal.setitimer(signal.ITIMER_PROF, {_CPU_SECONDS})
json.dump([[bool(re.search(pattern, text)) for pattern in patterns] for text in texts], sys.stdout)
"""


class PatternTooSlow(Exception):
    pass


def clauses(test: TextTest) -> list[str]:
    """Each assertion in words, in the order of `outcomes`."""
    return [
        *([] if test.equals is None else [f"equals {quoted(test.equals)}"]),
        *(f"contains {quoted(part)}" for part in test.contains),
        *(f"does not contain {quoted(part)}" for part in test.not_contains),
        *(f"matches {quoted(pattern)}" for pattern in test.matches),
        *(f"does not match {quoted(pattern)}" for pattern in test.not_matches),
    ]


def outcomes(test: TextTest, texts: Sequence[str], contains: Contains | None = None) -> Iterator[list[bool]]:
    """For each text, whether each clause holds."""
    texts = [_nfc(with_unix_newlines(text)) for text in texts]
    for text, found in zip(texts, _search([*map(_nfc, (*test.matches, *test.not_matches))], texts), strict=True):
        loose = _normalized(text)
        yield [
            *([] if test.equals is None else [text.strip() == _nfc(test.equals).strip()]),
            *(contains(text, part) if contains else _normalized(_nfc(part)) in loose for part in test.contains),
            *(_normalized(_nfc(part)) not in loose for part in test.not_contains),
            *(is_found == (index < len(test.matches)) for index, is_found in enumerate(found)),
        ]


def _nfc(text: str) -> str:
    """An accent may be typed as a character of its own, as macOS does."""
    return unicodedata.normalize("NFC", text)


def _normalized(text: str) -> str:
    """Ignores case and line wrapping."""
    return " ".join(text.casefold().split())


def _search(patterns: Sequence[str], texts: Sequence[str]) -> list[list[bool]]:
    if not (patterns and texts):
        return [[] for _ in texts]
    command = [sys.executable, "-I", "-S", "-c", _SEARCH]
    done = subprocess.run(command, input=json.dumps([patterns, texts]).encode(), capture_output=True)
    if done.returncode:
        raise PatternTooSlow(
            f"Matching {', '.join(map(quoted, patterns[:3]))} took over {_CPU_SECONDS} s or too much memory, "
            "and was stopped. Simplify the regular expression: avoid a repeat inside a repeat."
        )
    return list(json.loads(done.stdout))
