"""Short cuts through GraphQL execution. Only this module uses the private parts of Strawberry and graphql-core.

What each saves, in processor time beside Strawberry's own executor, with no database or network:

- Plain fields are planned once for each selection, not for every value. A page of 50 items is 3.4 times as quick.
- Subscribers share their answers to an event. Answering 50 of them is 10 times as quick.
- Unused extension hooks are skipped. Delivering a shared answer is 1.2 times as quick.
- Large variables are coerced in a thread. For a run of 10,000 steps, the event loop does 1% of the work that it would.

Whatever a short cut cannot answer, errors included, takes the ordinary way. So a resolver may be called twice, and must
only read unless it is async or takes arguments or `info`.
"""

from asyncio import Future
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from functools import cache, partial
from operator import attrgetter
from types import CoroutineType
from typing import Any, Self, cast

import strawberry
from graphql import (
    DocumentNode,
    ExecutionResult,
    GraphQLEnumType,
    GraphQLField,
    GraphQLList,
    GraphQLObjectType,
    GraphQLOutputType,
    GraphQLScalarType,
    GraphQLSchema,
    OperationDefinitionNode,
    get_nullable_type,
    is_non_null_type,
)
from graphql.execution.collect_fields import FieldDetailsList, GroupedFieldSet
from graphql.pyutils import Path, Undefined
from strawberry.extensions import SchemaExtension
from strawberry.extensions.runner import SchemaExtensionsRunner
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext
from strawberry.schema.schema_converter import GraphQLCoreConverter
from strawberry.types import ExecutionContext
from strawberry.types.field import StrawberryField
from strawberry.utils.await_maybe import await_maybe

from app.api.graphql.reader import Wrapper
from app.api.graphql.types.timeline import Event
from app.infra.event_loop import off_loop
from projections.copying import replace

_NO_HOOKS = nullcontext()
_DEFINITION = GraphQLCoreConverter.DEFINITION_BACKREF

# From an object to a field's value, or from that value to its answer. It raises where the short cut ends.
Step = Callable[[Any], Any]
Plan = dict[str, Step | None]


# Live subscribers are at nearly the same position, so few are needed.
_SHARED_ANSWERS = 64

# By the identity of the operation and the event. Each entry holds both, so that neither identity is used again.
_answers: OrderedDict[Hashable, tuple[Any, object, object]] = OrderedDict()


def _answer_once(
    operation: OperationDefinitionNode, variables: dict[str, Any], event: Wrapper[Any], execute: Callable[[], Any]
) -> Any:
    """Subscribers who select the same of one event share one answer, unless it waited for a read or holds an error."""
    # An event's fields take no arguments, so only `@skip` and `@include` can make use of a variable.
    switches = tuple(item for item in variables.items() if type(item[1]) is bool)
    key = (id(operation), id(event.value), switches, event.reader.view.audience)
    if known := _answers.get(key):
        return ExecutionResult(known[0])
    result = execute()
    if isinstance(result, ExecutionResult) and not result.errors:
        _answers[key] = (result.data, operation, event.value)
        if len(_answers) > _SHARED_ANSWERS:
            _answers.popitem(last=False)
    return result


class _NoShortCut(Exception):
    """The value has to be waited for, or is a null where none may be."""


