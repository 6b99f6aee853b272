"""`/mcp`: checks the token and the body, then hands the request to the SDK."""

import asyncio
import json
from urllib.parse import unquote

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.errors import explain, headers_for, status_of
from app.api.http import bearer_token, read_text
from app.api.mcp.call import CALL_KEY, Call
from app.api.mcp.wire import PROJECT_HEADER, rpc_error
from app.errors import InvalidInput
from app.jsonvalues import parse_json
from app.service import Service


class MCPEndpoint:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._protocol: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            caller = await self._service.authenticate(bearer_token(request.headers.get("authorization")), "mcp")
            body = self._mended(await read_text(request, caller.limits)).encode()
        except ClientDisconnect:
            return
        except Exception as error:
            refusal = explain(error)
            answer, status = {"jsonrpc": "2.0", "id": None, "error": rpc_error(refusal)}, status_of(refusal)
            await JSONResponse(answer, status, headers_for(refusal))(scope, receive, send)
            return

        call = Call(caller, unquote(request.headers.get(PROJECT_HEADER, "")).strip() or None)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        self._protocol = self._protocol or await asyncio.to_thread(load_protocol)
        await self._protocol({**scope, CALL_KEY: call}, receive_again, send)

    def _mended(self, text: str) -> str:
        """The SDK refuses half of a surrogate pair, which a tool's output that was cut short can hold."""
        try:
            return json.dumps(parse_json(text, self._service.settings), ensure_ascii=False)
        except InvalidInput:
            # The SDK answers this as the protocol asks.
            return text


def load_protocol() -> ASGIApp:
    from app.api.mcp.protocol import answer

    return answer
