"""Which skill an imported package is a version of. Pure."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import takewhile

from app.requests import digest_of_json
from projections.skills import Origin


def holder_of(path: str, twins: Sequence[str], holders: Mapping[str, str], had_bytes: Collection[str]) -> str | None:
    """Which of the skills that claim this id in this source is the package at `path`, if any.

    `holders` maps each such skill to where it was last seen. `twins` are the other folders that claim the
    id there now. `had_bytes` are the holders that have published these very bytes.
    """
    ranked = []
    for skill, seen_at in holders.items():
        likeness = _likeness(path, seen_at)
        rival = max((_likeness(twin, seen_at) for twin in twins), default=-1.0)
        if likeness > rival or (likeness == rival and skill in had_bytes):
            ranked.append((likeness, skill in had_bytes, skill))
    return max(ranked, key=lambda entry: entry[:2])[2] if ranked else None


def free_ids(origin: Origin) -> Iterator[str]:
    """Ids for a new skill, in order of preference. The same origin always gets the same ones."""
    yield origin.claimed_id
    digest = digest_of_json([origin.source, origin.path])
    for length in (6, 12, 24):
        yield f"{origin.claimed_id[: 63 - length].rstrip('-')}-{digest[:length]}"


def _likeness(path: str, other: str) -> float:
    """How many trailing folders two paths share. A tree that moved, or was copied, keeps those."""
    if path == other:
        return float("inf")
    pairs = zip(reversed(path.split("/")), reversed(other.split("/")), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
