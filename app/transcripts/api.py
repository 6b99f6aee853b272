"""What ingesting needs of a client of the GraphQL API."""

from collections.abc import Sequence
from typing import Any, Protocol

from app.transcripts.values import Data


class Api(Protocol):
    def send(self, query: str, **variables: Any) -> Data: ...

    def nodes(
        self, query: str, path: Sequence[str], limit: int | None = None, **variables: Any
    ) -> list[Data] | None: ...
