"""`/graphql`: POST and GET, GraphiQL, and subscriptions over WebSocket and SSE."""

import json
from collections.abc import AsyncGenerator, Iterator, Mapping
from functools import partial
from itertools import product
from types import AsyncGeneratorType
from typing import Any, cast

from cross_web import AsyncHTTPRequestAdapter, HTTPException, StarletteRequestAdapter
from pydantic_core import to_json
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState
from strawberry.asgi import ASGIWebSocketAdapter, GraphQL
from strawberry.http import GraphQLRequestData
from strawberry.http.exceptions import NonJsonMessageReceived, NonTextMessageReceived
from strawberry.http.streaming import SSETransport
from strawberry.subscriptions import GRAPHQL_SSE_PROTOCOL, GRAPHQL_TRANSPORT_WS_PROTOCOL

from app.api.errors import error_response
from app.api.graphql.context import Context
from app.api.graphql.schema import schema
from app.api.http import bearer_token, read_json
from app.domain.access.tokens import Secret
from app.domain.service import Service
from app.infra.event_loop import off_loop
from living_skills.errors import InvalidInput, Refusal, Unauthenticated
from living_skills.jsonvalues import parse_json

_FIELDS = {"query": str, "variables": dict, "operationName": str, "extensions": dict}
# What clients and their manuals call the token in `connection_init`, less case, hyphens and underscores.
_TOKEN_NAMES = ("authorization", "authtoken", "accesstoken", "token", "apikey", "xapikey")
_TOKEN_FORM = '{"authorization": "Bearer <token>"}'
_WRONG_SUBPROTOCOL = 4406
_RESULTS = "living_skills.results"


class _RequestAdapter(StarletteRequestAdapter):
    """Keeps Starlette's request, whose body can be streamed, and so cut off at the limit."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.request = request


class _Socket(ASGIWebSocketAdapter):
    """Strawberry's, but it decodes a large message off the event loop, and names the protocol that it wants."""

    async def close(self, code: int, reason: str) -> None:
        if code == _WRONG_SUBPROTOCOL:
            reason = f"Use the subprotocol {GRAPHQL_TRANSPORT_WS_PROTOCOL}, which the npm package graphql-ws speaks."
        await super().close(code, reason)

    async def iter_json(self, *, ignore_parsing_errors: bool = False) -> AsyncGenerator[object, None]:
        while self.ws.application_state != WebSocketState.DISCONNECTED:
            try:
                text = await self.ws.receive_text()
                yield await off_loop(partial(self.view.decode_json, text), on=text)
            except json.JSONDecodeError as error:
                raise NonJsonMessageReceived from error
            except KeyError as error:
                raise NonTextMessageReceived from error
            except WebSocketDisconnect:
                return


