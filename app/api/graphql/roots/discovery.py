"""Finding skills by task."""

import strawberry


@strawberry.type
class DiscoveryQueries:
    pass
