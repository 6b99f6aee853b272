"""The log as callers read it: in pages, and live."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any

from app.access.caller import Caller
from app.access.tokens import live_token
from app.errors import InvalidInput, NotFound, Unauthenticated
from app.store.log import EventFilter
from app.store.view import View
from projections.access import TokenRevoked
from projections.catalog import FACTS
from projections.events import Event, excerpt


@dataclass(frozen=True)
class EventPage:
    events: list[Event]
    # Pass as `after` to go on. It moves past events that the filter left out.
    scanned_to: int
    has_more: bool


def event_filter(view: View, skill_id: str | None = None, types: Sequence[str] | None = None) -> EventFilter:
    """A type that ends in `.*` stands for all that begin so. No types means all of them."""
    matched = [name for pattern in types or () for name in _types_matching(pattern)]
    return EventFilter(skill=skill_id, types=matched or None, audience=view.audience)


async def read_events(caller: Caller, view: View, only: EventFilter, after: int, first: int) -> EventPage:
    head = await _head_not_before(caller, after)
    head = head if view.position is None else max(view.position, after)
    found = await view.log.read(only, after=after, up_to=head, limit=first + 1)
    if len(found) <= first:
        return EventPage(found, head, has_more=False)
    return EventPage(found[:first], found[first].position - 1, has_more=True)


async def latest_events(view: View, only: EventFilter, before: int | None, first: int) -> tuple[list[Event], bool]:
    """Newest first, and whether there are earlier ones."""
    up_to = view.position if before is None else before - 1
    found = await view.log.read(only, up_to=up_to, limit=first + 1, newest=True)
    return found[:first], len(found) > first


async def need_event(view: View, id: str) -> Event:
    """By its id, or by its position alone."""
    digits = id.removeprefix(f"{view.workspace}-")
    position = int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 19 else 0
    event = (await view.log.at([position])).get(position)
    if event is None or not view.audience.sees(event.fact):
        raise NotFound(f"There is no event {excerpt(id)!r}. Check the id.")
    return event


async def follow_events(caller: Caller, only: EventFilter, after: int | None) -> AsyncGenerator[Event, None]:
    head = await _head_not_before(caller, after or 0)
    # Checked after the head was read: a revocation is either seen here, or lies ahead in the feed.
    if caller.actor.token:
        await live_token(caller.workspace, caller.actor.token)
    watched = replace(only, or_subject=f"token:{caller.actor.token}")
    async with aclosing(caller.workspace.feed.follow(watched, head if after is None else after)) as feed:
        async for events in feed:
            for event in events:
                if isinstance(event.fact, TokenRevoked) and event.fact.token == caller.actor.token:
                    raise Unauthenticated("The token was revoked. Ask an admin for a new one.")
                if only.matches(event):
                    yield event


def public_data(event: Event) -> dict[str, Any] | None:
    if event.erased:
        return None
    fact = event.fact
    return fact.model_dump(mode="json", by_alias=True, exclude_none=True, exclude=set(fact.hidden))


async def _head_not_before(caller: Caller, after: int) -> int:
    head = await caller.workspace.position()
    if not 0 <= after <= head:
        raise InvalidInput(f"`after` must be a position in this workspace's log, from 0 to {head}.")
    return head


def _types_matching(pattern: str) -> list[str]:
    names = [n for n in FACTS if n == pattern or (pattern.endswith(".*") and n.startswith(pattern[:-1]))]
    # An unknown type matches nothing. A client may know types that this release does not.
    return names or [excerpt(pattern)]
