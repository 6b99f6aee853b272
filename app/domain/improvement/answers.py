"""Reading an answer for what it says. It never goes by what is expected, which a hedged answer could make use of."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from difflib import SequenceMatcher

# Latin, Greek and Cyrillic. Many other scripts join words, or join particles to them.
_LETTER = r"[a-zß-öø-ʯͰ-ԯḀ-῿]"
_NUMBER = re.compile(r"(?:(?<!\w)[-−])?(?<![\d.,/])(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?![.,/]?\d)")
_LISTED_NUMBER = re.compile(r"(?<=[^\d\s][.,/])(?=\d)")
_END_OF_CLAUSE = re.compile(r"""[*_`"'”’)\]]*(?:[.,;:!\n)]|\s*\Z|\s[-–—(])""")
_NEGATION = re.compile(r"""(?:\bnot|n['’]t|\bthan|\binstead of) [*_`"'“‘]*\Z""", re.IGNORECASE)
# Such as "no" and "A", which a sentence may also use as plain words.
_LONGEST_PLAIN_WORD = 3
_COPIED_SHARE = 0.8
_MOST_COMPARED_WORDS = 2000


def says(answer: str, expected: str) -> bool:
    """As whole words, or as the same number: "know" does not say "no", 12.5 does not say 12, and 1,200 says 1200."""
    answer, expected = (" ".join(unicodedata.normalize("NFC", text).casefold().split()) for text in (answer, expected))
    # Leading zeros make it a code.
    if _NUMBER.fullmatch(expected) and not re.match(r"0\d", expected):
        return _value(expected) in map(_value, _NUMBER.findall(_LISTED_NUMBER.sub(" ", answer)))
    before = r"(?<!\d)" if expected[:1].isdigit() else ""
    before += rf"(?<!{_LETTER})(?<!{_LETTER}_)" if re.match(_LETTER, expected) else ""
    after = r"(?!\d)" if expected[-1:].isdigit() else ""
    after += rf"(?!_?(?:{_LETTER}|\d))" if re.match(_LETTER, expected[-1:]) else ""
    return bool(re.search(before + re.escape(expected) + after, answer))


def without_task(answer: str, task: str, expected: str) -> str:
    """An answer that repeats its task says all that the task does, unless repeating most of it is the job."""
    words = list(re.finditer(r"\w+", answer))[:_MOST_COMPARED_WORDS]
    asked = re.findall(r"\w+", task.casefold())[:_MOST_COMPARED_WORDS]
    matcher = SequenceMatcher(None, [word[0].casefold() for word in words], asked, autojunk=False)
    start, _, size = matcher.find_longest_match()
    if size < _COPIED_SHARE * len(asked) or size <= 2 * len(re.findall(r"\w+", expected)):
        return answer
    return f"{answer[: words[start].start()]} {answer[words[start + size - 1].end() :]}"


def choice_among(mentions: Sequence[re.Match[str]], of_task: Sequence[str]) -> re.Match[str] | None:
    """The first of an answer's mentions of a label that reads as its choice, or else the first of all."""
    asked = {name.casefold() for name in of_task}
    affirmed = [one for one in mentions if not _NEGATION.search(one.string[max(0, one.start() - 20) : one.start()])]
    for one in affirmed:
        may_be_in_passing = len(one[0]) <= _LONGEST_PLAIN_WORD or one[0].casefold() in asked
        if not may_be_in_passing or _END_OF_CLAUSE.match(one.string, one.end()):
            return one
    return next(iter((*affirmed, *mentions)), None)


def _value(number: str) -> Decimal:
    return Decimal(number.replace(",", "").replace("−", "-"))
