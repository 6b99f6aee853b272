"""Recalling the knowledge that fits a task."""

import strawberry


@strawberry.type
class RecallQueries:
    pass
