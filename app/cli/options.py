"""Options and small helpers that commands share."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import typer

from app.cli.client import Client
from app.errors import NotFound
from app.limits import MIB
from app.settings import Settings

T = TypeVar("T")

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Limit = Annotated[int | None, typer.Option(min=1, help="Show at most this many.")]
SkillId = Annotated[str, typer.Argument(metavar="SKILL", help="The skill's id.")]
DataDir = Annotated[Path | None, typer.Option(help="Where the server keeps its data.", show_default=False)]
At = Annotated[str | None, typer.Option(metavar="TIME", help="As it was then: ISO 8601, local time unless zoned.")]

_BATCH_ITEMS = 100
_BATCH_BYTES = 4 * MIB


def group(help: str) -> typer.Typer:
    return typer.Typer(help=help, no_args_is_help=True)


def connect(role: Literal["admin", "agent"] = "admin") -> Client:
    return Client.connect(Settings.load(), role)


def zoned(moment: str | None) -> str | None:
    try:
        return moment and datetime.fromisoformat(moment).astimezone().isoformat()
    except (ValueError, OverflowError):
        raise typer.BadParameter(f"{moment!r} is not a time such as 2026-01-31T09:30.") from None


def found(value: T | None, kind: str, id: str) -> T:
    if value is None:
        raise NotFound(f"There is no {kind} {id!r}. Check the id.")
    return value


def batches(items: Iterable[T], size_of: Callable[[T], int], most: int = _BATCH_ITEMS) -> Iterator[list[T]]:
    """Requests of a moderate size. A large item travels alone."""
    batch: list[T] = []
    total = 0
    for item in items:
        size = size_of(item)
        if batch and (len(batch) >= min(most, _BATCH_ITEMS) or total + size > _BATCH_BYTES):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size
    if batch:
        yield batch
