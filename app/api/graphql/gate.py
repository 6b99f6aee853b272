"""What every operation passes before its resolvers run: a token, the limits, and validation."""

from collections.abc import AsyncIterator, Iterator
from contextlib import nullcontext
from functools import lru_cache
from typing import Any

from graphql import (
    DocumentNode,
    GraphQLError,
    GraphQLSchema,
    GraphQLSyntaxError,
    OperationType,
    get_operation_ast,
    parse,
    validate,
)
from strawberry.extensions import SchemaExtension
from strawberry.extensions.runner import SchemaExtensionsRunner
from strawberry.types import ExecutionContext

from app.api.graphql.context import Context
from app.api.graphql.cost import check_cost
from app.api.graphql.list_sizes import check_list_sizes
from app.errors import InvalidInput, LimitExceeded
from app.limits import Limits

# Longer documents carry their data inline and rarely come twice.
_CACHED_LENGTH = 16_000
_NO_HOOKS = nullcontext()


class Gate(SchemaExtension):
    async def on_validate(self) -> AsyncIterator[None]:
        """Validation is the one step where Strawberry takes errors alike over every transport."""
        operation = self.execution_context
        context: Context = operation.context
        try:
            # An HTTP request was authenticated before its body was read. A socket outlives a revocation.
            if context.transport == "websocket":
                await context.authenticate()
            operation.pre_execution_errors = list(self._errors) or self._check_operation()
        except Exception as error:
            operation.pre_execution_errors = [GraphQLError(str(error), original_error=error)]
        yield

    def on_parse(self) -> Iterator[None]:
        operation = self.execution_context
        limits = operation.context.service.settings
        query = operation.query or ""
        self._errors: tuple[GraphQLError, ...]
        try:
            check = _checked if len(query) <= _CACHED_LENGTH else _checked.__wrapped__
            schema = operation.schema._schema
            operation.graphql_document, self._errors = check(schema, query, limits.max_query_tokens)
        except GraphQLSyntaxError as error:
            self._refuse(_limit_behind(error, limits) or error)
        except RecursionError:
            self._refuse(limits.exceeded("max_query_depth", "The depth of the query"))
        yield

    def _refuse(self, error: Exception) -> None:
        """A stand-in document carries the error on to validation."""
        operation = self.execution_context
        operation.graphql_document, operation._provided_operation_name = parse("{ __typename }"), None
        self._errors = (error if isinstance(error, GraphQLError) else GraphQLError(str(error), original_error=error),)

    def _check_operation(self) -> list[GraphQLError]:
        operation = self.execution_context
        document = operation.graphql_document
        chosen = document and get_operation_ast(document, operation.operation_name)
        if document and chosen:
            if chosen.operation is OperationType.SUBSCRIPTION and operation.context.transport == "http":
                raise InvalidInput("A subscription needs a WebSocket, or `Accept: text/event-stream`.")
            variables = operation.variables if isinstance(operation.variables, dict) else {}
            schema, limits = operation.schema._schema, operation.context.service.settings
            check_cost(schema, document, chosen, variables, limits)
            check_list_sizes(schema, chosen, variables, limits)
        return []


class GateRunner(SchemaExtensionsRunner):
    """Skips the hooks that the gate, the only extension, does not have. Two come with each event of each subscriber."""

    def operation(self) -> Any:
        return _NO_HOOKS

    def executing(self) -> Any:
        return _NO_HOOKS

    def on_stream_result(self, result: object) -> Any:
        return _NO_HOOKS

    async def get_extensions_results(self, ctx: ExecutionContext) -> dict[str, Any]:
        return {}


def _limit_behind(error: GraphQLSyntaxError, limits: Limits) -> LimitExceeded | None:
    if "nested too deeply" in error.message:
        return limits.exceeded("max_query_depth", "The depth of the query")
    if "Parsing aborted" in error.message:
        return limits.exceeded("max_query_tokens", "The number of tokens in the query")
    return None


@lru_cache(maxsize=512)
def _checked(schema: GraphQLSchema, query: str, max_tokens: int) -> tuple[DocumentNode, tuple[GraphQLError, ...]]:
    document = parse(query, max_tokens=max_tokens)
    return document, tuple(validate(schema, document))
