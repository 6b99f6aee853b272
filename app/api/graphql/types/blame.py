"""Blame."""

import strawberry

from app.api.graphql.reading import Reader
from projections.skills import SkillVersion


@strawberry.type
class VersionBlame:
    value: strawberry.Private[SkillVersion]
    reader: strawberry.Private[Reader]
