import asyncio
import gzip
import hashlib
import json
from contextlib import aclosing

from app.domain.skills.contents import files_of
from app.infra.store.backup.file import BackupReader
from app.infra.store.backup.restore import restore
from app.infra.store.mongo import Mongo
from app.infra.store.store import Workspace
from projections.catalog import DOCUMENTS

ERASE = 'mutation($kind: NodeKind!, $id: ID!) { erase(kind: $kind, id: $id, reason: "A leak.") }'
# Large enough to be stored as a blob.
LARGE_STEP = {"tool": "run", "output": "hunter2 " * 25_000}


def fetch(api, path):
    response = api.http.get("/v1/backup")
    assert response.status_code == 200, response.text
    path.write_bytes(response.content)
    return path


def restore_to(server, target, items):
    asyncio.run(restore(server.mongo_url, target.name, items, files_of))


def read(path):
    return BackupReader(path, path.name)


def audit(server, database, workspace, repair=False):
    async def run():
        async with aclosing(await Mongo.connect(server.mongo_url, database.name)) as mongo:
            return await Workspace(mongo, workspace).audit(files_of, repair=repair)

    return asyncio.run(run())


def rows(database, workspace):
    names = ["events", "blobs", *DOCUMENTS]
    return {name: list(database[name].find({"workspace": workspace}, sort=[("_id", 1)])) for name in names}


def rewritten(path, change):
    """The backup with other records, and a checksum that fits them."""
    *records, end = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    text = "".join(json.dumps(record) + "\n" for record in change(records)).encode()
    return gzip.compress(text + json.dumps(end | {"sha256": hashlib.sha256(text).hexdigest()}).encode())
