"""Reads a workspace's events by position."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Protocol

from app.infra.store.codec import event_size, read_event
from app.infra.store.conditions import Mentions, as_query
from app.infra.store.driver import Row
from app.infra.store.mongo import EVENTS, Mongo, all_rows
from living_skills.projects import canonical_project
from projections.events import Event
from projections.spellings import ProjectSpelling

PAGE = 500


class Placed(Protocol):
    """Anything that says who may see it, as documents and facts do."""

    @property
    def project(self) -> str | None: ...

    @property
    def owner(self) -> str | None: ...


@dataclass(frozen=True)
class Audience:
    """What a caller may see. None is no restriction."""

    projects: tuple[str, ...] | None = None
    # Whose own things, such as learned skills and files.
    owners: tuple[str, ...] | None = None

    def sees(self, item: Placed) -> bool:
        in_project = self.projects is None or item.project is None or item.project in self.projects
        return in_project and (self.owners is None or item.owner is None or item.owner in self.owners)

    def where(self) -> Row:
        where: Row = {}
        if self.projects is not None:
            where["project"] = {"$in": [None, *self.projects]}
        if self.owners is not None:
            where["owner"] = {"$in": [None, *self.owners]}
        return where


EVERYONE = Audience()


@dataclass(frozen=True, kw_only=True)
class EventFilter:
    skill: str | None = None
    types: Sequence[str] | None = None
    subjects: Sequence[str] | None = None
    audience: Audience = EVERYONE
    # Events of these types never match.
    not_types: Sequence[str] = ()
    # Events of these types match whatever the rest says.
    or_types: Sequence[str] = ()

    def matches(self, event: Event) -> bool:
        fact = event.fact
        return fact.type in self.or_types or (
            self.skill in (None, fact.skill)
            and (self.types is None or fact.type in self.types)
            and fact.type not in self.not_types
            and (self.subjects is None or fact.subject() in self.subjects)
            and self.audience.sees(fact)
        )

    def where(self) -> Row:
        where = self.audience.where()
        if self.skill is not None:
            where["skill"] = self.skill
        if self.types is not None:
            where["type"] = {"$in": list(self.types)}
        if self.not_types:
            where["type"] = {**where.get("type", {}), "$nin": list(self.not_types)}
        if self.subjects is not None:
            where["subject"] = {"$in": list(self.subjects)}
        return {"$or": [where, {"type": {"$in": list(self.or_types)}}]} if where and self.or_types else where


ALL_EVENTS = EventFilter()


class Log:
    def __init__(self, mongo: Mongo, workspace: str) -> None:
        self._rows = mongo[EVENTS]
        self._mongo = mongo
        self._workspace = workspace
        # Read once: new events are stored in the canonical form, so there will be no more.
        self._spellings: list[str] | None = None

    async def read(
        self, only: EventFilter, *, after: int = 0, up_to: int | None = None, limit: int, newest: bool = False
    ) -> list[Event]:
        return [read_event(row) for row in await self.rows(only, after, up_to, limit, newest)]

    async def read_sized(self, after: int, limit: int) -> list[tuple[Event, int]]:
        return [(read_event(row), event_size(row)) for row in await self.rows(ALL_EVENTS, after, None, limit)]

    async def pages(self, only: EventFilter, *, after: int = 0, up_to: int | None = None) -> AsyncIterator[list[Event]]:
        while events := await self.read(only, after=after, up_to=up_to, limit=PAGE):
            yield events
            if len(events) < PAGE:
                return
            after = events[-1].position

    async def pages_of_rows(self, after: int, up_to: int | None) -> AsyncGenerator[list[Row], None]:
        """MongoDB finds the next page while the caller works on this one."""
        rows = await self.rows(ALL_EVENTS, after, up_to, PAGE)
        while len(rows) == PAGE:
            # By the count, not by the last row, which may be damaged. Checking the chain finds any gap.
            ahead = asyncio.create_task(self.rows(ALL_EVENTS, after := after + PAGE, up_to, PAGE))
            try:
                await asyncio.sleep(0)  # It starts.
                yield rows
                rows = await ahead
            finally:
                ahead.cancel()
        yield rows

    async def pages_of_skills(self, only: EventFilter, after: int, up_to: int) -> AsyncIterator[tuple[list[str], int]]:
        """For each page of events, the skills that they are about, and its last position. It reads no event's data."""
        while after < up_to and (rows := await self.rows(only, after, up_to, PAGE, fields=("position", "skill"))):
            after = rows[-1]["position"]
            yield list(dict.fromkeys(row["skill"] for row in rows if row["skill"])), after

    async def at(self, positions: Sequence[int]) -> dict[int, Event]:
        where = {"workspace": self._workspace, "position": {"$in": list(positions)}}
        rows = await self._rows.find(where, batch_size=PAGE).to_list() if positions else []
        return {row["position"]: read_event(row) for row in rows}

    async def positions_mentioning(
        self, only: EventFilter, any_of: Sequence[Mentions], up_to: int | None
    ) -> dict[str, list[int]]:
        """By subject, the events whose content, as JSON, holds one of these texts."""
        mentions = [test for text in any_of for test in as_query({"content": text})]
        tests = [only.where(), {"$or": mentions}, {} if up_to is None else {"position": {"$lte": up_to}}]
        rows = self._rows.find({"workspace": self._workspace, "$and": tests}, ["subject", "position"], batch_size=PAGE)
        found: dict[str, list[int]] = {}
        for row in await rows.to_list():
            found.setdefault(row["subject"], []).append(row["position"])
        return found

    async def position_at(self, moment: datetime) -> int:
        """The last position recorded by then."""
        row = await self._rows.find_one(
            {"workspace": self._workspace, "recorded_at": {"$lte": moment}},
            {"position": True},
            sort=[("recorded_at", -1), ("position", -1)],
        )
        return int(row["position"]) if row else 0

    async def rows(
        self,
        only: EventFilter,
        after: int,
        up_to: int | None,
        limit: int,
        newest: bool = False,
        fields: Sequence[str] | None = None,
    ) -> list[Row]:
        if only.audience.projects:
            only = replace(only, audience=await self._in_every_spelling(only.audience))
        span = {"$gt": after} | ({} if up_to is None else {"$lte": up_to})
        where = {"workspace": self._workspace, "position": span, **only.where()}
        order = [("position", -1 if newest else 1)]
        return await self._rows.find(where, fields, sort=order, limit=limit, batch_size=limit).to_list()

    async def _in_every_spelling(self, audience: Audience) -> Audience:
        """Rows are hashed, so those of format 1 keep their project as it was spelled."""
        if self._spellings is None:
            rows = await self._mongo[ProjectSpelling.collection].find(all_rows(self._workspace)).to_list()
            self._spellings = [row["id"] for row in rows]
        projects = audience.projects or ()
        others = (spelling for spelling in self._spellings if canonical_project(spelling) in projects)
        return replace(audience, projects=(*projects, *others))
