"""The ASGI application and its routes."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute

from app.api.console import console_routes
from app.api.errors import error_response
from app.api.graphql.endpoint import GraphQLEndpoint
from app.api.joining import joining_routes
from app.api.mcp.endpoint import MCPEndpoint
from app.api.mcp.wire import PATH as MCP_PATH
from app.api.rest import rest_routes
from app.api.well_known import well_known_routes
from app.errors import InvalidInput, NotFound, Refusal
from app.service import Service
from app.store.mongo import DatabaseError
from projections.events import excerpt


def create_application(service: Service) -> Starlette:
    graphql = GraphQLEndpoint(service)

    async def health(_: Request) -> Response:
        await service.store.ping()
        return JSONResponse({"status": "ok"})

    async def refuse(_: Request, error: Exception) -> Response:
        return error_response(error)

    origins = service.settings.allowed_origins
    cors = Middleware(CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"])
    return Starlette(
        routes=[
            Route("/graphql", graphql, methods=["GET", "POST"]),
            WebSocketRoute("/graphql", graphql),
            Route(MCP_PATH, MCPEndpoint(service)),
            *rest_routes(service),
            *well_known_routes(service),
            *joining_routes(service),
            Route("/healthz", health),
            *console_routes(),
        ],
        middleware=[cors] if origins else [],
        exception_handlers={Refusal: refuse, DatabaseError: refuse, HTTPException: _no_route},
    )


async def _no_route(request: Request, error: Exception) -> Response:
    """In the shape of every other error, so that a program needs only one reader."""
    assert isinstance(error, HTTPException)
    message = f"{request.method} {excerpt(request.scope['path'])}: {error.detail}. Check the address and the method."
    response = error_response((NotFound if error.status_code == 404 else InvalidInput)(message), error.status_code)
    response.headers.update(error.headers or {})
    return response
