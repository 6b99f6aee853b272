"""How well items of knowledge fit a text. Pure. docs/recall.md gives the method and how it was chosen."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from app.domain.knowledge.search_index import CONTENT, Items
from app.infra.search.arrays import Floats, Mask, Slots, highest
from app.infra.search.encoder import Meaning
from app.infra.search.source import SINCE
from app.infra.search.text import FUNCTION_TERMS, keywords_of, spellings_of
from app.infra.search.tokens import overlaps

TEXT_CHARACTERS = 20_000

# Cheap scores pick the candidates, cosines pick the finalists among them, and only those are compared token by token.
_BY_KEYWORDS, _BY_SIGNS = 100, 200
_KEYWORDS_BESIDE_COSINE = 0.3
# From this many tokens on, a text is treated as a task that contains items, not a question that they answer.
_TASK_TOKENS = 100
# Cosine thresholds: relevant by itself, relevant with shared words, and merely related.
_CLOSE, _NEAR, _FAINT = 0.35, 0.2, 0.12
_MIN_TEXT_OVERLAP = 0.45
# The threshold for (cosine + 2 * the item's overlap) / 3. It rises with the number of items, as chance does.
_MIN_ITEM_SCORE, _PER_TENFOLD = 0.3, 0.03
_SHARED_WORDS = 0.14
_WORDS_IN_A_REASON = 5


@dataclass(frozen=True)
class RecallWeights:
    """`benchmarks/recall.py` cross-validates these."""

    finalists: int = 60
    # Relative to the token score, whose weight is 1.
    cosine: float = 0.15
    keywords: float = 0.1
    # The share of the gap to a better item that an item makes up by having been learned right beside it.
    neighbours: float = 0.5


WEIGHTS = RecallWeights()


@dataclass(frozen=True)
class Query:
    text: str
    # None without a model that reads the text.
    meaning: Meaning | None

    @cached_property
    def weights(self) -> dict[str, float]:
        return keywords_of(self.text)

    @cached_property
    def spellings(self) -> dict[str, str]:
        return spellings_of(self.text)


class Fit(NamedTuple):
    slot: int
    # Above 0, and comparable only within one query.
    score: float
    # None if the query or the item is not embedded.
    cosine: float | None
    # The terms that both have, the most distinctive first.
    shared: list[str]
    is_relevant: bool

    @property
    def is_related(self) -> bool:
        """A far weaker claim than being relevant."""
        return self.is_relevant or bool(self.shared) or (self.cosine or 0) >= _FAINT

    def grounds(self, query: Query) -> Iterator[str]:
        if self.shared:
            words = (query.spellings.get(term, term) for term in self.shared[:_WORDS_IN_A_REASON])
            yield f"shares words with the task ({', '.join(words)})"
        if self.cosine is not None and self.cosine >= _NEAR:
            yield f"{'close' if self.cosine >= _CLOSE else 'near'} in meaning ({self.cosine:.2f})"


def fits(items: Items, query: Query, allowed: Mask, count: int, weights: RecallWeights = WEIGHTS) -> list[Fit]:
    """The allowed items that fit best, the best first: at least `count` of them, relevant or not."""
    if not allowed.any():
        return []
    slots, keywords, cosines = _candidates(items, query, allowed, count)
    # An item that is not embedded yet is taken to be as close in meaning as its words suggest.
    guessed = np.where(np.isnan(cosines), keywords * np.fmax.reduce(cosines, initial=_CLOSE), cosines)
    final = highest(guessed + _KEYWORDS_BESIDE_COSINE * keywords, max(weights.finalists, 2 * count))
    slots, keywords, cosines, guessed = slots[final], keywords[final], cosines[final], guessed[final]

    of_text, telling, of_item = _overlaps(items, query, slots)
    as_task = min(1, len(query.meaning.tokens) / _TASK_TOKENS) / 2 if query.meaning else 0
    by_tokens = (1 - as_task) * telling + as_task * of_item
    by_tokens = np.where(np.isnan(by_tokens), keywords * np.fmax.reduce(by_tokens, initial=_CLOSE), by_tokens)
    scores = (by_tokens + weights.cosine * guessed + weights.keywords * keywords).clip(1e-3)
    since = items.numbers(SINCE)
    scores += weights.neighbours * _gaps_to_neighbours(scores, np.sort(since[allowed]).searchsorted(since[slots]))

    # A score is relative, and something always comes first. These tests are absolute.
    is_in_text = (cosines + 2 * of_item) / 3 >= _MIN_ITEM_SCORE + _PER_TENFOLD * math.log10(np.count_nonzero(allowed))
    by_meaning = (cosines >= _CLOSE) | (of_text >= _MIN_TEXT_OVERLAP) | is_in_text
    # Ties go to the newer item, because slots differ from node to node.
    order = np.lexsort((-since[slots], -scores))
    best = slots[order].tolist()
    shared = items.keywords[CONTENT].shared_terms(best, query.weights)
    known = [None if math.isnan(cosine) else cosine for cosine in cosines[order].tolist()]
    rows = zip(best, scores[order].tolist(), known, shared, by_meaning[order].tolist(), strict=True)
    return [
        Fit(slot, score, cosine, terms, is_close or _is_relevant_by_words(items, query, slot, len(terms), cosine))
        for slot, score, cosine, terms, is_close in rows
    ]


def closest(items: Items, query: Query, allowed: Mask, count: int) -> list[tuple[int, float | None]]:
    """Slots with their cosines, the closest first. Those that have none follow, by keywords."""
    if not allowed.any():
        return []
    slots, keywords, cosines = _candidates(items, query, allowed, count)
    order = np.lexsort((-keywords, -np.nan_to_num(cosines, nan=-2)))[:count]
    return [(int(slots[place]), None if math.isnan(cosines[place]) else float(cosines[place])) for place in order]


def _candidates(items: Items, query: Query, allowed: Mask, count: int) -> tuple[Slots, Floats, Floats]:
    """Slots, their keyword scores as a share of the best, and their cosines or NaN."""
    among = np.flatnonzero(allowed)
    keywords = items.keywords[CONTENT].scores(query.weights, among)
    matching = np.flatnonzero(keywords > 0)
    places = matching[highest(keywords[matching], max(_BY_KEYWORDS, count))]
    cosines = np.full(len(places), np.nan, np.float32)
    if query.meaning:
        vectors = items.vectors[CONTENT]
        near = vectors.shortlist(query.meaning.vector, allowed, max(_BY_SIGNS, 2 * count))
        places = np.union1d(places, np.searchsorted(among, near))
        cosines = vectors.similarities(query.meaning.vector, among[places]).closest
    return among[places], keywords[places] / (keywords.max() or 1), cosines


def _gaps_to_neighbours(scores: Floats, places: Slots) -> Floats:
    """How far each score is below that of an item that was learned beside it, halved for each item in between.

    What is learned together tends to be about one thing, though only one of the items may name it.
    """
    between = (np.abs(places[:, None] - places) - 1).clip(0)
    return np.asarray(((scores - scores[:, None]) * np.exp2(-between)).max(axis=1, initial=0), np.float32)


def _overlaps(items: Items, query: Query, slots: Slots) -> Floats:
    rows = np.full((3, len(slots)), np.nan, np.float32)
    tokens = items.tokens[CONTENT]
    known = {place: tokens[slot] for place, slot in enumerate(slots.tolist()) if slot in tokens}
    if query.meaning and known:
        rows[:, list(known)] = overlaps(query.meaning.tokens, list(known.values()))
    return rows


def _is_relevant_by_words(items: Items, query: Query, slot: int, shared: int, cosine: float | None) -> bool:
    if not shared:
        return False
    # Such as an error code, which means nothing to the model.
    if shared == len(query.weights):
        return True
    # Longer texts share more words by chance.
    own = len(set(items.keywords[CONTENT].terms(slot)) - FUNCTION_TERMS)
    are_many = 2 * shared >= len(query.weights) or shared / math.sqrt(own * len(query.weights)) >= _SHARED_WORDS
    return are_many and (cosine is None or cosine >= _NEAR)
