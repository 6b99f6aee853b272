"""Evaluations."""

import strawberry


@strawberry.type
class EvaluationQueries:
    pass


@strawberry.type
class EvaluationMutations:
    pass
