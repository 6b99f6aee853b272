"""Executions and their steps."""

import asyncio
from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from app.api.graphql import types
from app.api.graphql.paging import Connection, PageInfo, page_of, page_size
from app.api.graphql.reading import Shown
from app.api.graphql.types.common import about, described, optional
from app.api.graphql.types.knowledge import Hint, shown_hints
from app.executions import queries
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


@strawberry.input(description="What the agent has. A part that is left out is not checked.")
class EnvironmentInput:
    tools: list[str] | None = optional("Each as `name` or `name@version`.")
    credentials: list[str] | None = optional("Their names, never their values.")
    mcp: list[str] | None = None
    sandbox: bool | None = None
    workstation: bool | None = None
    network: bool | None = None
    features: JSON | None = optional("Names and values, for the contract's `runtime.environment`.")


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
    environment: JSON | None
    tools: list[str] = about("The distinct tools that it called, up to 200.")
    violations: list[str] = about("Where it went beyond the policy or the contract.")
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

    @described("The exact versions that the contract's `uses` resolved to when the run started.")
    async def uses(self) -> list[types.SkillVersion]:
        ids = [version_id(*pinned) for pinned in self.value.uses.items()]
        return await asyncio.gather(*(self.reader.show(SkillVersion, id) for id in ids))

    @strawberry.field
    async def parent(self) -> types.Execution | None:
        return await self.reader.show(stored.Execution, self.value.parent_id)

    @described("Runs of other skills inside this one, newest first.")
    async def children(self, first: int | None = None, after: str | None = None) -> Connection[types.Execution]:
        return await page_of(self.reader, queries.executions(queries.ExecutionFilter(parent_id=self.id)), first, after)
