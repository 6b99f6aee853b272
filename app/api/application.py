"""The ASGI application and its routes."""

from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from starlette.status import WS_1013_TRY_AGAIN_LATER
from starlette.websockets import WebSocket

from app.api.backup import backup_routes
from app.api.console import console_routes
from app.api.errors import error_response, explain
from app.api.graphql.endpoint import GraphQLEndpoint
from app.api.joining import joining_routes
from app.api.mcp.endpoint import MCPEndpoint
from app.api.mcp.wire import PATH as MCP_PATH
from app.api.metrics import Metrics, RelayLag
from app.api.observing import Observing
from app.api.probes import probe_routes
from app.api.rest import rest_routes
from app.api.well_known import well_known_routes
from app.errors import InvalidInput, NotFound, Refusal
from app.service import Service
from app.store.mongo import DatabaseError
from projections.events import excerpt

_CLOSE_REASON_BYTES = 123


def create_application(service: Service, relay_lag: RelayLag | None = None) -> Starlette:
    graphql = GraphQLEndpoint(service)
    metrics = Metrics(service, relay_lag)
    middleware = [Middleware(Observing, service, metrics)]
    if origins := service.settings.allowed_origins:
        shown = ["Retry-After", "X-Request-Id"]
        cors = Middleware(CORSMiddleware, origins, allow_methods=["*"], allow_headers=["*"], expose_headers=shown)
        middleware.insert(0, cors)
    return Starlette(
        routes=[
            Route("/graphql", graphql, methods=["GET", "POST"]),
            WebSocketRoute("/graphql", graphql),
            Route(MCP_PATH, MCPEndpoint(service)),
            *rest_routes(service),
            *well_known_routes(service),
            *joining_routes(service),
            *backup_routes(service),
            *probe_routes(service),
            metrics.route,
            *console_routes(),
        ],
        middleware=middleware,
        exception_handlers={Refusal: _refuse, DatabaseError: _refuse, HTTPException: _no_route},
    )


async def _refuse(connection: Any, error: Exception) -> Any:
    if not isinstance(connection, WebSocket):
        return error_response(error)
    # A socket that is not acknowledged yet has no way to carry an error.
    reason = explain(error).message.encode()[:_CLOSE_REASON_BYTES].decode(errors="ignore")
    return await connection.close(WS_1013_TRY_AGAIN_LATER, reason)


async def _no_route(request: Request, error: Exception) -> Response:
    """In the shape of every other error, so that a program needs only one reader."""
    assert isinstance(error, HTTPException)
    message = f"{request.method} {excerpt(request.scope['path'])}: {error.detail}. Check the address and the method."
    response = error_response((NotFound if error.status_code == 404 else InvalidInput)(message), error.status_code)
    response.headers.update(error.headers or {})
    return response
