"""Validating packages, and comparing versions."""

import strawberry


@strawberry.type
class InspectionQueries:
    pass
