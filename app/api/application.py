"""The ASGI application and its routes."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route, WebSocketRoute

from app.api.errors import error_response
from app.api.graphql.endpoint import GraphQLEndpoint
from app.api.joining import joining_routes
from app.api.well_known import well_known_routes
from app.errors import Refusal
from app.service import Service
from app.store.mongo import DatabaseError


def create_application(service: Service) -> Starlette:
    graphql = GraphQLEndpoint(service)

    async def health(_: Request) -> Response:
        await service.store.ping()
        return JSONResponse({"status": "ok"})

    async def home(_: Request) -> Response:
        return RedirectResponse("graphql")

    async def refuse(_: Request, error: Exception) -> Response:
        return error_response(error)

    origins = service.settings.allowed_origins
    cors = Middleware(CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"])
    return Starlette(
        routes=[
            Route("/graphql", graphql, methods=["GET", "POST"]),
            WebSocketRoute("/graphql", graphql),
            *well_known_routes(service),
            *joining_routes(service),
            Route("/healthz", health),
            Route("/", home),
        ],
        middleware=[cors] if origins else [],
        exception_handlers={Refusal: refuse, DatabaseError: refuse},
    )
