"""Signals."""

import strawberry


@strawberry.type
class SignalQueries:
    pass
