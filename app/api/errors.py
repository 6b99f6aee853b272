"""What a caller is told when something goes wrong, in any interface."""

import logging
import secrets

from starlette.responses import JSONResponse

from app.errors import Refusal, Unavailable
from app.store.mongo import DatabaseError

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


def explain(error: BaseException) -> Refusal:
    """A refusal is safe to show. Anything else may hold internals, and goes only to the server's log."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, DatabaseError):
        log.warning("The database failed a request: %s", error)
        return Unavailable("The database did not answer. Try again, with the same idempotency key for a write.")
    reference = secrets.token_hex(4)
    log.error("Unexpected error %s", reference, exc_info=error)
    return Unavailable(f"The server failed unexpectedly. Its log has the details under {reference}.")


def status_of(refusal: Refusal) -> int:
    return _STATUS[refusal.code]


def headers_for(status: int) -> dict[str, str]:
    return {"WWW-Authenticate": "Bearer"} if status == 401 else {}


def error_response(error: BaseException, status: int | None = None) -> JSONResponse:
    refusal = explain(error)
    status = status or status_of(refusal)
    body = {"errors": [{"message": refusal.message, "extensions": {"code": refusal.code, **refusal.details}}]}
    return JSONResponse(body, status, headers_for(status))
