"""A process of its own that runs one command within bounds, and ends everything that the command started.

It reads a `ProcessSpec` as one line, and prints a `ProcessResult`. When its standard input closes, the server has
cancelled the job or died. It imports little, because it starts once for every case.
"""

import contextlib
import ctypes
import json
import os
import resource
import select
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO, Literal, TypedDict

import psutil

Bound = Literal["timeout_seconds", "max_output_bytes", "max_memory_bytes", "max_processes"]

_LOOK_EVERY_SECONDS = 0.05
_CLEANUP_SECONDS = 20
_PR_SET_CHILD_SUBREAPER = 36


class ProcessSpec(TypedDict):
    command: list[str]
    environment: dict[str, str]
    input: str
    # Reachable through a proxy inside the command's own network namespace.
    hosts: list[str]
    bounds: dict[Bound, float]
    cleanup: list[str]
    # Removed at the end.
    folder: str


class ProcessResult(TypedDict):
    status: int
    stdout: str
    stderr: str
    exceeded: Bound | None


def main() -> None:
    if not (line := sys.stdin.buffer.readline()).endswith(b"\n"):
        return
    job: ProcessSpec = json.loads(line)
    for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    try:
        _prepare()
        outcome = _run(job)
    except KeyboardInterrupt:
        return
    except OSError as error:
        outcome = ProcessResult(status=127, stdout="", stderr=str(error), exceeded=None)
    finally:
        _end_descendants()
        _clean_up(job)
    with contextlib.suppress(BrokenPipeError), open(sys.stdout.fileno(), "w", closefd=False) as answer:
        json.dump(outcome, answer)


def _prepare() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        # Orphans become this process's children, so that a daemon cannot slip away.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _run(job: ProcessSpec) -> ProcessResult:
    pipe = subprocess.PIPE
    child = subprocess.Popen(
        job["command"], env=job["environment"], cwd="/", stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
    )
    assert child.stdin and child.stdout and child.stderr
    output = {child.stdout.fileno(): bytearray(), child.stderr.fileno(): bytearray()}
    try:
        if job["hosts"]:
            from app.infra.sandbox.egress import serve_inside

            serve_inside(child, job["hosts"])
        threading.Thread(target=_feed, args=(child.stdin, job["input"]), daemon=True).start()
        exceeded = _watch(child, output, job["bounds"])
    finally:
        with contextlib.suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    stdout, stderr = (text.decode(errors="replace") for text in output.values())
    return ProcessResult(status=child.wait(), stdout=stdout, stderr=stderr, exceeded=exceeded)


def _feed(pipe: IO[bytes], text: str) -> None:
    with contextlib.suppress(OSError), pipe:
        pipe.write(os.fsencode(text))


def _watch(child: subprocess.Popen[bytes], output: dict[int, bytearray], bounds: dict[Bound, float]) -> Bound | None:
    lifeline, pipes = sys.stdin.fileno(), list(output)
    next_look = time.monotonic() + _LOOK_EVERY_SECONDS
    deadline = time.monotonic() + bounds["timeout_seconds"]
    while True:
        # Once it has ended, only what it already wrote is read: a process that it left may hold the pipes for ever.
        ended = child.poll() is not None
        patience = 0 if ended else _LOOK_EVERY_SECONDS if pipes else 0.005
        ready = select.select([lifeline, *pipes], [], [], patience)[0]
        if lifeline in ready:
            raise KeyboardInterrupt
        if ended and not ready:
            return None
        for pipe in ready:
            output[pipe] += (chunk := os.read(pipe, 1 << 16))
            if not chunk:
                pipes.remove(pipe)
        if sum(map(len, output.values())) > bounds["max_output_bytes"]:
            return "max_output_bytes"
        if time.monotonic() > deadline:
            return "timeout_seconds"
        if time.monotonic() > next_look:
            if bound := _overuse(bounds):
                return bound
            next_look = time.monotonic() + _LOOK_EVERY_SECONDS


def _overuse(bounds: dict[Bound, float]) -> Bound | None:
    """A limit on address space would be simpler, but JavaScript runtimes reserve far more than they use."""
    processes = memory = 0
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if resident := process.memory_info().rss:
                processes, memory = processes + 1, memory + resident
    if processes > bounds["max_processes"]:
        return "max_processes"
    return "max_memory_bytes" if memory > bounds["max_memory_bytes"] else None


def _end_descendants() -> None:
    deadline = time.monotonic() + _CLEANUP_SECONDS
    while (left := psutil.Process().children(recursive=True)) and time.monotonic() < deadline:
        for process in left:
            with contextlib.suppress(psutil.Error):
                process.kill()
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        time.sleep(0.005)


def _clean_up(job: ProcessSpec) -> None:
    if job["cleanup"]:
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(
                job["cleanup"], env=job["environment"], input=b"", capture_output=True, timeout=_CLEANUP_SECONDS
            )
    remove_folder(Path(job["folder"]))


def remove_folder(folder: Path) -> None:
    """Whatever permissions the code left, and without following its links."""
    with contextlib.suppress(RecursionError):
        for parent, names, _ in os.walk(folder):
            for path in (Path(parent, name) for name in names):
                with contextlib.suppress(OSError):
                    if not path.is_symlink():
                        path.chmod(0o700)
        shutil.rmtree(folder, ignore_errors=True)
