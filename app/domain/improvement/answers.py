"""Reading an answer for what it says. It never goes by what is expected, which a hedged answer could make use of."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

# Latin, Greek and Cyrillic. Many other scripts join words, or join particles to them.
_LETTER = r"[a-zß-öø-ʯͰ-ԯḀ-῿]"
# Neither a part of a longer number, nor of a fraction.
_NUMBER = re.compile(
    r"(?:(?<!\w)[-−])?(?<!\d)(?<!\d[.,/])(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)(?![.,/]?\d)"
)
# Currency signs, and the braces of LaTeX's `1{,}200`.
_AROUND_DIGITS = re.compile(r"[$€£¥₹](?=[\d.])|(?<=\d)\{(?=,\})|(?<=\{,)\}")
_NEGATION = re.compile(r"""(?:not|n['’]t|\bthan|\binstead of) (?:an? |the |say )?[*_`"'“‘]*\Z""", re.IGNORECASE)
# A label that is only a word of the sentence: the end of "I'd", the article, "there is no reason", or "yes or no?".
_IN_PASSING = re.compile(
    r"(?<=\w['’])\w|(?:a|(?<=\w )no) (?!is\b|because\b|since\b|as\b)[a-z]|\w+(?: or \w+)?\?", re.IGNORECASE
)


def says(answer: str, expected: str) -> bool:
    """As whole words, or as the same number: "know" does not say "no", 12.5 does not say 12, and 1,200 says 1200."""
    answer, expected = _plain(answer), _plain(expected)
    amount = _AROUND_DIGITS.sub("", expected).removesuffix("%").strip()
    # Leading zeros make it a code.
    if _NUMBER.fullmatch(amount) and not re.match(r"0\d", amount):
        return _value(amount) in map(_value, _NUMBER.findall(_AROUND_DIGITS.sub("", answer)))
    before = r"(?<!\d)" if expected[:1].isdigit() else ""
    before += rf"(?<!{_LETTER})(?<!{_LETTER}_)" if re.match(_LETTER, expected) else ""
    after = r"(?!\d)" if expected[-1:].isdigit() else ""
    after += rf"(?!_?(?:{_LETTER}|\d))" if re.match(_LETTER, expected[-1:]) else ""
    return bool(re.search(before + re.escape(expected) + after, answer))


def without_task(answer: str, task: str, expected: str) -> str:
    """An answer that quotes its whole task says all that the task does, unless repeating most of it is the job."""
    words = task.split()
    if len(words) <= 2 * len(expected.split()) or len(words) > len(answer):
        return answer
    return re.sub(r"[\s>]+".join(map(re.escape, words)), " ", answer, flags=re.IGNORECASE)


def choice_among(mentions: Sequence[re.Match[str]]) -> re.Match[str] | None:
    """The first of an answer's mentions of a label that reads as its choice, or else the first of all."""
    affirmed = [one for one in mentions if not _NEGATION.search(one.string[max(0, one.start() - 20) : one.start()])]
    meant = [one for one in affirmed if not _IN_PASSING.match(one.string, one.start())]
    return next(iter((*meant, *affirmed, *mentions)), None)


def _plain(text: str) -> str:
    """Without the escapes of JSON and Markdown either."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\\n", " ").replace("\\_", "_").casefold().split())


def _value(number: str) -> Decimal:
    return Decimal(number.replace(",", "").replace("−", "-"))
