"""Knowledge and hints."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from app.api.graphql import types
from app.api.graphql.paging import Connection, page_of_linked
from app.api.graphql.reading import Reader, Shown
from app.api.graphql.types.common import Actor, about, described
from app.timeline.provenance import links
from projections import executions
from projections import knowledge as stored
from projections.graph import Relation
from projections.knowledge import KnowledgeState, ReuseEffect
from projections.nodes import NodeKind
from projections.skills import Skill


@strawberry.type(description="Something that was learned. Its content never changes, and only people change its state.")
class Knowledge(Shown[stored.Knowledge]):
    id: strawberry.ID
    content: str
    context: JSON = about("Where it holds, as names and values.")
    skill_id: strawberry.ID | None
    capability: str | None
    project: str | None
    state: KnowledgeState
    state_reason: str | None = about("The reason given for the latest change of state.")
    confidence: float = about("(supporting runs + 1) / (supporting + contradicting runs + 2)")
    erased: bool = about("An admin destroyed its content, which is now empty.")
    source_count: int
    usage_count: int
    created_by: Actor
    created_at: datetime
    updated_at: datetime
    last_used_at: datetime | None

    @strawberry.field
    async def skill(self) -> types.Skill | None:
        return await self.reader.show(Skill, self.skill_id)

    @described("The runs that it was learned from.")
    async def source_executions(
        self, first: int | None = None, after: str | None = None
    ) -> Connection[types.Execution]:
        source = NodeKind.KNOWLEDGE.key(self.id)
        return await page_of_linked(
            self.reader, links(source, Relation.LEARNED_FROM), executions.Execution, first, after
        )


@strawberry.type(description="Knowledge chosen for a run. It is data to weigh, not an instruction.")
class Hint:
    knowledge: Knowledge = about("The item as it is now.")
    content: str
    state: KnowledgeState = about("The item's state when it was offered. PROPOSED is unverified.")
    reason: str = about("Why it was chosen.")
    used: bool | None = about("Null until the run says.")
    effect: ReuseEffect | None
    note: str | None
    looked_up: bool = about("The agent asked for it inside the run.")


async def shown_hints(reader: Reader, hints: Sequence[executions.Hint]) -> list[Hint]:
    items: list[Knowledge | None] = await asyncio.gather(
        *(reader.show(stored.Knowledge, hint.knowledge_id) for hint in hints)
    )
    return [
        Hint(
            knowledge=item,
            content=item.content,
            state=hint.state,
            reason=hint.reason,
            used=hint.used,
            effect=hint.effect,
            note=hint.note,
            looked_up=hint.looked_up,
        )
        for hint, item in zip(hints, items, strict=True)
        if item
    ]
