"""Reading, remembering and judging knowledge."""

from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from app.api.graphql.context import Info, parsed
from app.api.graphql.types.common import described, idempotency_key, optional
from app.api.graphql.types.knowledge import Knowledge
from app.knowledge import commands
from projections import knowledge as stored


@strawberry.input
class RememberInput:
    content: str
    skill_id: strawberry.ID | None = optional("The skill of the cited runs unless given.")
    capability: str | None = None
    context: JSON | None = optional('Where it holds, such as {"service": "billing"}.')
    execution_ids: list[strawberry.ID] | None = optional("The runs that it was learned from.")
    project: str | None = optional("The project of the cited runs unless given.")
    idempotency_key: str | None = idempotency_key()


@strawberry.type
class KnowledgeQueries:
    @described("With `asOf`, the item as recorded by then.")
    async def knowledge(self, info: Info, id: strawberry.ID, as_of: datetime | None = None) -> Knowledge | None:
        return await (await info.context.reader.at(as_of)).show(stored.Knowledge, id)


@strawberry.type
class KnowledgeMutations:
    @described("New knowledge is always PROPOSED. A statement known in this context gains sources instead.")
    async def remember(self, info: Info, input: RememberInput) -> Knowledge:
        item = await commands.remember(info.context.caller, parsed(commands.Remember, input))
        return info.context.reader.shown(item)

    @described("Confirming again is revalidation.")
    async def confirm_knowledge(
        self, info: Info, id: strawberry.ID, reason: str, idempotency_key: str | None = None
    ) -> Knowledge:
        return await _judge(info, commands.Confirm, id, reason, idempotency_key)

    @described("It is no longer true, and is never offered again.")
    async def invalidate_knowledge(
        self, info: Info, id: strawberry.ID, reason: str, idempotency_key: str | None = None
    ) -> Knowledge:
        return await _judge(info, commands.Invalidate, id, reason, idempotency_key)


async def _judge(info: Info, verdict: type[commands.Judge], id: str, reason: str, key: str | None) -> Knowledge:
    request = parsed(verdict, id=id, reason=reason, idempotency_key=key)
    return info.context.reader.shown(await commands.judge(info.context.caller, request))
