"""Issuing, deriving, listing and checking tokens."""

import hashlib
import hmac
import re
import secrets
import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime
from weakref import WeakKeyDictionary

from app.domain.access.caller import Caller
from app.domain.access.requests import WORKSPACE_NAME, DeriveToken, IssueToken
from app.infra.inputs.base import Request
from app.infra.store.log import EventFilter
from app.infra.store.overlay import Overlay
from app.infra.store.store import Store, Workspace
from app.infra.store.view import Selection
from app.infra.store.writer import Decision
from living_skills.enums import Role
from living_skills.errors import Forbidden, InvalidInput, LimitExceeded, Unauthenticated
from projections.access import DerivedTokens, Token, TokenIssued

# They are all revoked in one transaction with their parent.
_MAX_DERIVED = 400
_CACHE_SIZE = 10_000
# Tokens that were found valid, each with the head's `last_revocation` at the time.
_valid_tokens: WeakKeyDictionary[Workspace, dict[str, tuple[Token, int]]] = WeakKeyDictionary()
_SECRET_FORMAT = re.compile(rf"lsk_({WORKSPACE_NAME})_([0-9a-f]{{12}})_[0-9a-f]{{48}}")


@dataclass(frozen=True)
class Issued:
    token: Token
    # None when a retry finds the token issued already: only its hash was kept.
    secret: str | None


@dataclass(frozen=True, repr=False)
class Secret:
    """The text of a token or an invitation: `lsk_<workspace>_<id>_<secret>`. The log holds only its hash."""

    text: str
    workspace: str
    id: str

    @classmethod
    def new(cls, workspace: str) -> "Secret":
        id = secrets.token_hex(6)
        return cls(f"lsk_{workspace}_{id}_{secrets.token_hex(24)}", workspace, id)

    @classmethod
    def parse(cls, text: str) -> "Secret | None":
        match = _SECRET_FORMAT.fullmatch(text)
        return cls(text, match[1], match[2]) if match else None

    @property
    def hash(self) -> str:
        # 192 random bits need no slow hash.
        return hashlib.sha256(self.text.encode()).hexdigest()

    def matches(self, stored_hash: str) -> bool:
        return hmac.compare_digest(stored_hash, self.hash)


def issued(
    secret: Secret,
    request: IssueToken,
    *,
    parent: str | None = None,
    invitation: str | None = None,
    is_share_link: bool = False,
) -> TokenIssued:
    return TokenIssued(
        token=secret.id,
        name=request.name,
        role=request.role,
        projects=request.projects,
        secret_hash=secret.hash,
        parent=parent,
        invitation=invitation,
        expires_at=request.expires_at,
        is_share_link=is_share_link or None,
    )


async def issue_token(caller: Caller, request: IssueToken) -> Issued:
    caller.require(Role.ADMIN, "issue tokens")
    request.check()
    secret = Secret.new(caller.workspace.name)

    async def decide(state: Overlay) -> Decision:
        expires_at = await expiry_for(caller, state, request.name, request.expires_at)
        return Decision([issued(secret, request.model_copy(update={"expires_at": expires_at}))], secret.id)

    return await _shown_once(caller, secret, await caller.commit(request, decide))


async def derive_token(caller: Caller, request: DeriveToken) -> Issued:
    """A token for the caller's own agent. It is never wider than theirs."""
    caller.require(Role.OPERATOR, "derive an agent's token")
    for project in request.projects or ():
        caller.project_for(project)
    name, projects = f"{caller.actor.name}/{request.client}", request.projects or caller.projects
    grant = IssueToken.parse({"name": name, "role": Role.AGENT, "projects": projects})
    return await derive(caller, request, grant)


async def derive(caller: Caller, request: Request, grant: IssueToken, *, is_share_link: bool = False) -> Issued:
    """A token that ends with the caller's at the latest."""
    parent = caller.actor.token
    if parent is None:
        raise Forbidden("Only the holder of a token can derive another from it.")
    secret = Secret.new(caller.workspace.name)

    async def decide(state: Overlay) -> Decision:
        expires_at = await expiry_for(caller, state, caller.actor.name, grant.expires_at)
        if len(await derived_from(state, parent)) >= _MAX_DERIVED:
            raise LimitExceeded(f"{_MAX_DERIVED} tokens derive from yours already. Revoke those that are not in use.")
        granted = grant.model_copy(update={"expires_at": expires_at})
        return Decision([issued(secret, granted, parent=parent, is_share_link=is_share_link)], secret.id)

    return await _shown_once(caller, secret, await caller.commit(request, decide))


