"""Spending."""

import strawberry


@strawberry.type
class SpendingQueries:
    pass
