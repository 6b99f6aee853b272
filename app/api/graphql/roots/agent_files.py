"""agent_files."""

import strawberry


@strawberry.type
class AgentFilesQueries:
    pass


@strawberry.type
class AgentFilesMutations:
    pass