class Executor(StrawberryGraphQLCoreExecutionContext):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # By the identity of a selection. Each entry holds that too, so that the identity is not used again.
        self._plans: dict[int, tuple[Plan, GroupedFieldSet]] = {}

    def __copy__(self) -> Self:
        """One is made for each event of each subscriber."""
        return replace(self)  # type: ignore[type-var]

    def execute_operation(self, serially: bool | None = None) -> Any:
        execute = partial(super().execute_operation, serially)
        if isinstance(self.root_value, Event):
            return _answer_once(self.operation, self.variable_values.coerced, self.root_value, execute)
        return execute()

    def execute_fields(
        self, parent_type: GraphQLObjectType, source: Any, path: Path | None, grouped: GroupedFieldSet, context: Any
    ) -> Any:
        # Root fields take `info`, and a subscription selects them anew for each event.
        if path is None:
            return super().execute_fields(parent_type, source, path, grouped, context)
        results, others = {}, {}
        for key, answer in self._plan(parent_type, grouped).items():
            try:
                value = results[key] = answer(source) if answer else Undefined
            except Exception:
                value = results[key] = Undefined
            if value is Undefined:
                others[key] = grouped[key]
        if not others:
            return results
        rest = super().execute_fields(parent_type, source, path, others, context)
        if isinstance(rest, dict):
            return results | rest

        async def completed() -> dict[str, Any]:
            return results | await rest

        return completed()

    def _plan(self, parent: GraphQLObjectType, grouped: GroupedFieldSet) -> Plan:
        if id(grouped) not in self._plans:
            self._plans[id(grouped)] = {key: self._field_step(parent, one) for key, one in grouped.items()}, grouped
        return self._plans[id(grouped)][0]

    def _field_step(self, parent: GraphQLObjectType, details: FieldDetailsList) -> Step | None:
        name = details[0].node.name.value
        if name == "__typename":
            return lambda _: parent.name
        read = _plain_fields(parent).get(name)
        return read and self._null_checked_step(parent.fields[name].type, details, read)

    def _null_checked_step(self, kind: GraphQLOutputType, details: FieldDetailsList, read: Step) -> Step | None:
        convert, may_be_null = self._value_step(get_nullable_type(kind), details), not is_non_null_type(kind)
        if convert is None:
            return None

        def complete(source: Any) -> Any:
            if (value := read(source)) is not None:
                return convert(value)
            if may_be_null:
                return None
            raise _NoShortCut

        return complete

    def _value_step(self, kind: object, details: FieldDetailsList) -> Step | None:
        """For a value that is not null. None unless all that is selected of it has a short cut."""
        if isinstance(kind, GraphQLScalarType | GraphQLEnumType):
            return kind.coerce_output_value
        if isinstance(kind, GraphQLList):
            item = self._null_checked_step(kind.of_type, details, lambda value: value)
            return item and (lambda values: list(map(item, _not_awaitable(values))))
        if not isinstance(kind, GraphQLObjectType):
            return None
        plan = self._plan(kind, self.collect_subfields(kind, details).grouped_field_set)
        answers = [(key, answer) for key, answer in plan.items() if answer]

        def convert(value: Any) -> dict[str, Any]:
            _not_awaitable(value)
            return {key: answer(value) for key, answer in answers}

        return convert if len(answers) == len(plan) else None


class _ExtensionsRunner(SchemaExtensionsRunner):
    """Skips the hooks that the only extension, in validation.py, lacks. Two would run for each event delivered."""

    def operation(self) -> Any:
        return _NO_HOOKS

    def executing(self) -> Any:
        return _NO_HOOKS

    def on_stream_result(self, result: object) -> Any:
        return _NO_HOOKS

    async def get_extensions_results(self, ctx: ExecutionContext) -> dict[str, Any]:
        return {}


class FastSchema(strawberry.Schema):
    def _get_execute_function(self) -> Callable[..., Any]:
        return _execute

    def create_extensions_runner(
        self, execution_context: ExecutionContext, extensions: list[SchemaExtension]
    ) -> _ExtensionsRunner:
        return _ExtensionsRunner(execution_context, extensions)


def core_schema(schema: strawberry.Schema) -> GraphQLSchema:
    """Strawberry has no public name for it, and validating with our own limits needs it."""
    return schema._schema


async def _execute(
    schema: GraphQLSchema,
    document: DocumentNode,
    *,
    variable_values: dict[str, Any] | None,
    executor_class: type[Executor],
    **options: Any,
) -> Any:
    """As graphql-core's, but large variables are checked and converted off the event loop."""
    build = partial(executor_class.build, schema, document, raw_variable_values=variable_values, **options)
    executor = await off_loop(build, on=variable_values)
    if isinstance(executor, list):
        return ExecutionResult(None, errors=executor)
    try:
        return await await_maybe(executor.execute_operation())
    finally:
        # They refer back to it, so the request's variables would stay in memory until the next garbage collection.
        executor.async_helpers = None  # type: ignore[assignment]


def _not_awaitable(value: Any) -> Any:
    """A resolver that is not async may still return something to wait for."""
    if type(value) is CoroutineType:
        value.close()
        raise _NoShortCut
    if isinstance(value, Future):
        raise _NoShortCut
    return value


@cache
def _plain_fields(parent: GraphQLObjectType) -> dict[str, Step]:
    """Those that take no arguments and are not async."""
    return {name: read for name, field in parent.fields.items() if (read := _reader(parent, field))}


def _reader(parent: GraphQLObjectType, field: GraphQLField) -> Step | None:
    definition: StrawberryField | None = field.extensions.get(_DEFINITION)
    if definition is None or definition.is_async or definition.extensions or field.args:
        return None
    resolver, name = definition.base_resolver, definition.python_name
    if resolver is None:
        cls = parent.extensions[_DEFINITION].origin
        # `Wrapper.__getattr__` finds the same, but only after a failed look-up.
        return attrgetter(f"value.{name}" if issubclass(cls, Wrapper) and not hasattr(cls, name) else name)
    return cast(Step, resolver.wrapped_func) if resolver.self_parameter and not resolver.info_parameter else None
