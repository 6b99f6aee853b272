"""Events and the provenance graph."""

from datetime import datetime
from typing import cast

import strawberry
from strawberry.scalars import JSON

from app.api.graphql.paging import page_size
from app.api.graphql.reading import Reader, Shown
from app.api.graphql.scalars import Long
from app.api.graphql.types.common import Actor, about, described, optional
from app.timeline import provenance
from app.timeline.events import event_filter, public_data, read_events
from projections import events as stored
from projections.nodes import NodeKind


@strawberry.input
class EventFilter:
    skill_id: strawberry.ID | None = None
    types: list[str] | None = optional("Exact types, or prefixes such as `knowledge.*`.")


@strawberry.type(description="One entry of the workspace's log.")
class Event(Shown[stored.Event]):
    position: Long = about("From 1, with no gaps, in the order of commit.")
    id: strawberry.ID
    occurred_at: datetime
    recorded_at: datetime = about("Never decreases with position.")
    actor: Actor
    source: str = about("The interface that it came through.")

    @strawberry.field
    def type(self) -> str:
        return self.value.fact.type

    @described("The key of what it happened to, as in the provenance graph.")
    def subject(self) -> str:
        return self.value.fact.subject()

    @strawberry.field
    def skill_id(self) -> strawberry.ID | None:
        return cast(strawberry.ID | None, self.value.fact.skill)

    @described("The key of what brought it about.")
    def cause(self) -> str | None:
        return self.value.fact.cause()

    @described("The keys of what it rests on.")
    def evidence(self) -> list[str]:
        return self.value.fact.evidence()

    @strawberry.field
    def summary(self) -> str:
        return self.value.fact.summary()

    @described("Null once erased.")
    def data(self) -> JSON | None:
        return JSON(public_data(self.value))


@strawberry.type
class EventPage:
    nodes: list[Event]
    scanned_to: Long = about("Pass as `after` for the next page, or to `timeline`.")
    has_more: bool


async def event_page(
    reader: Reader, skill_id: str | None, types: list[str] | None, after: int | None, first: int | None
) -> EventPage:
    caller, view = reader.caller, reader.view
    only = event_filter(view, skill_id, types)
    page = await read_events(caller, view, only, after or 0, page_size(first, caller.limits))
    nodes: list[Event] = [reader.shown(event) for event in page.events]
    return EventPage(nodes=nodes, scanned_to=Long(page.scanned_to), has_more=page.has_more)


@strawberry.type
class GraphNode:
    key: strawberry.ID = about("`<kind>:<id>`, unique in the graph.")
    kind: NodeKind
    id: strawberry.ID
    label: str


@strawberry.type(description="Points from a thing to what it came from or is about.")
class GraphEdge:
    source: strawberry.ID
    target: strawberry.ID
    relation: str


@strawberry.type
class Graph(Shown[provenance.Graph]):
    nodes: list[GraphNode]
    edges: list[GraphEdge]
    truncated: bool = about("Some nodes within the depth were left out. Walk on from a node to see them.")
