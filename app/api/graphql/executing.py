"""Short cuts through GraphQL execution, for the fields and inputs that need none of its generality.

Strawberry and graphql-core work out a field's type, arguments and context again for every value. Here that is done
once. Whatever a short cut cannot answer, errors included, takes the ordinary way.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from operator import attrgetter
from typing import Any, cast

from graphql import (
    GraphQLField,
    GraphQLInputObjectType,
    GraphQLLeafType,
    GraphQLObjectType,
    GraphQLSchema,
    get_named_type,
    get_nullable_type,
    is_leaf_type,
    is_non_null_type,
)
from graphql.pyutils import Path, Undefined
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext
from strawberry.schema.schema_converter import GraphQLCoreConverter
from strawberry.types.field import StrawberryField

from app.api.graphql.fanout import answer_once
from app.api.graphql.types.timeline import Event

_DEFINITION = GraphQLCoreConverter.DEFINITION_BACKREF

Read = Callable[[Any], Any]


class Executor(StrawberryGraphQLCoreExecutionContext):
    def execute_operation(self, serially: bool | None = None) -> Any:
        execute = partial(super().execute_operation, serially)
        if isinstance(self.root_value, Event):
            return answer_once(self.operation, self.variable_values.coerced, self.root_value, execute)
        return execute()

    def execute_fields(
        self, parent_type: GraphQLObjectType, source: Any, path: Path | None, grouped: Any, context: Any
    ) -> Any:
        plain = _plain_fields(parent_type)
        results, others = {}, {}
        for key, details in grouped.items():
            read = plain.get(details[0].node.name.value)
            try:
                value = results[key] = read(source) if read else Undefined
            except Exception:
                value = results[key] = Undefined
            if value is Undefined:
                others[key] = details
        if not others:
            return results
        rest = super().execute_fields(parent_type, source, path, others, context)
        if isinstance(rest, dict):
            return results | rest

        async def completed() -> dict[str, Any]:
            return results | await rest

        return completed()


@cache
def _plain_fields(parent: GraphQLObjectType) -> dict[str, Read]:
    """The scalars and enums of a type that take no arguments and do not wait."""
    return {
        name: _completing(read, field)
        for name, field in parent.fields.items()
        if is_leaf_type(get_nullable_type(field.type)) and (read := _reader(field))
    }


def _reader(field: GraphQLField) -> Read | None:
    definition: StrawberryField | None = field.extensions.get(_DEFINITION)
    if definition is None or definition.is_async or definition.extensions or field.args:
        return None
    resolver = definition.base_resolver
    if resolver is None:
        return attrgetter(definition.python_name)
    return cast(Read, resolver.wrapped_func) if resolver.self_parameter and not resolver.info_parameter else None


def _completing(read: Read, field: GraphQLField) -> Read:
    leaf = cast(GraphQLLeafType, get_nullable_type(field.type))
    coerce, absent = leaf.coerce_output_value, Undefined if is_non_null_type(field.type) else None

    def complete(source: Any) -> Any:
        value = read(source)
        return absent if value is None else coerce(value)

    return complete


def build_inputs_directly(schema: GraphQLSchema) -> None:
    """graphql-core has checked an input by the time that Strawberry turns it into an object."""
    for kind in schema.type_map.values():
        if isinstance(kind, GraphQLInputObjectType):
            build = _builder(kind)
            kind.extensions[_DEFINITION].from_input = lambda _cls, values, _context, build=build: build(values)


@cache
def _builder(kind: GraphQLInputObjectType) -> Read:
    cls = kind.extensions[_DEFINITION].origin
    names = {name: field.extensions[_DEFINITION].python_name for name, field in kind.fields.items()}
    nested = dict(_nested(kind))

    def build(values: Mapping[str, Any]) -> Any:
        fields = dict.fromkeys(names.values())
        for name, value in values.items():
            fields[names[name]] = _built(nested[name], value) if name in nested else value
        return cls(**fields)

    return build


def _nested(kind: GraphQLInputObjectType) -> Iterator[tuple[str, GraphQLInputObjectType]]:
    for name, field in kind.fields.items():
        if isinstance(inner := get_named_type(field.type), GraphQLInputObjectType):
            yield name, inner


def _built(kind: GraphQLInputObjectType, value: Any) -> Any:
    if isinstance(value, list):
        return [_built(kind, item) for item in value]
    return None if value is None else _builder(kind)(value)
