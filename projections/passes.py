"""Passes."""

from collections.abc import Iterator
from typing import Any

from projections.documents import Change
from projections.events import Event


def project(event: Event) -> Iterator[Change[Any]]:
    yield from ()
