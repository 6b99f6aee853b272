"""Issuing, listing, checking and revoking tokens."""

import hmac
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from app.access.caller import Caller
from app.access.secrets import Secret
from app.errors import InvalidInput, Unauthenticated
from app.requests import Name, Request
from app.store.log import EventFilter
from app.store.overlay import Overlay
from app.store.store import Store, Workspace
from app.store.view import Selection
from app.store.writer import Decision
from projections.access import Token, TokenIssued, TokenRevoked
from projections.events import Role


class IssueToken(Request):
    name: Name
    role: Role
    projects: Annotated[tuple[Name, ...], Field(min_length=1, max_length=200)] | None = None


class RevokeToken(Request):
    id: str


@dataclass(frozen=True)
class Issued:
    token: Token
    # None when a retry finds the token issued already: only its hash was kept.
    secret: str | None


def issued(secret: Secret, request: IssueToken) -> TokenIssued:
    if request.projects and request.role is Role.ADMIN:
        raise InvalidInput("An admin token covers every project. Leave out the projects, or lower the role.")
    return TokenIssued(
        token=secret.id,
        name=request.name,
        role=request.role,
        projects=request.projects,
        secret_hash=secret.hash,
    )


async def issue_token(caller: Caller, request: IssueToken) -> Issued:
    caller.require(Role.ADMIN, "issue tokens")
    secret = Secret.new(caller.workspace.name)

    async def decide(_: Overlay) -> Decision:
        return Decision([issued(secret, request)], secret.id)

    id = await caller.commit(request, decide)
    return Issued(await caller.need(caller.view, Token, id), secret.text if id == secret.id else None)


async def revoke_token(caller: Caller, request: RevokeToken) -> Token:
    caller.require(Role.ADMIN, "revoke tokens")

    async def decide(state: Overlay) -> Decision:
        token = await caller.need(state, Token, request.id)
        return Decision([] if token.revoked_at else [TokenRevoked(token=token.id, name=token.name)], token.id)

    return await caller.need(caller.view, Token, await caller.commit(request, decide))


def all_tokens(caller: Caller) -> Selection[Token]:
    caller.require(Role.ADMIN, "list tokens")
    return Selection(Token)


async def authenticate(store: Store, text: str | None) -> tuple[Workspace, Token]:
    if not text:
        raise Unauthenticated("No token was sent. Send `Authorization: Bearer <token>`.")
    secret = Secret.parse(text)
    workspace = secret and await store.existing_workspace(secret.workspace)
    if secret and workspace:
        token = await live_token(workspace, secret.id)
        if hmac.compare_digest(token.secret_hash, secret.hash):
            return workspace, token
    raise _invalid()


async def live_token(workspace: Workspace, id: str) -> Token:
    # From the log, not the projection: an admin must get in to rebuild damaged projections, and a
    # damaged projection must not bring a revoked token back.
    token = (await workspace.view().refold(Token, EventFilter(subjects=[f"token:{id}"]))).get(id)
    if token is None or token.revoked_at:
        raise _invalid()
    return token


def _invalid() -> Unauthenticated:
    return Unauthenticated("The token is not valid here, or was revoked. Ask an admin for a new one.")
