"""Builds input objects without looking up their types again for each value."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

from graphql import GraphQLInputObjectType, GraphQLSchema, get_named_type

from app.api.graphql.executing import DEFINITION


def build_inputs_directly(schema: GraphQLSchema) -> None:
    """graphql-core has checked an input by the time that Strawberry turns it into an object."""
    for kind in schema.type_map.values():
        if isinstance(kind, GraphQLInputObjectType):
            build = _builder(kind)
            kind.extensions[DEFINITION].from_input = lambda _cls, values, _context, build=build: build(values)


@cache
def _builder(kind: GraphQLInputObjectType) -> Callable[[Mapping[str, Any]], Any]:
    cls = kind.extensions[DEFINITION].origin
    names = {name: field.extensions[DEFINITION].python_name for name, field in kind.fields.items()}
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
