"""What a released frontend relies on is still there. `scripts/refresh-baseline` records a release."""

from pathlib import Path

import pytest
from graphql import (
    FieldNode,
    FragmentSpreadNode,
    NonNullTypeNode,
    NoUnusedFragmentsRule,
    build_schema,
    find_breaking_changes,
    parse,
    print_ast,
    specified_rules,
    validate,
)

from tests.harness import ROOT

HERE = Path(__file__).parent
OPERATIONS = ROOT / "frontend-contract/operations"


@pytest.fixture(scope="module")
def schema():
    return build_schema((ROOT / "schema.graphql").read_text())


def source_of(folder):
    """As one document, because an operation may use another file's fragment."""
    return "\n".join(file.read_text() for file in sorted(folder.glob("*.graphql")))


def fields_of(node, definitions, path=""):
    for selection in node.selection_set.selections if node.selection_set else ():
        if isinstance(selection, FieldNode):
            key = f"{path}.{(selection.alias or selection.name).value}"
            yield f"{key} ({selection.name.value})" if selection.alias else key
            yield from fields_of(selection, definitions, key)
        else:
            fragment = definitions[selection.name.value] if isinstance(selection, FragmentSpreadNode) else selection
            yield from fields_of(fragment, definitions, path)


def promises_of(source):
    """What callers may use, and what they must supply."""
    definitions = {definition.name.value: definition for definition in parse(source).definitions}
    offered, required = set(), set()
    for name, definition in definitions.items():
        offered |= {name, *fields_of(definition, definitions, name)}
        for variable in definition.variable_definitions or ():
            label = f"{name}(${variable.variable.name.value}: {print_ast(variable.type).removesuffix('!')})"
            offered.add(label)
            if isinstance(variable.type, NonNullTypeNode) and variable.default_value is None:
                required.add((name, label))
    return offered, required


def breaks(released, current):
    (offered_then, required_then), (offered, required) = promises_of(released), promises_of(current)
    return [f"{gone} is gone" for gone in sorted(offered_then - offered)] + [
        f"{label} is now required" for name, label in sorted(required - required_then) if name in offered_then
    ]


def problems_of(source, schema):
    # A fragment is exported even if no operation uses it.
    rules = [rule for rule in specified_rules if rule is not NoUnusedFragmentsRule]
    return [error.message for error in validate(schema, parse(source), rules)]


@pytest.mark.parametrize("promised", ["core.graphql", "baseline/schema.graphql"])
def test_the_schema_keeps_what_was_promised(schema, promised):
    changes = find_breaking_changes(build_schema((HERE / promised).read_text()), schema)

    assert [change.description for change in changes] == []


def test_the_operations_fit_the_schema(schema):
    assert problems_of(source_of(OPERATIONS), schema) == []


def test_the_released_operations_are_kept(schema):
    released = HERE / "baseline/operations"

    assert [file.name for file in released.iterdir() if not (OPERATIONS / file.name).exists()] == []
    assert breaks(source_of(released), source_of(OPERATIONS)) == []
    assert problems_of(source_of(released), schema) == []


@pytest.mark.parametrize(
    ("current", "found"),
    [
        ("query A($x: ID, $y: Int) { a { ...F c } } fragment F on T { b } query B($z: ID!) { a }", None),
        ("query B($x: ID) { a { b } }", "A is gone"),
        ("query A($x: ID) { a { c } }", "A.a.b is gone"),
        ("query A($x: ID) { a { b: c } }", "A.a.b is gone"),
        ("query A { a { b } }", "A($x: ID) is gone"),
        ("query A($x: ID!) { a { b } }", "A($x: ID) is now required"),
    ],
)
def test_an_operation_may_only_grow(current, found):
    assert breaks("query A($x: ID) { a { b } }", current)[:1] == ([found] if found else [])
