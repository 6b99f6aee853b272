"""Late interaction: two texts compared token by token, which sees the detail that their mean vectors blur.

An item keeps only the signs of its token vectors. That ranks almost as well, in a 32nd of the memory.
"""

from collections.abc import Sequence

import numpy as np

from app.search.arrays import Floats

_KEPT_OF_A_PASSAGE = 48
_KEPT_OF_A_QUERY = 256
# The cosine of a vector and its own signs, so that a perfect match scores about 1.
_BEST_MATCH = 0.8


def packed(tokens: Floats) -> bytes:
    return np.packbits(_strongest(tokens, _KEPT_OF_A_PASSAGE) > 0, axis=1).tobytes()


def overlaps(query: Floats, items: Sequence[bytes]) -> tuple[Floats, Floats]:
    """For each item: how much of the query it has, and how much of it the query has. Each is about 1 at most."""
    query = _strongest(query, _KEPT_OF_A_QUERY)
    dimensions = query.shape[1]
    width = (dimensions + 7) // 8
    bits = np.unpackbits(np.frombuffer(b"".join(items), np.uint8).reshape(-1, width), axis=1, count=dimensions)
    # Bits are 0 and 1, and stand for -1 and 1.
    products = (2 * (bits.astype(np.float32) @ query.T) - query.sum(axis=1)) / (_BEST_MATCH * dimensions**0.5)
    counts = np.array([len(item) // width for item in items])
    starts = np.cumsum(counts) - counts
    strengths = np.linalg.norm(query, axis=1).clip(1e-9)
    of_query = np.maximum.reduceat(products, starts) @ strengths / (strengths @ strengths)
    of_item = np.add.reduceat((products / strengths).max(axis=1), starts) / counts
    return of_query.astype(np.float32), of_item.astype(np.float32)


def _strongest(tokens: Floats, count: int) -> Floats:
    return tokens if len(tokens) <= count else tokens[np.argsort(-np.linalg.norm(tokens, axis=1))[:count]]
