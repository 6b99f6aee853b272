"""Reading a request's token and body."""

from starlette.requests import Request

from app.errors import InvalidInput
from app.limits import Limits


def bearer_token(authorization: object) -> str | None:
    scheme, _, token = str(authorization).strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


async def read_text(request: Request, limits: Limits) -> str:
    """Stops reading at the limit, whatever length the request declared."""
    what = "The size of the request"
    declared = request.headers.get("content-length", "")
    if declared.isdigit():
        limits.check("max_request_bytes", int(declared), what)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        limits.check("max_request_bytes", len(body), what)
    try:
        return body.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidInput(f"The request is not UTF-8 at byte {error.start}. Send JSON as UTF-8.") from None
