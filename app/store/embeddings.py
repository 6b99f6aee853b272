"""Embeddings by model and content hash. A cache: it can be dropped at any time, and fills again."""

from collections.abc import Iterable, Mapping

from pymongo import WriteConcern

from app.store.mongo import EMBEDDINGS, Mongo, Write, row_id


class Embeddings:
    def __init__(self, mongo: Mongo, workspace: str) -> None:
        # A lost row is only computed again, so no write waits for the journal or for other members.
        self._rows = mongo[EMBEDDINGS].with_options(write_concern=WriteConcern(w=1, j=False))
        self._workspace = workspace

    async def find(self, model: str, digests: Iterable[str]) -> dict[str, bytes]:
        ids = {self._id(model, digest): digest for digest in digests}
        where = {"workspace": self._workspace, "_id": {"$in": list(ids)}}
        rows = await self._rows.find(where, batch_size=5000).to_list() if ids else []
        return {ids[row["_id"]]: row["vector"] for row in rows}

    async def put(self, model: str, vectors: Mapping[str, bytes]) -> None:
        """Nodes that embed the same text write the same row."""
        writes = (
            Write(
                EMBEDDINGS, self._workspace, self._id(model, digest), {"workspace": self._workspace, "vector": vector}
            )
            for digest, vector in vectors.items()
        )
        await self._rows.bulk_write([write.operation() for write in writes], ordered=False)

    def _id(self, model: str, digest: str) -> str:
        return row_id(self._workspace, f"{model}/{digest}")
