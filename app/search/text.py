"""Text as the indexes read it: stemmed terms for keywords, short passages for embeddings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

# About as much as a small sentence model reads at once. Bytes track its tokens across scripts better than letters.
PASSAGE_BYTES = 1000

# Kana, ideographs and Hangul.
_CJK_RUN = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f]+")
_LONGEST_WORD_BYTES = 64
_WORDS = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(_LONGEST_WORD_BYTES)).build()
# Each stemmer leaves the other's alphabet alone, so mixed text needs no guess at its language.
_TERMS = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(_LONGEST_WORD_BYTES))
    .filter(Filter.stopword("english"))
    .filter(Filter.stopword("russian"))
    .filter(Filter.stemmer("english"))
    .filter(Filter.stemmer("russian"))
    .filter(Filter.ascii_fold())
    .build()
)
# English words that say nothing of a subject. The analyser drops only the commonest, which suits long texts.
FUNCTION_TERMS = frozenset(
    _TERMS.analyze(
        "i me my we us our you your he him his she her its them those who whom whose what which when where why how "
        "am were been being do does did done has have had can could may might must shall should would "
        "about after again all also any because before both each either from here just more most much nor now only "
        "other over please same so some than too under until up very while don doesn didn isn s t d ll m re ve"
    )
)


def terms_of(text: str) -> Counter[str]:
    return Counter(_TERMS.analyze(_spaced(text)))


def spellings_of(text: str) -> dict[str, str]:
    """For each term, a word of the text that has it."""
    words = dict.fromkeys(_WORDS.analyze(_spaced(text)))
    return {term: word for word in reversed(words) for term in _TERMS.analyze(word)}


def passages_of(text: str, most: int) -> list[str]:
    """The text's first passages, cut at the end of a paragraph, line or word where there is one."""
    return list(islice(_passages(text[: most * PASSAGE_BYTES].encode(errors="replace").strip()), most))


def script_of(text: str) -> str | None:
    """The script of most of the letters, such as "LATIN", "CYRILLIC" or "CJK"."""
    if text.isascii():
        return "LATIN" if any(map(str.isalpha, text)) else None
    scripts = Counter(
        "CJK" if _CJK_RUN.match(letter) else unicodedata.name(letter, "").partition(" ")[0]
        for letter in filter(str.isalpha, text)
    )
    return max(scripts, key=scripts.__getitem__, default=None)


def _spaced(text: str) -> str:
    if text.isascii():
        return text.lower()
    plain = unicodedata.normalize("NFKC", text.encode(errors="replace").decode()).casefold().replace("ё", "е")
    return _CJK_RUN.sub(_characters_and_pairs, plain)


def _characters_and_pairs(match: re.Match[str]) -> str:
    """These scripts do not mark where a word ends, and most of their words are one or two characters long."""
    run = match[0]
    return f" {' '.join(run)} {' '.join(run[start : start + 2] for start in range(len(run) - 1))} "


def _passages(rest: bytes) -> Iterator[str]:
    while rest:
        end = len(rest)
        if end > PASSAGE_BYTES:
            breaks = (rest.rfind(mark, PASSAGE_BYTES // 2, PASSAGE_BYTES) for mark in (b"\n\n", b"\n", b" "))
            end = next((place for place in breaks if place > 0), PASSAGE_BYTES)
            while rest[end] & 0xC0 == 0x80:  # The middle of a character.
                end -= 1
        yield rest[:end].decode()
        rest = rest[end:].lstrip()
