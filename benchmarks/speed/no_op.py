"""The least that a Strawberry server can do, on the listening socket whose descriptor is the argument."""

import socket
import sys

import strawberry
import uvicorn
import uvloop
from strawberry.asgi import GraphQL
from strawberry.extensions import ParserCache, ValidationCache


@strawberry.type
class Query:
    @strawberry.field
    def ok(self) -> bool:
        return True


if __name__ == "__main__":
    application = GraphQL(strawberry.Schema(Query, extensions=[ParserCache, ValidationCache]))
    config = uvicorn.Config(application, log_config=None, access_log=False, lifespan="off", server_header=False)
    uvloop.run(uvicorn.Server(config).serve([socket.socket(fileno=int(sys.argv[1]))]))
