"""What the search index holds of an item of knowledge, in any state, and the filters over that."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence

from app.infra.search.arrays import Mask
from app.infra.search.corpus import Corpus, IndexEntry
from app.infra.search.filters import having, label
from app.infra.search.index import Index, IndexStage
from app.infra.search.source import SINCE, IndexSource
from app.infra.search.text import passages_of, terms_of
from app.infra.store.view import Selection, View
from projections.events import Fact
from projections.knowledge import Knowledge, KnowledgeFact, KnowledgeUsed
from projections.policy import PolicyChanged

# An entry's item is its id.
Items = Corpus[str]

CONTENT = "content"
CONFIDENCE, COST, CONDITIONS = "confidence", "cost", "conditions"
PASSAGES = 4
# How long a write waits for an index that is loading.
LOAD_WAIT_SECONDS = 0.5
NOTICES = {
    IndexStage.KEYWORDS: "The index is still loading, so knowledge may be missing.",
    IndexStage.MEANING: "The index is behind: some knowledge can be found only by keywords for now.",
}

_BYTES_PER_TOKEN = 4
_MAX_WITHOUT_THREAD = 20


def caveats_of(index: Index[str], head: int) -> list[str]:
    """For the end of each result's reason."""
    return ["the index is behind"] if index.notice(head, NOTICES) else []


def against_context(items: Items, context: Mapping[str, str]) -> Iterator[tuple[Mask, Mask]]:
    """For each name in the context that some item has: the items with the same value, and those with another."""
    for name, value in {folded(name): value for name, value in context.items()}.items():
        if items.has_label(naming := label("names", name)):
            same = having(items, "context", _pair(name, value))
            yield same, items.labelled(naming) & ~same


def with_context(items: Items, context: Mapping[str, str]) -> Mask:
    """The items that state all of it."""
    found = items.everything()
    for name, value in context.items():
        found &= having(items, "context", _pair(name, value))
    return found


def folded(text: str) -> str:
    """Ignores case and outer spaces, since agents spell capabilities and contexts differently."""
    return text.strip().casefold()


def _pair(name: str, value: str) -> str:
    return f"{folded(name)!r}={folded(value)}"


async def _entries(_: View, items: Sequence[Knowledge]) -> list[IndexEntry[str]]:
    def entries() -> list[IndexEntry[str]]:
        return [_entry(item) for item in items if not item.erased]

    return entries() if len(items) <= _MAX_WITHOUT_THREAD else await asyncio.to_thread(entries)


def _entry(item: Knowledge) -> IndexEntry[str]:
    names = set(map(folded, item.context))
    fields = {
        "project": item.project,
        "owner": item.owner,
        "skill": item.skill_id,
        "capability": item.capability and folded(item.capability),
        "state": item.state,
        "kind": item.kind,
        "scope": item.scope,
    }
    return IndexEntry(
        id=item.id,
        item=item.id,
        # A task that names the billing service is about what holds for `service=billing`.
        terms={CONTENT: terms_of(" ".join([item.content, *item.context.values()]))},
        passages={CONTENT: passages_of(item.content, PASSAGES)},
        labels=[
            *(label(name, value) for name, value in fields.items()),
            *(label("names", name) for name in names),
            *(label("context", _pair(name, value)) for name, value in item.context.items()),
        ],
        numbers={
            CONFIDENCE: item.confidence,
            SINCE: item.since,
            COST: len(item.content.encode()) // _BYTES_PER_TOKEN + 1,
            CONDITIONS: len(names),
        },
    )


def _types_under(kind: type[Fact]) -> Iterator[str]:
    for child in kind.__subclasses__():
        if "type" in vars(child):
            yield child.type
        yield from _types_under(child)


KNOWLEDGE = IndexSource(
    selection=Selection(Knowledge),
    # Use alone changes nothing that is searched.
    event_types=sorted(set(_types_under(KnowledgeFact)) - {KnowledgeUsed.type}),
    # Recall reads the policy and the items that it chose.
    keeps_documents_until=[KnowledgeUsed.type, PolicyChanged.type],
    entries=_entries,
    is_erased=lambda item: item.erased,
    keeps_tokens=True,
    page=500,
)


def contradict(one: Mapping[str, str], other: Mapping[str, str]) -> bool:
    values = {folded(name): folded(value) for name, value in other.items()}
    return any(values.get(folded(name), folded(value)) != folded(value) for name, value in one.items())
