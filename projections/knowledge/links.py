"""Pairs of items that a person should look at together."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from projections.copying import replace
from projections.documents import Change, Document, create, record, update, upsert
from projections.events import Actor, Event
from projections.knowledge.facts import LINK, KnowledgeLinkClosed, KnowledgeLinked
from projections.knowledge.values import LinkCue, LinkKind, LinkState


@record
class KnowledgeLink(Document):
    collection = "knowledge_links"
    indexes = (("since",), ("state", "since"), ("skill_id", "state", "since"), ("ends", "since"))
    subject_kind = LINK

    # The newer item, then the older.
    ends: tuple[str, str]
    skill_id: str | None
    kind: LinkKind
    cue: LinkCue
    overlap: float
    state: LinkState = LinkState.OPEN
    created_at: datetime
    closed_at: datetime | None = None
    closed_by: Actor | None = None


@record
class OpenLinks(Document):
    """An item's open links, in every scope, so that retiring it can settle them. Commands cap their number."""

    collection = "open_links"

    link_ids: tuple[str, ...] = ()


def project(event: Event) -> Iterator[Change[Any]]:
    match fact := event.fact:
        case KnowledgeLinked():
            yield create(
                KnowledgeLink(
                    id=fact.link,
                    project=fact.project,
                    owner=fact.owner,
                    ends=(fact.knowledge, fact.other),
                    skill_id=fact.skill,
                    kind=fact.kind,
                    cue=fact.cue,
                    overlap=fact.overlap,
                    created_at=event.recorded_at,
                )
            )
            for end in (fact.knowledge, fact.other):
                yield upsert(OpenLinks(id=end), lambda old: replace(old, link_ids=(*old.link_ids, fact.link)))
        case KnowledgeLinkClosed():
            yield update(
                KnowledgeLink,
                fact.link,
                lambda link: replace(link, state=fact.state, closed_at=event.recorded_at, closed_by=event.actor),
            )
            for end in (fact.knowledge, fact.other):
                yield update(OpenLinks, end, lambda old: _without(old, fact.link))


def _without(links: OpenLinks, id: str) -> OpenLinks:
    return replace(links, link_ids=tuple(other for other in links.link_ids if other != id))
