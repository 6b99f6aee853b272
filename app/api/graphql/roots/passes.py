"""passes."""

import strawberry


@strawberry.type
class PassesQueries:
    pass


@strawberry.type
class PassesMutations:
    pass
