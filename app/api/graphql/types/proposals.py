"""Proposals."""

from datetime import datetime

import strawberry

from app.api.graphql import types
from app.api.graphql.paging import Connection, page_of_linked
from app.api.graphql.reading import Shown
from app.api.graphql.types.common import Actor, about, described
from app.api.graphql.types.evaluations import ProposalEvaluations
from app.api.graphql.types.signals import ProposalSignals
from app.timeline.provenance import links
from projections import proposals as stored
from projections.executions import Execution
from projections.graph import Relation
from projections.knowledge import Knowledge
from projections.nodes import NodeKind, version_id
from projections.proposals import Bump, ProposalKind, ProposalState
from projections.skills import Skill, SkillVersion


@strawberry.type(description="What should change in a skill, and on what evidence. A person decides.")
class Proposal(Shown[stored.Proposal], ProposalEvaluations, ProposalSignals):
    id: strawberry.ID
    kind: ProposalKind
    state: ProposalState
    problem: str
    expected_effect: str
    bump: Bump
    candidate_version: str | None = about("The version that applying it publishes.")
    created_by: Actor
    created_at: datetime
    decided_by: Actor | None
    decided_at: datetime | None
    decision_reason: str | None = about("Why it was rejected, or the override given when it was applied.")

    @strawberry.field
    async def skill(self) -> types.Skill | None:
        return await self.reader.show(Skill, self.value.skill_id)

    @strawberry.field
    async def base(self) -> types.SkillVersion | None:
        version = self.value.base_version
        return await self.reader.show(SkillVersion, version and version_id(self.value.skill_id, version))

    @described("Null until it is applied.")
    async def published(self) -> types.SkillVersion | None:
        version = self.value.published_version
        return await self.reader.show(SkillVersion, version and version_id(self.value.skill_id, version))

    @described("The runs that it cites.")
    async def executions(self, first: int | None = None, after: str | None = None) -> Connection[types.Execution]:
        return await page_of_linked(
            self.reader, links(NodeKind.PROPOSAL.key(self.id), Relation.CITES), Execution, first, after
        )

    @described("The knowledge that it draws on.")
    async def knowledge(self, first: int | None = None, after: str | None = None) -> Connection[types.Knowledge]:
        source = NodeKind.PROPOSAL.key(self.id)
        return await page_of_linked(self.reader, links(source, Relation.DRAWS_ON), Knowledge, first, after)
