"""Types that every area uses."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import strawberry

from app.api.errors import drop_tracebacks
from living_skills.enums import Role
from living_skills.errors import Refusal

F = TypeVar("F", bound=Callable[..., Any])


def described(description: str) -> Callable[[F], F]:
    """Makes a method a field. Strawberry's own decorator loses the method's type."""
    return cast(Callable[[F], F], strawberry.field(description=description))


def about(description: str) -> Any:
    return strawberry.field(description=description)


@strawberry.type(description="Who did something.")
class Actor:
    name: str
    role: Role


@strawberry.type(description="Why one item of a batch was refused.")
class ItemError:
    code: str
    message: str

    @classmethod
    def of(cls, refusal: Refusal | None) -> "ItemError | None":
        drop_tracebacks(refusal)
        return cls(code=refusal.code, message=refusal.message) if refusal else None