class GraphQLEndpoint(GraphQL[Context, None]):
    request_adapter_class = _RequestAdapter
    websocket_adapter_class = _Socket

    def __init__(self, service: Service) -> None:
        super().__init__(
            schema,
            subscription_protocols=(GRAPHQL_TRANSPORT_WS_PROTOCOL, GRAPHQL_SSE_PROTOCOL),
            allowed_origins=service.settings.allowed_origins,
        )
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await super().__call__(scope, receive, send)
            return
        response: Response | WebSocket
        try:
            response = await self.run(Request(scope, receive))
        except ClientDisconnect:
            return
        except HTTPException as error:
            response = error_response(InvalidInput(error.reason), error.status_code)
        except Exception as error:
            response = error_response(error)
        assert isinstance(response, Response)
        try:
            await response(scope, receive, send)
        finally:
            # If a client leaves while a result is on its way, neither library closes the stream. The subscription
            # would go on following the log until the garbage collector found it.
            for stream in (getattr(response, "body_iterator", None), scope.get(_RESULTS)):
                if isinstance(stream, AsyncGeneratorType) and not stream.ag_running:
                    await stream.aclose()

    async def execute_operation(self, request: Request, *others: Any, **named: Any) -> Any:
        results = await super().execute_operation(request, *others, **named)
        if isinstance(results, AsyncGeneratorType):
            request.scope[_RESULTS] = results
        return results

    async def get_context(self, request: Request | WebSocket, response: Response | WebSocket) -> Context:
        token = bearer_token(request.headers.get("authorization"))
        if isinstance(request, WebSocket):
            return Context(self._service, token, "websocket")
        context = Context(self._service, token, "sse" if _wants_sse(request.headers) else "http")
        # GraphiQL is a static page. Its own requests need a token like any other.
        if not self.should_render_graphql_ide(self.request_adapter_class(request)):
            await context.authenticate()
        return context

    async def on_ws_connect(self, context: Context) -> None:
        sent = [*_tokens_in(context.connection_params), *filter(None, [context.token])]
        if not sent:
            raise Unauthenticated(f"No token was sent. Send {_TOKEN_FORM} as the payload of connection_init.")
        # A client may also send a token that is meant for a gateway.
        context.token = next(filter(Secret.parse, sent), sent[0])
        try:
            await context.authenticate()
        except Unauthenticated as refusal:
            raise Unauthenticated(f"{refusal.message} Send {_TOKEN_FORM}.") from None

    async def parse_http_body(self, request: AsyncHTTPRequestAdapter) -> GraphQLRequestData:
        limits = self._service.settings
        fields: Any
        if request.method == "GET":
            fields = self.parse_query_params(request.query_params)
        elif "json" in (request.content_type or ""):
            fields = await read_json(cast(_RequestAdapter, request).request, limits)
        else:
            raise InvalidInput("Send the operation as JSON, with `Content-Type: application/json`.")
        _check_operation(fields)
        return GraphQLRequestData(
            query=fields.get("query"),
            variables=fields.get("variables"),
            operation_name=fields.get("operationName"),
            extensions=fields.get("extensions"),
            protocol="sse" if _wants_sse(request.headers) else "http",
        )

    def encode_json(self, data: object) -> str:
        """Quicker for short messages than the standard library, which alone can write half of a surrogate pair."""
        try:
            return to_json(data, ensure_ascii=True).decode()
        except ValueError:
            return json.dumps(data)

    def decode_json(self, data: str | bytes) -> object:
        """For socket messages and URL parameters. Strawberry answers a JSONDecodeError as a bad request."""
        try:
            value = parse_json(data if isinstance(data, str) else data.decode(), self._service.settings)
            if not isinstance(value, dict):
                raise InvalidInput("Expected an object.")
            if value.get("type") == "connection_init" and not isinstance(value.get("payload"), dict):
                value["payload"] = {"token": value.get("payload")}
            if value.get("type") == "subscribe" and "payload" in value:
                _check_operation(value["payload"])
                if not isinstance(value.get("id"), str):
                    raise InvalidInput("`id` must be a string.")
        except Refusal as refusal:
            raise json.JSONDecodeError(refusal.message, "", 0) from None
        return value


def _wants_sse(headers: Mapping[str, str]) -> bool:
    return SSETransport().accepts(headers.get("accept", ""))


def _tokens_in(payload: dict[str, Any]) -> Iterator[str]:
    """At the top of the payload or under `headers`, with or without `Bearer`."""
    nested = [value for name, value in payload.items() if name.lower() == "headers" and isinstance(value, dict)]
    for wanted, fields in product(_TOKEN_NAMES, [payload, *nested]):
        for name, value in fields.items():
            if name.lower().replace("-", "").replace("_", "") == wanted and isinstance(value, str) and value.strip():
                yield bearer_token(value) or value.strip()


def _check_operation(fields: object) -> None:
    if not isinstance(fields, dict):
        raise InvalidInput('Send one operation as a JSON object: {"query": …, "variables": …}.')
    for name, kind in _FIELDS.items():
        if not isinstance(fields.get(name), kind | None):
            raise InvalidInput(f"`{name}` must be {'a string' if kind is str else 'an object'}.")
