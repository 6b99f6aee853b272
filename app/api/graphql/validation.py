"""What every operation passes before its resolvers run: a token, the limits, and validation."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator

from graphql import (
    DocumentNode,
    FieldNode,
    GraphQLError,
    GraphQLSchema,
    GraphQLSyntaxError,
    NameNode,
    OperationDefinitionNode,
    OperationType,
    OverlappingFieldsCanBeMergedRule,
    SelectionSetNode,
    Visitor,
    get_operation_ast,
    parse,
    specified_rules,
    validate,
    visit,
)
from graphql.validation.rules import overlapping_fields_can_be_merged
from graphql.validation.validate import ValidationAbortedError
from strawberry.extensions import SchemaExtension

from app.api.graphql.context import Context
from app.api.graphql.cost import check_cost, check_list_sizes
from app.api.graphql.fast_path import core_schema
from app.infra.event_loop import off_loop
from living_skills.errors import InvalidInput, LimitExceeded
from living_skills.excerpts import excerpt
from living_skills.limits import Limits

# Longer documents carry their data inline and rarely come twice.
_CACHED_LENGTH = 16_000
_CACHED_DOCUMENTS = 512
_MOST_ERRORS = 100
_UNITS_OF_A_COMPARISON = 2
_OTHER_RULES = [rule for rule in specified_rules if rule is not OverlappingFieldsCanBeMergedRule]

_Checked = tuple[DocumentNode, tuple[GraphQLError, ...]]
# The most recently used is the last.
_cache: dict[tuple[str, int, int], _Checked] = {}


class OperationValidation(SchemaExtension):
    async def on_validate(self) -> AsyncIterator[None]:
        """Validation is the one step where Strawberry takes errors alike over every transport."""
        operation = self.execution_context
        context: Context = operation.context
        try:
            # An HTTP request was authenticated before its body was read. A socket outlives a revocation.
            if context.transport == "websocket":
                await context.authenticate()
            operation.pre_execution_errors = list(self._errors) or await off_loop(
                self._check_operation, on=operation.variables
            )
        except Exception as error:
            operation.pre_execution_errors = [GraphQLError(str(error), original_error=error)]
        yield

    async def on_parse(self) -> AsyncIterator[None]:
        operation = self.execution_context
        limits = operation.context.service.settings
        query = operation.query or ""
        self._errors: tuple[GraphQLError, ...]
        try:
            operation.graphql_document, self._errors = await _checked(core_schema(operation.schema), query, limits)
        except GraphQLSyntaxError as error:
            self._refuse(_limit_behind(error, limits) or error)
        except RecursionError:
            self._refuse(limits.exceeded("max_query_depth", "The depth of the query"))
        yield

    def _refuse(self, error: Exception) -> None:
        """A stand-in document carries the error on to validation."""
        operation = self.execution_context
        name = operation.operation_name
        stand_in = OperationDefinitionNode(
            operation=OperationType.QUERY,
            name=NameNode(value=name) if name else None,
            selection_set=SelectionSetNode(selections=()),
        )
        operation.graphql_document = DocumentNode(definitions=(stand_in,))
        self._errors = (error if isinstance(error, GraphQLError) else GraphQLError(str(error), original_error=error),)

    def _check_operation(self) -> list[GraphQLError]:
        operation = self.execution_context
        document = operation.graphql_document
        chosen = document and get_operation_ast(document, operation.operation_name)
        if document and chosen:
            if chosen.operation is OperationType.SUBSCRIPTION and operation.context.transport == "http":
                raise InvalidInput("A subscription needs a WebSocket, or `Accept: text/event-stream`.")
            variables = operation.variables if isinstance(operation.variables, dict) else {}
            schema, limits = core_schema(operation.schema), operation.context.service.settings
            check_cost(schema, document, chosen, variables, limits)
            check_list_sizes(schema, chosen, variables, limits)
            if chosen.operation is OperationType.QUERY and operation.context.transport == "http":
                operation.context.read_through_cache()
        return []


def _limit_behind(error: GraphQLSyntaxError, limits: Limits) -> LimitExceeded | None:
    if "nested too deeply" in error.message:
        return limits.exceeded("max_query_depth", "The depth of the query")
    if "Parsing aborted" in error.message:
        return limits.exceeded("max_query_tokens", "The number of tokens in the query")
    return None


async def _checked(schema: GraphQLSchema, query: str, limits: Limits) -> _Checked:
    """In a thread, since even a short document can take a second to validate."""
    if len(query) > _CACHED_LENGTH:
        return await asyncio.to_thread(_check, schema, query, limits)
    key = (query, limits.max_query_tokens, limits.max_query_comparisons)
    checked = _cache.pop(key) if key in _cache else await asyncio.to_thread(_check, schema, query, limits)
    # Of those who ask at once, all get the first one's document: subscribers share answers by its identity.
    checked = _cache.setdefault(key, checked)
    if len(_cache) > _CACHED_DOCUMENTS:
        del _cache[next(iter(_cache))]
    return checked


def _check(schema: GraphQLSchema, query: str, limits: Limits) -> _Checked:
    document = parse(query, max_tokens=limits.max_query_tokens)
    return document, tuple(_errors_in(schema, document, limits))


def _errors_in(schema: GraphQLSchema, document: DocumentNode, limits: Limits) -> list[GraphQLError]:
    """Where graphql-core only says that it gave up, this says why."""
    # graphql-core documents this assignment as the way to set the budget.
    overlapping_fields_can_be_merged.MAX_COMPLEXITY_BUDGET = _UNITS_OF_A_COMPARISON * limits.max_query_comparisons
    errors = validate(schema, document, max_errors=_MOST_ERRORS)
    if not _gave_up(errors):
        return errors
    if len(errors) > _MOST_ERRORS:
        return [*errors[:-1], GraphQLError(f"The query has more errors than these {_MOST_ERRORS}. Mend them first.")]
    refusal = _cause(schema, document, limits)
    return [*errors[:-1], GraphQLError(refusal.message, original_error=refusal)]


def _gave_up(errors: list[GraphQLError]) -> bool:
    return bool(errors) and isinstance(errors[-1], ValidationAbortedError)


def _cause(schema: GraphQLSchema, document: DocumentNode, limits: Limits) -> LimitExceeded:
    """One rule has a budget. The others give up only when the interpreter's stack runs out."""
    others = validate(schema, document, _OTHER_RULES, max_errors=_MOST_ERRORS)
    if _gave_up(others) and len(others) <= _MOST_ERRORS:
        return limits.exceeded("max_query_depth", "The depth of fragments that spread each other")
    names = _FieldNames()
    visit(document, names)
    [(name, count)] = names.counts.most_common(1) or [("", 0)]
    repeats = f"The query selects `{excerpt(name)}` {count:,} times. " if count > 1 else ""
    what = "Fields of one name in one place, and fragments, are compared in pairs, and the number of pairs"
    return limits.exceeded("max_query_comparisons", repeats + what)


class _FieldNames(Visitor):
    def __init__(self) -> None:
        super().__init__()
        self.counts: Counter[str] = Counter()

    def enter_field(self, node: FieldNode, *_: object) -> None:
        self.counts[(node.alias or node.name).value] += 1
