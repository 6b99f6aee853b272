"""How well skills fit a task. Pure. docs/search.md gives the method and how it was chosen."""

import heapq
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from app.domain.skills.search_index import BODY, HEADER, WHOLE, Indexed
from app.infra.search.arrays import Floats, Mask
from app.infra.search.corpus import Corpus
from app.infra.search.fusion import fused
from app.infra.search.keywords import Bm25
from app.infra.search.text import keywords_of, spellings_of

# Cosine similarities: enough to match by itself, and enough if a word of the header matches too.
_CLOSE, _NEAR = 0.3, 0.2
_MIN_TASK_COVERAGE = 0.5
# An earlier run's task counts from the first cosine on, and is enough to match by itself from the second.
LIKE_A_RUN, _CLOSE_TO_A_RUN = 0.3, 0.45
_WORDS_IN_A_REASON = 5
# A long file has most words once, so a word tells its subject only if the file keeps coming back to it.
_FOR_LONG_FILES = Bm25(k1=4, b=1)


@dataclass(frozen=True)
class SkillWeights:
    """`benchmarks/discovery.py` cross-validates these."""

    bm25: Bm25 = _FOR_LONG_FILES
    # Few skills have a short task's words, so one chance word would be many standard deviations.
    least_keyword_spread: float = 4
    # Of each of the two similarities. Each keyword score weighs 1.
    meaning: float = 1.5
    # Of the cosine to the closest task of a successful run, beyond `LIKE_A_RUN`.
    runs: float = 40


WEIGHTS = SkillWeights()


@dataclass(frozen=True)
class Task:
    text: str
    # None without a model that reads the text.
    meaning: Floats | None
    # Skill id → the cosine to the closest task that it succeeded at.
    like_runs: Mapping[str, float]


@dataclass(frozen=True)
class Ranked:
    id: str
    score: float
    reasons: list[str]


def ranked(
    corpus: Corpus[Indexed], task: Task, library: Mask, allowed: Mask, first: int, weights: SkillWeights = WEIGHTS
) -> list[Ranked]:
    """The relevant skills among those that are allowed, the best first."""
    # The whole library is scored, so that a filter does not change the order of the skills that pass it.
    slots, words = np.flatnonzero(library), keywords_of(task.text)
    header, whole = (corpus.keywords[field].scores(words, slots, weights.bm25) for field in (HEADER, WHOLE))
    similarities = [
        corpus.vectors[field].similarities(task.meaning, slots) for field in (HEADER, BODY) if task.meaning is not None
    ]
    like_runs = np.zeros(len(library), np.float32)
    for id in task.like_runs.keys() & corpus.slots.keys():
        like_runs[corpus.slots[id]] = task.like_runs[id]
    scores = fused([header, whole], weights.least_keyword_spread, [each.mean for each in similarities], weights.meaning)
    scores += weights.runs * (like_runs[slots] - LIKE_A_RUN).clip(0)
    similarity = np.fmax.reduce([np.full(len(slots), np.nan), *(each.closest for each in similarities)])

    # A fused score is relative, and something always comes first. These tests are absolute.
    relevant = (
        (similarity >= _CLOSE)
        | ((header > 0) & (np.isnan(similarity) | (similarity >= _NEAR)))
        | (corpus.keywords[WHOLE].coverage(words, slots) >= _MIN_TASK_COVERAGE)
        | (like_runs[slots] >= _CLOSE_TO_A_RUN)
    )
    ids = {place: corpus.items[int(slots[place])].id for place in np.flatnonzero(relevant & allowed[slots]).tolist()}
    # Ties go by id, because slots differ from node to node.
    best = heapq.nsmallest(first, ids, key=lambda place: (-scores[place], ids[place]))
    spellings = spellings_of(task.text)
    return [
        Ranked(
            ids[place],
            round(float(scores[place]), 3),
            [
                *_by_words(corpus, int(slots[place]), words, spellings),
                *_by_meaning(float(similarity[place]), task.like_runs.get(ids[place], math.nan)),
            ],
        )
        for place in best
    ]


def _by_words(
    corpus: Corpus[Indexed], slot: int, words: Mapping[str, float], spellings: Mapping[str, str]
) -> Iterator[str]:
    [in_header], [anywhere] = (corpus.keywords[field].shared_terms([slot], words) for field in (HEADER, WHOLE))
    elsewhere = [term for term in anywhere if term not in in_header]
    for place, terms in (("name or description has", in_header), ("instructions have", elsewhere)):
        if terms:
            yield f"{place} " + ", ".join(f'"{spellings.get(term, term)}"' for term in terms[:_WORDS_IN_A_REASON])


def _by_meaning(similarity: float, like_run: float) -> Iterator[str]:
    if similarity >= _NEAR:
        yield f"{'close' if similarity >= _CLOSE else 'near'} in meaning ({similarity:.2f})"
    if like_run >= LIKE_A_RUN:
        yield f"succeeded at a similar task ({like_run:.2f})"
