"""Checks that the log is whole and unaltered, and that the blobs it names are there."""

from collections.abc import Callable, Iterable
from itertools import islice

from app.store.blobs import Blobs, digest_of
from app.store.codec import GENESIS, chain_hash, event_row_id, is_erased, matches_digests
from app.store.head import Head
from app.store.mongo import Row
from projections.catalog import FACTS
from projections.events import Event

# The digests of the files that a package manifest lists.
ManifestReader = Callable[[bytes], Iterable[str]]

_BLOBS_AT_ONCE = 32
_ERASURES = {name for name, fact in FACTS.items() if fact.erases_subject}


class BrokenLog(Exception):
    pass


class ChainCheck:
    """Fed the log's rows in order."""

    def __init__(self) -> None:
        self.position = 0
        self._hash = GENESIS
        # Subject → its first event that lacks its content, until an erasure accounts for that.
        self._unexplained: dict[str, int] = {}

    def check(self, row: Row) -> None:
        position = self.position + 1
        try:
            if row["position"] != position:
                raise BrokenLog(f"Event {position} is missing from the log.")
            in_place = row["_id"] == event_row_id(row["workspace"], position)
            if not (in_place and matches_digests(row) and chain_hash(self._hash, row) == row["hash"]):
                raise BrokenLog(f"Event {position} was altered: it does not match its hash.")
            if is_erased(row):
                self._unexplained.setdefault(row["subject"], position)
            if row["type"] in _ERASURES:
                self._unexplained.pop(row["subject"], None)
        except (KeyError, TypeError, AttributeError):
            raise BrokenLog(f"Event {position} was altered: a field is missing or malformed.") from None
        self.position, self._hash = position, row["hash"]

    def check_end(self, head: Head) -> None:
        """Only the head can show that the newest events were cut off."""
        if self._unexplained:
            raise BrokenLog(
                f"The content of event {min(self._unexplained.values())} was removed, with no erasure logged."
            )
        if head.position > self.position:
            raise BrokenLog(f"Events {self.position + 1} to {head.position} are missing from the log.")
        if head.position == self.position and head.hash != self._hash:
            raise BrokenLog(f"Event {self.position} does not match the hash that the workspace's head holds.")


class BlobCheck:
    def __init__(self, blobs: Blobs, files_of: ManifestReader) -> None:
        self._blobs = blobs
        self._files_of = files_of
        self._seen: set[str] = set()
        self.problems: list[str] = []

    async def check(self, events: list[Event]) -> None:
        manifests = {digest for event in events for digest in event.fact.packages()}
        files = await self._check(manifests, self._files_of)
        await self._check(files | {digest for event in events for digest in event.fact.blobs()}, lambda _: ())

    async def _check(self, digests: set[str], names: ManifestReader) -> set[str]:
        """Returns the blobs that these ones name in turn."""
        unseen = iter(sorted(digests - self._seen))
        self._seen |= digests
        named: set[str] = set()
        while batch := list(islice(unseen, _BLOBS_AT_ONCE)):
            found = await self._blobs.find(batch)
            for digest in batch:
                if digest in found and digest_of(found[digest]) == digest:
                    named.update(names(found[digest]))
                else:
                    self.problems.append(f"Blob {digest} is {'altered' if digest in found else 'missing'}.")
        return named
