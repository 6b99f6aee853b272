"""Holding a data directory and running its mongod for as long as it is held."""

import json
import os
import platform
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from app.errors import Conflict
from app.files import write_private
from app.store.embedded import process
from app.store.embedded.binary import Mongod, choose_mongod, fails_on_this_kernel
from app.store.embedded.bootstrap import Exited, NotReady, bootstrap, connection_url
from app.store.embedded.directory import MongoDirectory, recall, remember, secret
from app.store.embedded.failures import cannot_start, explain_exit

PORT_ATTEMPTS = 3
EXIT_CANNOT_LISTEN = 48


@contextmanager
def embedded_mongo(data_dir: Path, *, mongod: Path | None = None, announce: Callable[[str], None]) -> Iterator[str]:
    """Run a one-member replica set in `data_dir`, and yield its URL with credentials.

    Blocks, so enter it outside any event loop. `announce` is told of anything slow or unusual.
    """
    directory = MongoDirectory(data_dir)
    with ExitStack() as cleanup:
        try:
            directory.create()
            cleanup.enter_context(_held(directory))
            for orphan in process.find_orphans(directory):
                announce(f"Stopping the MongoDB that an earlier server left running (process {orphan.pid})")
                process.stop_orphan(orphan)
            binary = choose_mongod(mongod, directory.written_by(), announce)
            url = _start(binary, directory, cleanup)
        except (OSError, psutil.Error) as error:
            raise cannot_start(str(error)) from error
        yield url


def running_mongo_url(data_dir: Path) -> str | None:
    """The URL of the directory's MongoDB, if it is ready and the process that started it is alive."""
    directory = MongoDirectory(data_dir)
    try:
        running = json.loads(directory.running.read_bytes())
        mongod = psutil.Process(running["mongod_pid"])
        # An orphan has a new parent. Probing the lock instead could turn a starting server away.
        if process.is_mongod_of(mongod, directory) and mongod.ppid() == running["server_pid"]:
            return str(running["url"])
    except (OSError, ValueError, KeyError, TypeError, psutil.Error):
        pass
    return None


@contextmanager
def _held(directory: MongoDirectory) -> Iterator[None]:
    lock = FileLock(directory.lock, thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise Conflict(
            f"Another Living Skills process is using the data directory {directory.root.parent}. "
            "Stop it, or choose another directory with --data-dir."
        ) from None
    try:
        directory.running.unlink(missing_ok=True)
        yield
    finally:
        lock.release()


def _start(binary: Mongod, directory: MongoDirectory, cleanup: ExitStack) -> str:
    # Saved before mongod can act on them, so that no crash leaves data that we cannot open.
    key, password = secret(directory.keyfile), secret(directory.password)
    remember(directory.version, binary.series)

    # The last port spares the replica set a reconfiguration.
    last_port = recall(directory.port) or ""
    port = process.free_port(int(last_port) if last_port.isdecimal() else 0)
    for attempt in range(1, PORT_ATTEMPTS + 1):
        child = process.spawn(binary.path, directory, port)
        cleanup.callback(process.stop, child)
        try:
            bootstrap(child, port, key, password)
            break
        except NotReady as error:
            raise cannot_start(f"{error} (its log is {directory.log})") from None
        except Exited:
            # Another program can take the port between our look and mongod's bind.
            if child.returncode != EXIT_CANNOT_LISTEN or attempt == PORT_ATTEMPTS:
                raise cannot_start(_why_it_exited(child, binary, directory)) from None
            port = process.free_port()

    remember(directory.port, str(port))
    url = connection_url(port, password)
    running = {"url": url, "server_pid": os.getpid(), "mongod_pid": child.pid}
    write_private(directory.running, json.dumps(running))
    cleanup.callback(directory.running.unlink, missing_ok=True)
    return url


def _why_it_exited(child: subprocess.Popen[bytes], binary: Mongod, directory: MongoDirectory) -> str:
    output = directory.log.read_text(encoding="utf-8", errors="replace")
    cause = f"{explain_exit(child.returncode, output)} (its log is {directory.log})"
    if fails_on_this_kernel(binary.series):
        cause += (
            f". MongoDB {binary.series} does not run on Linux 6.19 to 7.0.13, "
            f"and this is {platform.release()}: start an older or a newer kernel"
        )
    return cause
