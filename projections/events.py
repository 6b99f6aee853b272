"""What every event has. Each area's module adds its own facts."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from living_skills.enums import Role
from living_skills.excerpts import excerpt
from living_skills.projects import Project


class Value(BaseModel):
    """A part of an event's data. The stored JSON spells names as the API does."""

    # Built at first use: a command-line client imports many of these, and validates few.
    model_config = ConfigDict(frozen=True, alias_generator=to_camel, populate_by_name=True, defer_build=True)


class Actor(Value):
    name: str
    role: Role
    token: str | None = None


class Reason(Value):
    """Why a person did something."""

    text: str


class Receipt(Value):
    """Carried by a command's last event, so that idempotency survives a rebuild."""

    key: str
    fingerprint: str
    result: str


class Fact(Value):
    """The data of one type of event.

    Free text belongs in a field named `content`. The log stores that field apart and hashes it apart, so
    that it can be destroyed while the rest still folds. A fold must therefore accept `content=None`.

    Released shapes never change. Add optional fields freely; for anything else raise `schema_version`
    and convert the old shape in `upcast`.
    """

    type: ClassVar[str]
    schema_version: ClassVar[int] = 1
    # Fields that the API leaves out of an event's data.
    hidden: ClassVar[frozenset[str]] = frozenset()
    # False for events that come by the thousand and that another sums up. No interface shows them.
    on_timeline: ClassVar[bool] = True
    # With this event, the store destroys the content of its subject's earlier ones. Its fold must leave
    # the documents as they would be had that content never been there. One that has `evidence` reaches only
    # the events with that same evidence, and no blob.
    erases_subject: ClassVar[bool] = False
    # The head notes this event's position, which tells every node to check its callers again.
    revokes_access: ClassVar[bool] = False

    skill: str | None = None
    # Who may see the event: callers with access to `project`, and of the agents only `owner`.
    project: Project | None = None
    owner: str | None = None
    occurred_at: datetime | None = None

    @classmethod
    def upcast(cls, data: dict[str, Any], schema_version: int) -> dict[str, Any]:
        return data

    def subject(self) -> str:
        raise NotImplementedError

    def summary(self) -> str:
        raise NotImplementedError

    def cause(self) -> str | None:
        """The key of what brought this about."""
        return None

    def evidence(self) -> list[str]:
        """The keys of what this rests on."""
        return []

    def blobs(self) -> list[str]:
        return []

    def erased_blobs(self) -> list[str]:
        """Files of packages that earlier events name, and that are destroyed once this is logged."""
        return []

    def packages(self) -> list[str]:
        """Digests of the package manifests that this refers to."""
        return []


class ProjectFact(Fact):
    """About something that can belong to a project. There is no default, since an event of none is shown to all."""

    project: Project | None = Field()


class PrivateFact(ProjectFact):
    """About something that can also be one agent's own."""

    owner: str | None = Field()


@dataclass(frozen=True, kw_only=True)
class Event:
    workspace: str
    position: int
    recorded_at: datetime
    actor: Actor
    source: str
    fact: Fact
    receipt: Receipt | None = None
    erased: bool = False
    # The project as the row has it. Format 1 stored any spelling, and the fact has the canonical one.
    stored_project: str | None = field(default=None, compare=False)

    @property
    def id(self) -> str:
        return f"{self.workspace}-{self.position}"

    @property
    def occurred_at(self) -> datetime:
        return self.fact.occurred_at or self.recorded_at


def because(reason: Reason | None) -> str:
    return f": {excerpt(reason.text)}" if reason else ""
