"""library."""

import strawberry


@strawberry.type
class LibraryQueries:
    pass


@strawberry.type
class LibraryMutations:
    pass
