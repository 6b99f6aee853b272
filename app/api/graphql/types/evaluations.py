"""Evaluations."""

import strawberry

from app.api.graphql.reading import Reader
from projections.proposals import Proposal
from projections.skills import Skill, SkillVersion


@strawberry.type
class SkillEvaluations:
    value: strawberry.Private[Skill]
    reader: strawberry.Private[Reader]


@strawberry.type
class VersionEvaluations:
    value: strawberry.Private[SkillVersion]
    reader: strawberry.Private[Reader]


@strawberry.type
class ProposalEvaluations:
    value: strawberry.Private[Proposal]
    reader: strawberry.Private[Reader]
