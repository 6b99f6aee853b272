"""What the resolvers of one request, or one WebSocket, share."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import strawberry

from app.api.graphql.reader import Reader
from app.domain.access.caller import Caller
from app.domain.service import Service
from app.infra.inputs.base import Input
from app.infra.inputs.sizes import parse_request

I = TypeVar("I", bound=Input)  # noqa: E741


@dataclass
class Context:
    service: Service
    token: str | None
    transport: Literal["http", "sse", "websocket"]
    connection_params: dict[str, Any] = field(default_factory=dict)
    # Set by `authenticate`, which runs before any resolver.
    reader: Reader = field(init=False)

    @property
    def caller(self) -> Caller:
        return self.reader.caller

    async def authenticate(self) -> None:
        caller = await self.service.authenticate(self.token, source="graphql")
        self.reader = Reader(caller, caller.view)

    def read_through_cache(self) -> None:
        """Not for a socket, whose subscriptions share this context and must see each write."""
        self.reader = Reader(self.caller, self.caller.workspace.cached_view(self.caller.audience))

    async def parse(self, request: type[I], **arguments: object) -> I:
        """For a field whose arguments are not simply those of its request. Others use `request_field`."""
        return await parse_request(request, arguments, self.service.settings)


Info = strawberry.Info[Context, None]
