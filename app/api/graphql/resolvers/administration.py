"""Status, tokens, invitations, workspaces, erasure, and the checks on the log."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime

import strawberry

from app.api.graphql import types
from app.api.graphql.context import Info
from app.api.graphql.inputs import request_field
from app.api.graphql.pagination import Connection, page_of
from app.api.graphql.reader import Wrapper
from app.api.graphql.scalars import Long
from app.api.graphql.types.common import about, described
from app.domain.access import invitations, owners, revocation, sharing, tokens, workspaces
from app.domain.access.invitations import InvitationState
from app.domain.access.requests import (
    ChangeOwners,
    CreateShareLink,
    CreateWorkspace,
    DeriveToken,
    Invite,
    IssueToken,
    RevokeAccess,
    RevokeInvitation,
    RevokeToken,
)
from app.domain.erasure import commands as erasure
from app.domain.erasure import traces
from app.domain.erasure.requests import Erase
from app.domain.erasure.traces import TraceKind, TraceReach
from app.domain.knowledge.recall import recall_notice
from app.domain.skills.discovery import search_notice
from app.infra.search.indexes import IndexProgress
from app.infra.store import audit
from app.infra.store.token_uses import TokenUses
from app.infra.store.view import View
from living_skills.enums import Role
from projections import access
from projections.nodes import NodeKind


@strawberry.type
class Status:
    position: Long = about("The position of the workspace's newest event.")
    progress: strawberry.Private[asyncio.Task[IndexProgress] | None] = None

    @described("Search has indexed the log up to here, embeddings included. Asking for it starts the indexing.")
    async def indexed_position(self, info: Info) -> Long:
        return Long(min((await self._progress(info)).indexed_position, self.position))

    @described("Everything up to here can be found by meaning. The instructions of skills may not be embedded yet.")
    async def findable_position(self, info: Info) -> Long:
        return Long(min((await self._progress(info)).findable_position, self.position))

    @described("A sentence to show beside the results of `searchSkills`, while its index is behind.")
    async def search_notice(self, info: Info) -> str | None:
        return await search_notice(info.context.caller)

    @described("A sentence to show beside the results of `recall` and `searchKnowledge`, while their index is behind.")
    async def recall_notice(self, info: Info) -> str | None:
        return await recall_notice(info.context.caller)

    @described("Why this node searches by keywords only, if it does.")
    async def keyword_only_reason(self, info: Info) -> str | None:
        return (await self._progress(info)).keyword_only_reason

    def _progress(self, info: Info) -> asyncio.Task[IndexProgress]:
        """Read once, so that the fields agree."""
        if self.progress is None:
            self.progress = asyncio.create_task(info.context.service.indexes.progress(info.context.caller.workspace))
        return self.progress


@strawberry.type(description="The holder of the token that was sent.")
class Viewer:
    workspace: str
    name: str
    role: Role
    projects: list[str] | None = about("Null is every project.")
    token_id: strawberry.ID | None


@strawberry.type
class Token(Wrapper[access.Token]):
    id: strawberry.ID
    name: str
    role: Role
    projects: list[str] | None = about("Null is every project.")
    created_at: datetime
    created_by: str = about("Who was shown its secret.")
    expires_at: datetime | None
    revoked_at: datetime | None
    parent_id: strawberry.ID | None = about("The person's token that this agent's token, or share link, derives from.")
    is_share_link: bool = about("It opens only the well-known index and its files, whatever its role.")

    @described("To within a minute. It is not in the log, so a backup does not hold it.")
    async def last_used_at(self) -> datetime | None:
        return await self.reader.batched(_last_uses, self.value.id)


async def _last_uses(view: View, ids: Sequence[str]) -> list[datetime | None]:
    return await TokenUses(view.mongo, view.workspace).last(ids)


@strawberry.type
class IssuedToken:
    token: Token
    secret: str | None = about("Shown once. A retry with the same idempotency key gets null.")


@strawberry.type(description="Can be exchanged for a token once, by `POST /v1/invitations/redeem`.")
class Invitation(Wrapper[access.Invitation]):
    id: strawberry.ID
    name: str
    role: Role
    projects: list[str] | None = about("Null is every project.")
    created_at: datetime
    expires_at: datetime
    token_expires_at: datetime | None
    redeemed_at: datetime | None
    revoked_at: datetime | None
    token_id: strawberry.ID | None = about("The token that it was exchanged for.")

    @strawberry.field
    def state(self) -> InvitationState:
        return invitations.state_of(self.value, datetime.now(UTC))


@strawberry.type
class IssuedInvitation:
    invitation: Invitation
    code: str | None = about("Shown once. A retry with the same idempotency key gets null.")


@strawberry.type
class RevokedAccess(Wrapper[revocation.Revoked]):
    @described("Theirs, and those derived from them.")
    def tokens(self) -> list[Token]:
        return [self.reader.wrap(token) for token in self.value.tokens]

    @described("The open ones that were for them, or that they had issued.")
    def invitations(self) -> list[Invitation]:
        return [self.reader.wrap(invitation) for invitation in self.value.invitations]

    @described("Tokens that they issued to others. These stay valid, and they have seen the secrets.")
    def issued_to_others(self) -> list[Token]:
        return [self.reader.wrap(token) for token in self.value.issued_to_others]


@strawberry.type
class NewWorkspace(Wrapper[workspaces.NewWorkspace]):
    name: str
    admin_secret: str | None = about("Its first admin token, shown once.")


@strawberry.type
class AuditReport(Wrapper[audit.AuditReport]):
    ok: bool
    events: Long = about("How many events matched the hash chain.")
    documents: Long
    differing: Long = about("Documents that differed from a fresh fold of the log.")
    repaired: bool
    problems: list[str]


@strawberry.type
class AdministrationQueries:
    @strawberry.field
    async def status(self, info: Info) -> Status:
        return Status(position=Long(await info.context.position()))

    @strawberry.field
    def viewer(self, info: Info) -> Viewer:
        caller = info.context.caller
        projects = None if caller.projects is None else list(caller.projects)
        return Viewer(
            workspace=caller.workspace.name,
            name=caller.actor.name,
            role=caller.actor.role,
            projects=projects,
            token_id=strawberry.ID(caller.actor.token) if caller.actor.token else None,
        )

    @described("Newest first.")
    async def tokens(self, info: Info, first: int | None = None, after: str | None = None) -> Connection[Token]:
        return await page_of(info.context.reader, tokens.all_tokens(info.context.caller), first, after)

    @described("Newest first.")
    async def invitations(
        self, info: Info, first: int | None = None, after: str | None = None
    ) -> Connection[Invitation]:
        return await page_of(info.context.reader, invitations.all_invitations(info.context.caller), first, after)

    @described("Newest first. An admin gets all, and an operator those made with this token.")
    async def share_links(self, info: Info, first: int | None = None, after: str | None = None) -> Connection[Token]:
        return await page_of(info.context.reader, sharing.share_links(info.context.caller), first, after)

    @described("Checks the hash chain and blobs, and compares the projections with a fresh fold.")
    async def verify(self, info: Info) -> AuditReport:
        return info.context.reader.wrap(await info.context.service.audit(info.context.caller, repair=False))


@strawberry.type
class AdministrationMutations:
    @request_field()
    async def create_token(self, info: Info, input: IssueToken) -> IssuedToken:
        issued = await tokens.issue_token(info.context.caller, input)
        return IssuedToken(token=info.context.reader.wrap(issued.token), secret=issued.secret)

    @request_field("A token for your own agent. Revoking yours revokes it too.")
    async def derive_token(self, info: Info, input: DeriveToken) -> IssuedToken:
        issued = await tokens.derive_token(info.context.caller, input)
        return IssuedToken(token=info.context.reader.wrap(issued.token), secret=issued.secret)

    @request_field(
        "The link is `<server>/share/<secret>`. It opens the workspace's current skills, without their eval cases, "
        "as a well-known index. `revokeToken` ends it, and so does the end of your own token."
    )
    async def create_share_link(self, info: Info, input: CreateShareLink) -> IssuedToken:
        issued = await sharing.create_share_link(info.context.caller, input)
        return IssuedToken(token=info.context.reader.wrap(issued.token), secret=issued.secret)

    @request_field()
    async def create_invitation(self, info: Info, input: Invite) -> IssuedInvitation:
        invited = await invitations.invite(info.context.caller, input)
        return IssuedInvitation(invitation=info.context.reader.wrap(invited.invitation), code=invited.code)

    @request_field("For one that was not redeemed. Afterwards, revoke the token instead.")
    async def revoke_invitation(self, info: Info, request: RevokeInvitation) -> Invitation:
        return info.context.reader.wrap(await invitations.revoke_invitation(info.context.caller, request))

    @request_field(
        "Also revokes the tokens that derive from it, and ends the open subscriptions of them all. The open "
        "invitations that it issued end too, as do those for its holder if it was their last token."
    )
    async def revoke_token(self, info: Info, request: RevokeToken) -> Token:
        return info.context.reader.wrap(await revocation.revoke_token(info.context.caller, request))

    @request_field("Removes a person or agent whole: every token and open invitation of that name.")
    async def revoke_access(self, info: Info, request: RevokeAccess) -> RevokedAccess:
        return info.context.reader.wrap(await revocation.revoke_access(info.context.caller, request))

    @request_field("By the names on their tokens. For an owner, or an operator who is not limited to projects.")
    async def change_skill_owners(self, info: Info, request: ChangeOwners) -> types.Skill:
        return info.context.reader.wrap(await owners.change_owners(info.context.caller, request))

    @request_field("For admins of the `default` workspace.")
    async def create_workspace(self, info: Info, request: CreateWorkspace) -> NewWorkspace:
        created = await workspaces.create_workspace(info.context.service.store, info.context.caller, request)
        return info.context.reader.wrap(created)

    @described("Restores the projections from the log. Safe while serving.")
    async def rebuild(self, info: Info) -> AuditReport:
        return info.context.reader.wrap(await info.context.service.audit(info.context.caller, repair=True))

    @described(
        "Destroys the content of one run, item of knowledge or proposal, and the service's copies of it, "
        "for good. `derived` also erases what came of it: see `previewErasure`. The erasure is logged."
    )
    async def erase(
        self,
        info: Info,
        kind: NodeKind,
        id: strawberry.ID,
        reason: str,
        derived: bool = False,
        idempotency_key: str | None = None,
    ) -> bool:
        await erasure.erase(
            info.context.caller,
            await info.context.parse(
                Erase, kind=kind, id=id, reason=reason, derived=derived, idempotency_key=idempotency_key
            ),
        )
        return True


@strawberry.type(description="A record that holds the words to be erased, or may.")
class ErasureTrace(Wrapper[traces.Trace]):
    kind: TraceKind
    id: strawberry.ID = about("For HINTS, that of their item. For FILES, that of their proposal.")
    reach: TraceReach = about("Whether an erasure reaches it: always, only with `derived`, or never.")
    why: str


@strawberry.type
class ErasureQueries:
    @described("What erasing a run, an item of knowledge, a proposal or a journal would reach. It changes nothing.")
    async def preview_erasure(self, info: Info, id: strawberry.ID) -> list[ErasureTrace]:
        return [info.context.reader.wrap(trace) for trace in await traces.preview(info.context.caller, id)]
