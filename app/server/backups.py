"""`admin backup` and `admin restore`: where the data comes from, and the file on this machine."""

import asyncio
from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import IO

from app.domain.skills.contents import files_of
from app.infra.settings.server import Settings
from app.infra.store.backup.export import export
from app.infra.store.backup.file import BackupReader, Summary, is_backup
from app.infra.store.backup.restore import restore
from app.infra.store.ledger import LEDGER
from app.infra.store.mongo import Mongo
from app.server.database import existing_database, serving_database
from living_skills.cli.output import counted, note, print_json, progress, say
from living_skills.connect.api import ApiClient
from living_skills.connect.login import Login
from living_skills.connect.session import require_person
from living_skills.credentials import Credentials
from living_skills.errors import Conflict, InvalidInput
from living_skills.files import private_draft


def back_up(file: Path, data_dir: Path | None, as_json: bool) -> None:
    settings = Settings.load(data_dir=data_dir)
    with _replacing(file) as draft, progress() as bar:
        task = bar.add_task("Backing up", total=None)
        if _is_direct(settings, data_dir):
            require_person("open the database")
            with existing_database(settings, note) as url:
                asyncio.run(_export_to(draft, url, settings.mongo_database))
        else:
            asked = settings.model_copy(update={"url": None}) if data_dir else settings
            draft.writelines(ApiClient.connect(asked).download("/v1/backup"))
        draft.flush()
        bar.update(task, description="Checking")
        summary = BackupReader(Path(draft.name), "The backup as received", partial(bar.advance, task)).check()
    _report(f"Backed up to {file}", file, summary, as_json)


def restore_into(file: Path, data_dir: Path | None, as_json: bool) -> None:
    settings = Settings.load(data_dir=data_dir)
    with progress() as bar:
        task = bar.add_task("Checking", total=None)
        # All of it first, so that a bad file leaves nothing behind.
        summary = BackupReader(file, str(file), partial(bar.advance, task)).check()
        bar.reset(task, description="Restoring", total=sum(counts.events for counts in summary.workspaces))
        with serving_database(settings, note) as url:
            items = BackupReader(file, str(file), partial(bar.advance, task))
            asyncio.run(restore(url, settings.mongo_database, items, files_of))
    _report(f"Restored the backup of {summary.created_at}", file, summary, as_json)
    note(f"Start it with `living-skills serve{f' --data-dir {data_dir}' if data_dir else ''}`.")


def _is_direct(settings: Settings, data_dir: Path | None) -> bool:
    """The data is that of the server which other commands would call. If it is at hand, no server is needed."""
    if settings.url and not data_dir:
        return False
    if settings.mongo_url:
        return True
    if not data_dir and (settings.token or ("data_dir" not in settings.model_fields_set and Login.read())):
        return False
    # A server with a MongoDB of its own leaves only its credentials in the directory.
    is_embedded = (settings.data_dir / "mongo").is_dir()
    return is_embedded or (data_dir is not None and not Credentials.read(data_dir))


async def _export_to(draft: IO[bytes], url: str, database: str | None) -> None:
    async with aclosing(await Mongo.connect(url, database)) as mongo:
        async for chunk in export(mongo, None, files_of):
            draft.write(chunk)


@contextmanager
def _replacing(file: Path) -> Iterator[IO[bytes]]:
    """A private draft that takes the file's name only if all goes well."""
    try:
        target = file.resolve()
        if target.exists() and not (target.is_file() and (not target.stat().st_size or is_backup(target))):
            raise Conflict(f"{file} exists and is not a backup, so it is left alone. Name another file.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with private_draft(target) as draft:
            yield draft
    except OSError as error:
        raise InvalidInput(f"Cannot write {file}: {error.strerror}. Name another file.") from None


def _report(done: str, file: Path, summary: Summary, as_json: bool) -> None:
    size = file.stat().st_size
    if as_json:
        workspaces = [asdict(counts) for counts in summary.workspaces]
        print_json({"file": str(file), "bytes": size, "createdAt": summary.created_at, "workspaces": workspaces})
        return
    say(f"{done} ({counted(size, 'byte')}, verified)")
    for counts in summary.workspaces:
        name = "the spending ledger" if counts.workspace == LEDGER else counts.workspace
        say(f"  {name}: {counted(counts.events, 'event')}, {counted(counts.blobs, 'stored file')}")
