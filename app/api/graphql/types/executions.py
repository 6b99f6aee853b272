"""Executions and their steps."""

from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from app.api.graphql import types
from app.api.graphql.paging import Connection, PageInfo, page_size
from app.api.graphql.reading import Shown
from app.api.graphql.types.common import about, described
from app.api.graphql.types.knowledge import Hint, shown_hints
from app.executions.steps import Span, read_steps
from app.store.view import number_cursor
from projections import executions as stored
from projections.executions import ExecutionResult
from projections.nodes import version_id
from projections.skills import SkillVersion


@strawberry.input
class ExecutionFilter:
    skill_id: strawberry.ID | None = None
    version: str | None = None
    capability: str | None = None
    result: ExecutionResult | None = None


@strawberry.type(description="One tool call.")
class Step:
    index: int = about("From 0.")
    tool: str
    input: JSON | None
    output: JSON | None
    error: str | None


@strawberry.type(description="What one agent did with one version of a skill. Once finished, it never changes.")
class Execution(Shown[stored.Execution]):
    id: strawberry.ID
    skill_id: strawberry.ID
    version: str
    capability: str | None
    agent: str
    project: str | None
    external_id: str | None
    task: str | None
    inputs: JSON | None
    context: JSON | None
    result: ExecutionResult | None = about("Null while running.")
    outputs: JSON | None
    error: str | None
    step_count: int
    tool_error_count: int
    started_at: datetime = about("When it happened, as reported.")
    finished_at: datetime | None
    recorded_at: datetime = about("When the service first heard of it.")

    @described("The version that ran, for ever.")
    async def skill_version(self) -> types.SkillVersion:
        return await self.reader.show(SkillVersion, version_id(self.skill_id, self.version))

    @described("In order.")
    async def steps(self, first: int | None = None, after: str | None = None) -> Connection[Step]:
        start = 0 if after is None else number_cursor(after) + 1
        stop = min(self.step_count, start + page_size(first, self.reader.caller.limits))
        found = await self.reader.batched(read_steps, Span(self.id, start, stop)) if start < stop else []
        return Connection(
            nodes=[Step(index=index, **vars(step)) for index, step in found],
            page_info=PageInfo(has_next_page=stop < self.step_count, end_cursor=str(stop - 1) if found else None),
            count=self.step_count,
        )

    @described("The knowledge that the run was given, as it was offered.")
    async def hints(self) -> list[Hint]:
        return await shown_hints(self.reader, self.value.hints)
