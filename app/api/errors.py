"""What a caller is told when something goes wrong, in any interface."""

import logging
import secrets

from starlette.responses import JSONResponse
from starlette.status import WS_1013_TRY_AGAIN_LATER
from starlette.websockets import WebSocket

from app.infra.operating.visits import note_refusal, request_id
from app.infra.store.mongo import DatabaseError
from living_skills.errors import Forbidden, RateLimited, Refusal, Unauthenticated, Unavailable

log = logging.getLogger(__name__)

_STATUS = {
    "UNAUTHENTICATED": 401,
    "FORBIDDEN": 403,
    "NOT_FOUND": 404,
    "INVALID_INPUT": 400,
    "CONFLICT": 409,
    "LIMIT_EXCEEDED": 413,
    "UNAVAILABLE": 503,
}
# As graphql-transport-ws defines it.
_SOCKET_FORBIDDEN = 4403
_CLOSE_REASON_BYTES = 123


def explain(error: BaseException) -> Refusal:
    """A refusal is safe to show. Anything else may hold internals, and goes only to the server's log."""
    refusal = error if isinstance(error, Refusal) else _masked(error)
    note_refusal(refusal)
    drop_tracebacks(error)
    return refusal


def drop_tracebacks(error: BaseException | None) -> None:
    """A traceback's frames hold the whole request, in a cycle that the garbage collector may not reach for long."""
    while error and error.__traceback__:
        error.__traceback__ = None
        error = error.__cause__ or error.__context__


def _masked(error: BaseException) -> Refusal:
    if isinstance(error, DatabaseError):
        log.warning("The database failed a request: %s", error)
        return Unavailable("The database did not answer. Try again, with the same idempotency key for a write.")
    reference = request_id() or secrets.token_hex(4)
    log.error("Unexpected error %s", reference, exc_info=error)
    return Unavailable(f"The server failed unexpectedly. Its log has the details under {reference}.")


def status_of(refusal: Refusal) -> int:
    return 429 if isinstance(refusal, RateLimited) else _STATUS[refusal.code]


def headers_for(refusal: Refusal) -> dict[str, str]:
    if isinstance(refusal, RateLimited):
        return {"Retry-After": str(refusal.details["retryAfterSeconds"])}
    return {"WWW-Authenticate": "Bearer"} if isinstance(refusal, Unauthenticated) else {}


def error_response(error: BaseException, status: int | None = None) -> JSONResponse:
    refusal = explain(error)
    status = status or status_of(refusal)
    body = {"errors": [{"message": refusal.message, "extensions": {"code": refusal.code, **refusal.details}}]}
    return JSONResponse(body, status, headers_for(refusal))


async def close_socket(socket: WebSocket, error: BaseException) -> None:
    """A socket that is not acknowledged yet has no other way to carry an error."""
    refusal = explain(error)
    code = _SOCKET_FORBIDDEN if isinstance(refusal, Unauthenticated | Forbidden) else WS_1013_TRY_AGAIN_LATER
    await socket.close(code, refusal.message.encode()[:_CLOSE_REASON_BYTES].decode(errors="ignore"))
