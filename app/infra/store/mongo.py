"""The connection: checks that the server can hold the log, and lays out its collections."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC
from typing import Any

from pymongo import DeleteOne, IndexModel, InsertOne, ReplaceOne
from pymongo.errors import ClientBulkWriteException, ConfigurationError, OperationFailure, PyMongoError

from app.infra.store import driver
from app.infra.store.driver import Client, Collection, Row, Session
from app.infra.store.format import DATA_FORMAT, check_format, raise_format
from app.infra.store.read_cache import ReadCache
from living_skills.errors import Unavailable
from projections.catalog import DOCUMENTS

log = logging.getLogger(__name__)

DatabaseError = PyMongoError

APP_NAME = "living-skills"
EVENTS, HEADS, BLOBS, EMBEDDINGS, LEASES = "events", "heads", "blobs", "embeddings", "leases"
SPANS, TRACE_COUNTS = "spans", "trace_counts"
DUPLICATE_KEY = 11000

_EVENT_INDEXES = (
    ("position",),
    ("subject", "position"),
    ("skill", "position"),
    ("skill", "type", "position"),
    ("type", "position"),
    ("recorded_at", "position"),
)
_REPLACED_INDEXES = (
    ("executions", ("skill_id", "version", "since")),
    ("executions", ("skill_id", "version", "measures.traits", "since")),
    ("executions", ("parent_id", "since")),
    ("executions", ("used_knowledge", "since")),
)
_INDEX_NOT_FOUND = 27
_MONGODB_8_WIRE_VERSION = 25
# How a server says that it lacks a command, or forbids it.
_REFUSALS = {
    13,  # Unauthorized
    59,  # CommandNotFound
    115,  # CommandNotSupported
    238,  # NotImplemented
    263,  # OperationNotSupportedInTransaction
    303,  # Amazon DocumentDB's "not supported"
    323,  # APIStrictError
    8000,  # AtlasError, from the proxy in front of Atlas's shared tiers
}
_SETTING = "LIVING_SKILLS_MONGO_URL"


def row_id(workspace: str, id: str) -> str:
    return f"{workspace}/{id}"


def all_rows(workspace: str) -> Row:
    """Matches a workspace's rows through the `_id` index. "0" is the character after "/"."""
    return {"_id": {"$gte": f"{workspace}/", "$lt": f"{workspace}0"}}


@dataclass(frozen=True)
class Write:
    """Stores `row` under `id`, or removes what is there if `row` is None."""

    collection: str
    workspace: str
    id: str
    row: Row | None
    # Fail instead of overwriting.
    is_new: bool = False
    # Fail unless the stored row has these values.
    expected: Row | None = None


@dataclass
class StoreCounters:
    """What this process's store has done, for monitoring."""

    events: int = 0
    transactions: int = 0
    # From the start of each workspace's transactions to their commits, retries included.
    writer_seconds: float = 0
    # Attempts that lost to another node or met a passing fault, and ran again.
    retries: int = 0
    # Following a feed right now.
    subscribers: int = 0


