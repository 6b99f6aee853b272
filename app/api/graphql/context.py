"""What the resolvers of one request, or one WebSocket, share."""

from dataclasses import dataclass, field, replace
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
    _cached_position: int | None = field(default=None, init=False)

    @property
    def caller(self) -> Caller:
        return self.reader.caller

    async def authenticate(self) -> None:
        caller = await self.service.authenticate(self.token, source="graphql")
        self.reader = Reader(caller, caller.view)

    def read_through_cache(self) -> None:
        """Not for a socket, whose subscriptions share this context and must see each write."""
        if head := self.caller.workspace.last_read_head:
            self._cached_position = head.position
            self.reader = Reader(self.caller, replace(self.caller.view, cache_mark=head.cache_mark))

    async def position(self) -> int:
        """A cached answer is no older than this, so whoever subscribes from here misses nothing."""
        return self._cached_position or await self.caller.workspace.position()

    async def parse(self, request: type[I], **arguments: object) -> I:
        """For a field whose arguments are not simply those of its request. Others use `request_field`."""
        return await parse_request(request, arguments, self.service.settings)


Info = strawberry.Info[Context, None]
