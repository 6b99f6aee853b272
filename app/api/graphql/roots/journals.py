"""journals."""

import strawberry


@strawberry.type
class JournalsQueries:
    pass


@strawberry.type
class JournalsMutations:
    pass
