"""Signals."""

import strawberry

from app.api.graphql.reading import Reader
from projections.proposals import Proposal
from projections.skills import Skill


@strawberry.type
class SkillSignals:
    value: strawberry.Private[Skill]
    reader: strawberry.Private[Reader]


@strawberry.type
class ProposalSignals:
    value: strawberry.Private[Proposal]
    reader: strawberry.Private[Reader]
