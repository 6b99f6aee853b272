"""Executions and their parts."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import Any, TypeVar

import strawberry
from strawberry.scalars import JSON

from app.api.graphql import types
from app.api.graphql.pagination import Connection, PageInfo, page_of, page_of_linked, page_size
from app.api.graphql.reader import Reader, Wrapper
from app.api.graphql.scalars import Long
from app.api.graphql.types.common import Actor, about, described
from app.api.graphql.types.knowledge import Hint, wrap_hints
from app.api.graphql.types.trials import TrialEnrolment
from app.domain.executions import queries
from app.domain.executions.messages import read_messages
from app.domain.executions.steps import RunSlice, read_steps
from app.domain.knowledge.recall import still_offered, worded
from app.domain.provenance.graph import links_to
from app.domain.traces.queries import link_to
from app.infra.store.view import View, number_cursor
from living_skills.enums import ExecutionResult, Speaker, VersionBasis
from projections import executions as stored
from projections.executions import ConditionKind, Judge
from projections.graph import Relation
from projections.knowledge import Knowledge
from projections.nodes import NodeKind, version_id
from projections.skills import SkillVersion

T = TypeVar("T")


@strawberry.type(description="One tool call.")
class Step:
    index: int = about("From 0.")
    tool: str
    operation: str | None = about("The part of the job that it belongs to.")
    input: JSON | None
    output: JSON | None
    error: str | None
    retry: bool | None = about("As reported. `retryCount` also counts each call of a tool that had just failed.")
    duration_ms: Long | None
    artifacts: list[str] | None


def wrap_step(indexed: tuple[int, stored.Step]) -> Step:
    return Step(index=indexed[0], **vars(indexed[1]))


@strawberry.type(description="Something that was said in a run.")
class Message:
    index: int = about("From 0.")
    role: Speaker
    text: str
    steps_before: Long = about("How many of the run's steps came before it.")


def _wrap_message(indexed: tuple[int, stored.Message]) -> Message:
    return Message(index=indexed[0], **vars(indexed[1]))


@strawberry.type(description="Where a run stands in its reporter's own log.")
class RunSource:
    id: str | None = about("The log's own id of the conversation or session.")
    file: str | None
    line: int | None
    fields: JSON | None = about("The record's other small fields.")


@strawberry.type
class Evidence:
    name: str
    content: JSON | None
    uri: str | None
    step_index: Long | None = about("The step that produced it.")


@strawberry.type
class Condition:
    name: str
    kind: ConditionKind
    passed: bool | None = about("Null if it was not checked.")
    expected: JSON | None
    actual: JSON | None
    evidence: str | None = about("The name of the evidence for it.")


@strawberry.type(description="What is not known is null, never zero.")
class Usage(Wrapper[stored.Usage]):
    cost_usd: float | None
    input_tokens: Long | None = about("Cached tokens included.")
    cached_input_tokens: Long | None
    output_tokens: Long | None

    @described("No cost was reported, so it was worked out from the tokens and the model's list price.")
    def cost_estimated(self) -> bool:
        return bool(self.value.cost_estimated)


@strawberry.type(description="A verdict added after the run. It leaves the run's own record as it was.")
class Assessment(Wrapper[queries.Assessment]):
    verdict: ExecutionResult
    judge: Judge
    actor: Actor = about("For a rule, whoever finished the run.")
    model: str | None = about("The judge model's name, if it was that.")
    reason: str | None
    recorded_at: datetime


@strawberry.type(description="All that a run was given, as it was then, whatever has happened since.")
class Dossier:
    skill_version: types.SkillVersion
    uses: list[types.SkillVersion]
    knowledge: list[types.Knowledge] = about("Each item in the state that it had when the run got it.")


@strawberry.type(description="What one agent did with one version of a skill. Once finished, it never changes.")
class Execution(Wrapper[stored.Execution]):
    id: strawberry.ID
    skill_id: strawberry.ID
    version: str
    version_basis: VersionBasis = about(
        "How the version was determined. With EDITED, a changed copy ran, and no metric counts the run."
    )
    capability: str | None
    agent: str
    client: str | None
    model: str | None
    project: str | None
    external_id: str | None
    trace_id: str | None = about("Its OpenTelemetry trace.")
    task: str | None
    inputs: JSON | None
    context: JSON | None
    environment: JSON | None
    result: ExecutionResult | None = about("As reported. Null while running.")
    verdict: ExecutionResult | None = about("The latest assessment, else the reported result. Metrics use this.")
    judge: Judge | None = about(
        "Who gave the verdict. AGENT is the agent's own word, and MODEL is model-judged. Null for a result that a "
        "program reported."
    )
    outputs: JSON | None
    error: str | None
    tools: list[str] = about("The distinct tools that it called, up to 200.")
    violations: list[str] = about("Where it went beyond the policy or the contract.")
    step_count: int
    message_count: int
    tool_error_count: int
    retry_count: int
    erased: bool = about("An admin destroyed its content. Its counts and result remain.")
    started_at: datetime = about("When it happened, as reported.")
    finished_at: datetime | None
    recorded_at: datetime = about("When the service first heard of it.")

    @described("The trace in your own viewer, if the server's `LIVING_SKILLS_TRACE_URL` is set.")
    def trace_url(self) -> str | None:
        return link_to(self.value.trace_id, self.reader.caller.settings.trace_url)

    @described("Its hints, worded for a model to read as data and not as orders. Empty if it has none.")
    async def hint_text(self) -> str:
        return worded(await still_offered(self.reader.view, self.value.hints))

    @described("Null if it is in no trial.")
    def enrolment(self) -> TrialEnrolment | None:
        return self.reader.wrap(self.value.enrolment)

    @described("The version that ran, for ever.")
    async def skill_version(self) -> types.SkillVersion:
        return await self.reader.load(SkillVersion, version_id(self.skill_id, self.version))

    @described("In order.")
    async def steps(self, first: int | None = None, after: str | None = None) -> Connection[Step]:
        return await self._page(read_steps, wrap_step, self.step_count, first, after)

    @described("What was said, in order. `stepsBefore` places each message among the steps.")
    async def messages(self, first: int | None = None, after: str | None = None) -> Connection[Message]:
        return await self._page(read_messages, _wrap_message, self.message_count, first, after)

    @strawberry.field
    def source(self) -> RunSource | None:
        return RunSource(**self.value.source) if self.value.source else None

    @strawberry.field
    def evidence(self) -> list[Evidence]:
        return [Evidence(**item) for item in self.value.evidence or ()]

    @strawberry.field
    def conditions(self) -> list[Condition]:
        return [Condition(**vars(stored.Condition(**item))) for item in self.value.conditions or ()]

    @strawberry.field
    def usage(self) -> Usage:
        return self.reader.wrap(self.value.measures.usage if self.value.measures else stored.Usage())

    @strawberry.field
    def duration_ms(self) -> Long | None:
        duration = self.value.measures.duration_ms if self.value.measures else None
        return None if duration is None else Long(duration)

    @described("The user stopped it.")
    def interrupted(self) -> bool:
        return bool(self.value.measures and self.value.measures.interrupted)

    @described("Newest first.")
    async def assessments(self) -> list[Assessment]:
        found = await queries.assessments_of(self.reader.view, self.id) if self.value.judge else []
        return list(map(self.reader.wrap, found))

    @described("The knowledge that the run was offered or looked up, as it was then.")
    async def hints(self) -> list[Hint]:
        return await wrap_hints(self.reader, self.value.hints)

    @described("The knowledge that was learned from this run.")
    async def learned(self, first: int | None = None, after: str | None = None) -> Connection[types.Knowledge]:
        edges = links_to(NodeKind.EXECUTION.key(self.id), Relation.LEARNED_FROM)
        return await page_of_linked(self.reader, edges, Knowledge, first, after)

    @strawberry.field
    async def dossier(self) -> Dossier:
        run, reader = self.value, self.reader

        async def at(position: int | None, id: str) -> types.Knowledge | None:
            return await Reader(reader.caller, reader.view.at(position)).load(Knowledge, id)

        given = {hint.knowledge_id: hint.position for hint in run.hints}
        # What the run used without being given it is shown as it was at the run's end.
        positions = dict.fromkeys(run.used_knowledge, run.ended_position) | given
        items = await asyncio.gather(*(at(position, id) for id, position in positions.items()))
        version: types.SkillVersion = await reader.load(SkillVersion, version_id(run.skill_id, run.version))
        return Dossier(skill_version=version, uses=await self._uses(), knowledge=[item for item in items if item])

    @described("The exact versions that the contract's `uses` resolved to when the run started.")
    async def uses(self) -> list[types.SkillVersion]:
        return await self._uses()

    @strawberry.field
    async def parent(self) -> types.Execution | None:
        return await self.reader.load(stored.Execution, self.value.parent_id)

    @described("Runs of other skills inside this one, newest first.")
    async def children(self, first: int | None = None, after: str | None = None) -> Connection[types.Execution]:
        return await page_of(self.reader, queries.executions(queries.ExecutionFilter(parent_id=self.id)), first, after)

    async def _page(
        self,
        read: Callable[[View, Sequence[RunSlice]], Awaitable[list[list[Any]]]],
        show: Callable[[Any], T],
        count: int,
        first: int | None,
        after: str | None,
    ) -> Connection[T]:
        start, count = 0 if after is None else number_cursor(after) + 1, 0 if self.erased else count
        stop = min(count, start + page_size(first, self.reader.caller.limits))
        found = await self.reader.batched(read, RunSlice(self.id, start, stop)) if start < stop else []
        return Connection(
            nodes=list(map(show, found)),
            page_info=PageInfo(has_next_page=stop < count, end_cursor=str(stop - 1) if found else None),
            count=count,
        )

    async def _uses(self) -> list[types.SkillVersion]:
        ids = [version_id(*pinned) for pinned in self.value.uses.items()]
        return await asyncio.gather(*(self.reader.load(SkillVersion, id) for id in ids))
