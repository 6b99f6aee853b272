"""Workspaces and tokens."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from projections.documents import Change, Document, create, record, update
from projections.events import Event, Fact, Role


class WorkspaceCreated(Fact):
    type = "workspace.created"

    workspace: str

    def subject(self) -> str:
        return f"workspace:{self.workspace}"

    def summary(self) -> str:
        return f"Workspace {self.workspace} created"


class TokenFact(Fact):
    token: str
    name: str

    def subject(self) -> str:
        return f"token:{self.token}"


class TokenIssued(TokenFact):
    type = "token.issued"
    hidden = frozenset({"secret_hash"})

    role: Role
    projects: tuple[str, ...] | None = None
    secret_hash: str

    def summary(self) -> str:
        return f"Token issued to {self.name} ({self.role})"


class TokenRevoked(TokenFact):
    type = "token.revoked"

    def summary(self) -> str:
        return f"Token of {self.name} revoked"


@record
class Founding(Document):
    """Marks the workspace as created."""

    collection = "workspaces"


@record
class Token(Document):
    collection = "tokens"
    indexes = (("since",),)
    subject_kind = "token"

    name: str
    role: Role
    projects: tuple[str, ...] | None
    secret_hash: str
    created_at: datetime
    revoked_at: datetime | None = None


def project(event: Event) -> Iterator[Change[Any]]:
    match fact := event.fact:
        case WorkspaceCreated():
            yield create(Founding(id=fact.workspace))
        case TokenIssued():
            yield create(
                Token(
                    id=fact.token,
                    name=fact.name,
                    role=fact.role,
                    projects=fact.projects,
                    secret_hash=fact.secret_hash,
                    created_at=event.recorded_at,
                )
            )
        case TokenRevoked():
            yield update(Token, fact.token, lambda token: replace(token, revoked_at=event.recorded_at))
