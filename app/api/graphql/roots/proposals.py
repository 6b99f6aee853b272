"""Proposing changes, and deciding on them."""

import strawberry

from app.api.graphql.context import Info, parsed
from app.api.graphql.paging import Connection, page_of
from app.api.graphql.types.common import described, idempotency_key, optional
from app.api.graphql.types.proposals import Proposal
from app.evolution import proposals as commands
from projections import proposals as stored
from projections.proposals import Bump, ProposalState


@strawberry.input(description="A file's whole new content, or its removal.")
class FileEditInput:
    path: str
    content: str | None = None
    delete: bool | None = None


@strawberry.input
class ProposeInput:
    skill_id: strawberry.ID
    problem: str
    expected_effect: str
    edits: list[FileEditInput]
    base_version: str | None = optional("The current version unless given.")
    bump: Bump | None = optional("MINOR unless given.")
    execution_ids: list[strawberry.ID] | None = optional("The evidence. An agent needs several runs of the skill.")
    knowledge_ids: list[strawberry.ID] | None = None
    idempotency_key: str | None = idempotency_key()


@strawberry.type
class ProposalQueries:
    @strawberry.field
    async def proposal(self, info: Info, id: strawberry.ID) -> Proposal | None:
        return await info.context.reader.show(stored.Proposal, id)

    @described("Newest first.")
    async def proposals(
        self,
        info: Info,
        skill_id: strawberry.ID | None = None,
        state: ProposalState | None = None,
        first: int | None = None,
        after: str | None = None,
    ) -> Connection[Proposal]:
        return await page_of(info.context.reader, commands.proposals(skill_id, state), first, after)


@strawberry.type
class ProposalMutations:
    @strawberry.mutation
    async def propose(self, info: Info, input: ProposeInput) -> Proposal:
        return info.context.reader.shown(await commands.propose(info.context.caller, parsed(commands.Propose, input)))

    @described("Approves the change and publishes it as a new version.")
    async def apply_proposal(
        self,
        info: Info,
        id: strawberry.ID,
        override_reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> Proposal:
        request = parsed(
            commands.ApplyProposal, id=id, override_reason=override_reason, idempotency_key=idempotency_key
        )
        return info.context.reader.shown(await commands.apply_proposal(info.context.caller, request))

    @strawberry.mutation
    async def reject_proposal(
        self, info: Info, id: strawberry.ID, reason: str, idempotency_key: str | None = None
    ) -> Proposal:
        request = parsed(commands.RejectProposal, id=id, reason=reason, idempotency_key=idempotency_key)
        return info.context.reader.shown(await commands.reject_proposal(info.context.caller, request))