class Mongo:
    def __init__(self, client: Client, database: str, hello: Mapping[str, Any]) -> None:
        self.client = client
        self.database = client[database]
        self.is_cluster = hello.get("msg") == "isdbgrid"
        self.data_format = DATA_FORMAT
        self.counters = StoreCounters()
        self.read_cache = ReadCache()
        self._writes_across_collections = hello["maxWireVersion"] >= _MONGODB_8_WIRE_VERSION
        self._collections: dict[str, Collection] = {}

    @classmethod
    async def connect(cls, url: str, database: str | None = None) -> "Mongo":
        patience: Row = {} if "serverselectiontimeoutms" in url.lower() else {"serverSelectionTimeoutMS": 10_000}
        try:
            # Majority reads: a subscriber must never see an event that an election could take back.
            client = Client(
                url,
                appname=APP_NAME,
                tz_aware=True,
                tzinfo=UTC,
                w="majority",
                journal=True,
                readConcernLevel="majority",
                readPreference="primary",
                **patience,
            )
        except (ConfigurationError, ValueError) as error:
            raise Unavailable(f"{_SETTING} is not a usable MongoDB URL: {error}") from None
        try:
            name = database or client.get_default_database("living_skills").name
            mongo = cls(client, name, await _greet(client))
            mongo.data_format = await check_format(mongo.database)
            await mongo.create_indexes()
        except OperationFailure as error:
            await driver.close(client)
            raise Unavailable(
                f"MongoDB refused: {(error.details or {}).get('errmsg', error)} "
                f"Check the user and password in {_SETTING}, and that the user may write to its database."
            ) from None
        except BaseException:
            await driver.close(client)
            raise
        return mongo

    def __getitem__(self, name: str) -> Collection:
        if name not in self._collections:
            self._collections[name] = self.database[name]
        return self._collections[name]

    async def raise_format(self) -> None:
        if self.data_format != DATA_FORMAT:
            await self._drop_replaced_indexes()
        await raise_format(self.database)
        self.data_format = DATA_FORMAT

    def key(self, workspace: str, id: object) -> Row:
        """A cluster needs the shard key. Elsewhere `_id` stands alone, which spares MongoDB planning the query."""
        return {"_id": id, "workspace": workspace} if self.is_cluster else {"_id": id}

    async def rows_by_id(
        self, name: str, workspace: str, ids: Sequence[str], session: Session | None = None
    ) -> list[Row]:
        if not ids:
            return []
        key = self.key(workspace, ids[0] if len(ids) == 1 else {"$in": ids})
        return await self[name].find(key, session=session, batch_size=len(ids) + 1).to_list()

    def operation(self, write: Write, namespace: str | None = None) -> InsertOne[Row] | ReplaceOne[Row] | DeleteOne:
        key = self.key(write.workspace, write.id)
        if write.row is None:
            return DeleteOne(key, namespace=namespace)
        if write.is_new:
            return InsertOne(write.row, namespace=namespace)
        return ReplaceOne(key | (write.expected or {}), write.row, upsert=True, namespace=namespace)

    async def create_indexes(self) -> None:
        layout = {name: kind.indexes for name, kind in DOCUMENTS.items()}
        layout |= {EVENTS: _EVENT_INDEXES, HEADS: (), LEASES: (), BLOBS: (("subject",),), EMBEDDINGS: (("subject",),)}
        layout |= {SPANS: (("group",), ("due_at",)), TRACE_COUNTS: ()}
        # Every collection gets an index, which also creates it: a sharded transaction could not.
        models = {name: list(map(_index, indexes or [("_id",)])) for name, indexes in layout.items()}
        for name, kind in DOCUMENTS.items():
            models[name] += [_partial_index(fields, least) for fields, least in kind.partial_indexes.items()]
        # For all workspaces at once.
        models[SPANS].append(IndexModel(["due_at", "workspace"]))
        await asyncio.gather(*(self[name].create_indexes(indexes) for name, indexes in models.items()))

    async def _drop_replaced_indexes(self) -> None:
        """Those of earlier releases, which would slow every write. Any that an admin has added stay."""
        for name, fields in _REPLACED_INDEXES:
            try:
                await self[name].drop_index(_index(fields).document["name"])
            except OperationFailure as error:
                if error.code != _INDEX_NOT_FOUND:
                    raise

    async def write(self, writes: Sequence[Write], session: Session) -> None:
        """Round trips are the cost of a transaction, so make one where the server allows it."""
        if not self._writes_across_collections:
            for name in dict.fromkeys(write.collection for write in writes):
                operations = [self.operation(write) for write in writes if write.collection == name]
                await self[name].bulk_write(operations, session=session)
        elif writes:
            await self._write_at_once(writes, session)

    async def _write_at_once(self, writes: Sequence[Write], session: Session) -> None:
        operations = [self.operation(write, f"{self.database.name}.{write.collection}") for write in writes]
        try:
            await self.client.bulk_write(operations, session=session)  # type: ignore[arg-type]
        except PyMongoError as failure:
            # The wrapper hides the labels that say whether to retry.
            cause = failure.error if isinstance(failure, ClientBulkWriteException) else None
            error = cause if isinstance(cause, PyMongoError) else failure
            if not (isinstance(error, OperationFailure) and error.code in _REFUSALS):
                raise error from None
            log.warning("MongoDB refused bulkWrite (code %s), so each collection is now written in turn.", error.code)
            self._writes_across_collections = False
            # The refusal may have ended the transaction, so all of it runs again.
            raise PyMongoError(str(error), ["TransientTransactionError"]) from error

    async def erase(self, erasure: Row, session: Session) -> None:
        """Destroys the content of the earlier events that this one erases, and all that was stored beside them."""
        own = {"workspace": erasure["workspace"], "subject": erasure["subject"]}
        only = {"evidence": erasure["evidence"]} if erasure["evidence"] else {}
        gone = {"$set": {"content": None, "content_salt": None}}
        await self[EVENTS].update_many({**own, **only, "position": {"$lt": erasure["position"]}}, gone, session=session)
        for name in () if only else (BLOBS, EMBEDDINGS):
            await self[name].delete_many(own, session=session)

    async def aclose(self) -> None:
        await driver.close(self.client)


def _index(fields: Sequence[str], **options: Any) -> IndexModel:
    return IndexModel(["workspace", *fields], **options)


def _partial_index(fields: Sequence[str], least: object) -> IndexModel:
    # Its own name lets it stand beside a whole index of the same fields, until that is dropped.
    return _index(fields, name="_".join(["partial", *fields]), partialFilterExpression={fields[0]: {"$gte": least}})


async def _greet(client: Client) -> Mapping[str, Any]:
    try:
        hello = await client.admin.command("hello")
    except OperationFailure:
        raise
    except PyMongoError as error:
        cause = str(error).partition(", Timeout:")[0].partition(" (configured timeouts")[0]
        raise Unavailable(
            f"Cannot reach MongoDB: {cause}. Check that it is running, as a replica set with a primary, "
            f"at the address in {_SETTING}; or unset that to use the embedded MongoDB."
        ) from None
    if "setName" not in hello and hello.get("msg") != "isdbgrid":
        raise Unavailable(
            "This MongoDB is a standalone server, and the event log needs the transactions of a replica set. "
            "Start it with --replSet and run rs.initiate() (one member is enough), "
            f"or unset {_SETTING} to use the embedded MongoDB."
        )
    return hello
