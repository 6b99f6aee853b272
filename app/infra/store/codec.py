"""Events and documents as MongoDB rows, and the hash chain over event rows."""

import hashlib
import json
import secrets
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from operator import itemgetter
from typing import Any

from pydantic import TypeAdapter

from app.infra.store.driver import Row
from app.infra.store.mongo import Write, row_id
from living_skills.errors import Unavailable
from projections.catalog import DOCUMENTS, FACTS
from projections.documents import D, Document, Key
from projections.events import Actor, Event, Fact, Receipt

GENESIS = "0" * 64
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_CONTENT = {"content"}
_MILLISECOND = timedelta(milliseconds=1)
_ADAPTERS: dict[type[Document], TypeAdapter[Any]] = {kind: TypeAdapter(kind) for kind in DOCUMENTS.values()}
# In this order, for ever: stored hashes depend on it.
_HASHED = itemgetter(
    "workspace",
    "position",
    "id",
    "type",
    "schema_version",
    "subject",
    "skill",
    "project",
    "owner",
    "occurred_at",
    "recorded_at",
    "actor",
    "source",
    "cause",
    "evidence",
    "receipt",
    "data_digest",
    "content_digest",
)


def document_row(workspace: str, document: Document) -> Row:
    row: Row = _ADAPTERS[type(document)].serializer.to_python(document)
    return {"_id": row_id(workspace, document.id), "workspace": workspace, **row}


def document_write(workspace: str, key: Key, document: Document | None, is_new: bool = False) -> Write:
    kind, id = key
    row = document_row(workspace, document) if document else None
    return Write(kind.collection, workspace, row_id(workspace, id), row, is_new)


def read_document(kind: type[D], row: Row) -> D:
    document: D = _ADAPTERS[kind].validator.validate_python(row)
    return document


def event_row_id(workspace: str, position: int) -> str:
    return row_id(workspace, f"{position:015d}")


def fact_row(fact: Fact) -> Row:
    """The part of an event's row that does not depend on its place in the log, and so needs no lock."""
    if FACTS.get(fact.type) is not type(fact):
        raise TypeError(f"{type(fact).__name__} could not be read back from the log. Define it in `projections`.")
    data = fact.model_dump_json(by_alias=True, exclude_none=True, exclude=_CONTENT)
    content = vars(fact).get("content")
    text = content and content.model_dump_json(by_alias=True, exclude_none=True)
    # The salt goes when the content goes, so the digest left behind cannot be used to guess it.
    salt = text and secrets.token_hex(16)
    return {
        "type": fact.type,
        "schema_version": fact.schema_version,
        "subject": fact.subject(),
        "skill": fact.skill,
        "project": fact.project,
        "owner": fact.owner,
        "cause": fact.cause(),
        "evidence": fact.evidence(),
        "data": data,
        "data_digest": sha256(data),
        "content": text,
        "content_salt": salt,
        "content_digest": text and sha256(f"{salt}{text}"),
    }


def event_row(event: Event, of_fact: Row, previous_hash: str) -> Row:
    actor = event.actor
    row = {
        "_id": event_row_id(event.workspace, event.position),
        "workspace": event.workspace,
        "position": event.position,
        "id": event.id,
        "occurred_at": event.occurred_at,
        "recorded_at": event.recorded_at,
        "actor": {"name": actor.name, "role": actor.role.value, "token": actor.token},
        "source": event.source,
        "receipt": event.receipt and dict(vars(event.receipt)),
        **of_fact,
    }
    row["hash"] = chain_hash(previous_hash, row)
    return row


def read_event(row: Row) -> Event:
    try:
        return _event_of(row)
    except (KeyError, TypeError, ValueError) as error:
        raise Unavailable(
            f"Event {row.get('position')} is damaged. Run `living-skills admin verify`, and restore from a backup."
        ) from error


def _event_of(row: Row) -> Event:
    kind = FACTS.get(row["type"])
    if kind is None or row["schema_version"] > kind.schema_version:
        raise Unavailable(
            f"Event {row['position']} ({row['type']}) was written by a newer release. Upgrade Living Skills."
        )
    # What is None is not stored.
    data = {"project": None, "owner": None, **json.loads(row["data"])}
    if row["content"] is not None:
        data["content"] = json.loads(row["content"])
    return Event(
        workspace=row["workspace"],
        position=row["position"],
        recorded_at=row["recorded_at"],
        actor=_actor(**row["actor"]),
        source=row["source"],
        fact=kind.model_validate(kind.upcast(data, row["schema_version"])),
        receipt=row["receipt"] and Receipt.model_validate(row["receipt"]),
        erased=is_erased(row),
        stored_project=row["project"],
    )


@lru_cache(1024)
def _actor(**fields: str | None) -> Actor:
    return Actor.model_validate(fields)


def is_erased(row: Row) -> bool:
    return row["content"] is None and row["content_digest"] is not None


def event_size(row: Row) -> int:
    """Roughly, in bytes."""
    return 600 + len(row["data"]) + len(row["content"] or "")


def chain_hash(previous_hash: str, row: Row) -> str:
    return sha256(_canonical((previous_hash, *_HASHED(row))))


def matches_digests(row: Row) -> bool:
    content_holds = row["content"] is None or (
        sha256(f"{row['content_salt']}{row['content']}") == row["content_digest"]
    )
    return bool(content_holds and sha256(row["data"]) == row["data_digest"])


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _milliseconds(moment: datetime) -> int:
    # All that BSON keeps of a time.
    return (moment - EPOCH) // _MILLISECOND


_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=_milliseconds).encode
