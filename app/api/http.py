"""Reading a request's token and body."""

from typing import Any

from starlette.requests import Request

from app.infra.event_loop import off_loop
from living_skills.errors import InvalidInput
from living_skills.jsonvalues import parse_json
from living_skills.limits import Limits


def bearer_token(authorization: object) -> str | None:
    scheme, _, token = str(authorization).strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


async def read_json(request: Request, limits: Limits) -> Any:
    text = await read_text(request, limits)
    return await off_loop(lambda: parse_json(text, limits), on=text)


async def read_text(request: Request, limits: Limits) -> str:
    try:
        return (await read_bytes(request, limits)).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidInput(f"The request is not UTF-8 at byte {error.start}. Send JSON as UTF-8.") from None


async def read_bytes(request: Request, limits: Limits) -> bytearray:
    """Stops reading at the limit, whatever length the request declared."""
    what = "The size of the request"
    declared = request.headers.get("content-length", "")
    if declared.isdigit():
        limits.check("max_request_bytes", int(declared), what)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        limits.check("max_request_bytes", len(body), what)
    return body
