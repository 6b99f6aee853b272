"""Reading and reporting runs."""

from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from app.api.graphql.context import Info, parsed, parsed_or_refused
from app.api.graphql.paging import Connection, page_of
from app.api.graphql.reading import Shown
from app.api.graphql.types.common import ItemError, about, described, idempotency_key, optional
from app.api.graphql.types.executions import EnvironmentInput, Execution, ExecutionFilter
from app.executions import commands, queries, requests
from projections import executions as stored
from projections.executions import ExecutionResult


@strawberry.input
class StepInput:
    tool: str
    input: JSON | None = None
    output: JSON | None = None
    error: str | None = None


@strawberry.input
class HintOutcomeInput:
    knowledge_id: strawberry.ID
    used: bool
    note: str | None = None


@strawberry.input
class Opening:
    skill_id: strawberry.ID
    version: str | None = optional("The current version unless given.")
    capability: str | None = None
    task: str | None = None
    inputs: JSON | None = None
    context: JSON | None = optional('Names and values that say where it runs, such as {"service": "billing"}.')
    project: str | None = None
    environment: EnvironmentInput | None = None
    parent_id: strawberry.ID | None = optional("The run that this one is part of. Its `uses` choose the version.")
    started_at: datetime | None = optional("Now unless given.")
    external_id: str | None = optional(
        "A second report with this id, skill and project adds nothing, whoever sends it."
    )


@strawberry.input
class Closing:
    result: ExecutionResult
    outputs: JSON | None = None
    error: str | None = None
    finished_at: datetime | None = optional("Now unless given.")
    hints: list[HintOutcomeInput] | None = optional("What the run did with the knowledge that it had.")


@strawberry.input
class StartExecutionInput(Opening):
    observed: bool | None = optional("The run has begun whatever the answer is: mark it instead of refusing it.")
    idempotency_key: str | None = idempotency_key()


@strawberry.input
class FinishExecutionInput(Closing):
    execution_id: strawberry.ID
    idempotency_key: str | None = idempotency_key()


@strawberry.input
class RecordExecutionInput(Closing, Opening):
    steps: list[StepInput] | None = None
    idempotency_key: str | None = idempotency_key()


@strawberry.type
class RecordedExecution(Shown[commands.Recorded]):
    duplicate: bool = about("A run with this `externalId` was there already.")

    @strawberry.field
    async def execution(self) -> Execution | None:
        return await self.reader.show(stored.Execution, self.value.id)

    @strawberry.field
    def error(self) -> ItemError | None:
        return ItemError.of(self.value.error)


@strawberry.type
class ExecutionQueries:
    @strawberry.field
    async def execution(self, info: Info, id: strawberry.ID, as_of: datetime | None = None) -> Execution | None:
        return await (await info.context.reader.at(as_of)).show(stored.Execution, id)

    @described("Newest first.")
    async def executions(
        self,
        info: Info,
        filter: ExecutionFilter | None = None,
        first: int | None = None,
        after: str | None = None,
    ) -> Connection[Execution]:
        only = parsed(queries.ExecutionFilter, filter)
        return await page_of(info.context.reader, queries.executions(only), first, after)


@strawberry.type
class ExecutionMutations:
    @described("Pins a run to a version and offers it hints, unless preflight refuses it.")
    async def start_execution(self, info: Info, input: StartExecutionInput) -> Execution:
        request = parsed(requests.StartExecution, input)
        return info.context.reader.shown(await commands.start_execution(info.context.caller, request))

    @strawberry.mutation
    async def record_steps(
        self,
        info: Info,
        execution_id: strawberry.ID,
        steps: list[StepInput],
        idempotency_key: str | None = None,
    ) -> Execution:
        request = parsed(requests.RecordSteps, execution_id=execution_id, steps=steps, idempotency_key=idempotency_key)
        return info.context.reader.shown(await commands.record_steps(info.context.caller, request))

    @strawberry.mutation
    async def finish_execution(self, info: Info, input: FinishExecutionInput) -> Execution:
        request = parsed(requests.FinishExecution, input)
        return info.context.reader.shown(await commands.finish_execution(info.context.caller, request))

    @described("Records a finished run, whole or not at all.")
    async def record_execution(self, info: Info, input: RecordExecutionInput) -> Execution:
        request = parsed(requests.RecordExecution, input)
        return info.context.reader.shown(await commands.record_execution(info.context.caller, request))

    @described("One result for each run, in order. A bad one does not stop the rest.")
    async def record_executions(self, info: Info, inputs: list[RecordExecutionInput]) -> list[RecordedExecution]:
        batch = [parsed_or_refused(requests.RecordExecution, input) for input in inputs]
        return list(map(info.context.reader.shown, await commands.record_executions(info.context.caller, batch)))