async def expiry_for(caller: Caller, state: Overlay, name: str, asked: datetime | None) -> datetime | None:
    """When a token for `name` expires. Callers cannot extend their own access by issuing one in their own name."""
    if asked and asked <= datetime.now(UTC):
        raise InvalidInput(f"The token would have expired already, at {asked:%Y-%m-%d %H:%M} UTC. Give a later time.")
    own = await _own_expiry(caller, state)
    return min(filter(None, (asked, own if name == caller.actor.name else None)), default=None)


async def _own_expiry(caller: Caller, state: Overlay) -> datetime | None:
    """The token is checked again in the transaction: a revocation that commits first would miss what it issues."""
    own = await state.get(Token, caller.actor.token) if caller.actor.token else None
    if own and own.revoked_at:
        raise _invalid()
    return own.expires_at if own else None


async def _shown_once(caller: Caller, secret: Secret, id: str) -> Issued:
    return Issued(await caller.need(caller.view, Token, id), secret.text if id == secret.id else None)


async def derived_from(state: Overlay, id: str) -> tuple[str, ...]:
    live = await state.get(DerivedTokens, id)
    return live.token_ids if live else ()


def all_tokens(caller: Caller) -> Selection[Token]:
    caller.require(Role.ADMIN, "list tokens")
    return Selection(Token)


async def authenticate(store: Store, text: str | None) -> tuple[Workspace, Token]:
    if not text:
        raise Unauthenticated("No token was sent. Send `Authorization: Bearer <token>`.")
    workspace, token = await held_by(store, text)
    if token.is_share_link:
        raise Unauthenticated("A share link opens only its index of skills. Ask an admin for a token.")
    return workspace, token


async def held_by(store: Store, text: str) -> tuple[Workspace, Token]:
    """The live token or share link that has this secret."""
    secret = Secret.parse(text)
    workspace = secret and await store.existing_workspace(secret.workspace)
    if secret and workspace:
        token = await live_token(workspace, secret.id)
        if secret.matches(token.secret_hash):
            if token.has_expired(datetime.now(UTC)):
                raise expired(token)
            return workspace, token
    raise _invalid()


async def live_token(workspace: Workspace, id: str) -> Token:
    """One that is not revoked. It may have expired."""
    # The head is read for every request, so a revocation on any node holds at once on all.
    last_revocation = (await workspace.head()).last_revocation
    valid_tokens = _valid_tokens.setdefault(workspace, {})
    if (known := valid_tokens.get(id)) and known[1] == last_revocation:
        return known[0]
    # From the log, not the projection: an admin must get in to rebuild damaged projections, and a
    # damaged projection must not bring a revoked token back.
    token = (await workspace.view().refold(Token, EventFilter(subjects=[f"token:{id}"]))).get(id)
    if token is None or token.revoked_at:
        raise _invalid()
    if len(valid_tokens) >= _CACHE_SIZE:
        valid_tokens.clear()
    valid_tokens[id] = (token, last_revocation)
    return token


def expired(token: Token) -> Unauthenticated:
    return Unauthenticated(
        f"The token expired at {token.expires_at:%Y-%m-%d %H:%M} UTC. Sign in again, or ask an admin for a new one."
    )


def _invalid() -> Unauthenticated:
    return Unauthenticated("The token is not valid here, or was revoked. Ask an admin for a new one.")


def person_of(name: str) -> str:
    """One person may hold many tokens: `Ana`, `ana` and `ana/laptop` are all hers."""
    return folded_name(name.partition("/")[0])


def is_within(name: str, holder: str) -> bool:
    """`ana` includes `Ana/laptop`, but `ana/laptop` does not include `ana`."""
    return folded_name(holder) in (folded_name(name), person_of(name))


def folded_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
