"""The executor's short cuts must answer as Strawberry alone does, errors and the order of keys included."""

import asyncio
import enum
import json
import random

import pytest
import strawberry

from app.api.graphql.fast_path import Executor


@strawberry.enum
class Colour(enum.Enum):
    RED = "red"


@strawberry.type
class Tree:
    number: int
    colour: Colour = Colour.RED

    @strawberry.field
    def odd(self) -> str | None:
        return "odd" if self.number % 2 else None

    @strawberry.field
    def null_at_seven(self) -> str:
        return None if self.number == 7 else "fine"

    @strawberry.field
    def fails_at_five(self) -> int | None:
        return 10 // (self.number - 5)

    @strawberry.field
    def numbers(self) -> list[list[int | None]]:
        return [[self.number, None], [2**40] * (self.number == 4)]

    @strawberry.field
    def times(self, by: int = 2) -> int:
        return self.number * by

    @strawberry.field
    def children(self) -> list["Tree"] | None:
        return [Tree(number=self.number * 2 + side) for side in (0, 1)] if self.number < 6 else None

    @strawberry.field
    def next(self) -> "Tree":
        following = Tree(number=self.number + 1)
        return following if self.number % 3 else asyncio.sleep(0, following)

    @strawberry.field
    async def later(self) -> "Tree | None":
        return Tree(number=self.number + 2)


@strawberry.type
class Query:
    @strawberry.field
    def tree(self) -> Tree | None:
        return Tree(number=1)


LEAVES = ["number", "colour", "odd", "nullAtSeven", "failsAtFive", "numbers", "times", "__typename", "alias: number"]
LEAVES += ["skipped: odd @skip(if: $yes)", "... on Tree { odd colour }"]


def selection(chance, depth):
    branches = chance.choices(["children", "children", "next", "later"], k=chance.randint(1, 2) if depth else 0)
    fields = [*chance.sample(LEAVES, 2), *(f"{name} {selection(chance, depth - 1)}" for name in branches)]
    chance.shuffle(fields)
    return f"{{ {' '.join(fields)} }}"


@pytest.mark.parametrize("depth", [1, 2, 3])
async def test_random_queries_get_the_ordinary_answer(depth):
    ordinary, ours = strawberry.Schema(Query), strawberry.Schema(Query, execution_context_class=Executor)
    chance = random.Random(depth)
    for _ in range(30):
        query = f"query($yes: Boolean!) {{ tree @include(if: $yes) {selection(chance, depth)} }}"
        expected, got = [await schema.execute(query, {"yes": True}) for schema in (ordinary, ours)]

        assert "tree" in expected.data
        assert json.dumps(got.data) == json.dumps(expected.data), query
        assert sorted(map(repr, got.errors or ())) == sorted(map(repr, expected.errors or ())), query


def test_a_skill_that_was_just_read_is_seen_to_change_by_a_mutation_and_by_the_next_query(ws):
    read = '{ skill(id: "deploy") { archived } skills { nodes { id } } }'
    run = ws.agent.record()
    assert ws.admin(read) == {"skill": {"archived": False}, "skills": {"nodes": [{"id": "deploy"}]}}

    changed = ws.admin(
        """mutation($run: ID!) { archiveSkill(id: "deploy", reason: "Unused.") { id }
          remember(input: {skillId: "deploy", content: "Gone.", executionIds: [$run]}) { skill { archived } } }""",
        run=run,
    )

    assert changed["remember"] == {"skill": {"archived": True}}
    assert ws.admin(read) == {"skill": {"archived": True}, "skills": {"nodes": []}}


def test_the_position_in_an_answer_is_not_ahead_of_its_skills(ws):
    query = '{ status { position } skill(id: "deploy") { archived } }'
    before = ws.admin(query)["status"]["position"]

    def slow_body():
        yield b" "
        ws.operator('mutation { archiveSkill(id: "deploy", reason: "Unused.") { id } }')
        yield json.dumps({"query": query}).encode()

    answer = ws.admin.http.post("/graphql", content=slow_body()).json()["data"]

    assert answer["skill"]["archived"] or answer["status"]["position"] == before
