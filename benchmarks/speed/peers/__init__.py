"""MLflow and mem0, in a virtual environment of their own. The scripts beside this file run in it."""

import hashlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import platformdirs

from app.infra.search.encoder import files_on_disk
from app.infra.settings.server import Settings
from app.infra.store.embedded.process import free_port
from benchmarks.speed.figures import Turn

_HERE = Path(__file__).parent
_REQUIREMENTS = _HERE / "requirements.txt"
_SETTINGS = {
    # Nothing calls out.
    "DO_NOT_TRACK": "true",
    "MEM0_TELEMETRY": "False",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_ENABLE_AI_GATEWAY": "false",
    # Its job workers would only take processor time from its server.
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    # A flush of its background queue waits out a poll of one second, which is no work of its own.
    "MLFLOW_ENABLE_ASYNC_TRACE_LOGGING": "false",
    "MLFLOW_DISABLE_AGENT_HINT": "true",
    "HF_HUB_OFFLINE": "1",
}


class Peers:
    """Times are medians in milliseconds, unless they are named otherwise."""

    def __init__(self, scratch: Path) -> None:
        scratch.mkdir()
        self._scratch = scratch
        self._has_skills = False

    def register_skills(self, library: Path) -> dict[str, float]:
        self._has_skills = True
        with self._mlflow_server() as url:
            return dict(self._run("with_mlflow.py", work="register", url=url, library=str(library)))

    @contextmanager
    def reading(self, library: Path, first: int) -> Iterator[tuple[Turn, Turn]]:
        """One skill, and a page."""
        if not self._has_skills:
            self.register_skills(library)
        with (
            self._mlflow_server() as url,
            self._turns(work="read_one", url=url) as one,
            self._turns(work="read_page", url=url, first=first) as page,
        ):
            yield one, page

    @contextmanager
    def tracing(self, runs: list[dict[str, Any]]) -> Iterator[Turn]:
        with self._mlflow_server() as url, self._turns(work="trace", url=url, runs=runs) as turn:
            yield turn

    def recalling(self, memories: list[str], questions: list[str], first: int) -> AbstractContextManager[Turn]:
        files = files_on_disk(Settings.model_fields["embedding_model"].default)
        assert files
        model = {"tokenizer": str(files.tokenizer), "weights": str(files.weights)}
        return self._turns(
            "with_mem0.py", work="recall", model=model, memories=memories, questions=questions, first=first
        )

    @contextmanager
    def _turns(self, script: str = "with_mlflow.py", **given: Any) -> Iterator[Turn]:
        log, command = self._scratch / f"{given['work']}.log", [self._python, _HERE / script]
        where: dict[str, Any] = {"cwd": self._scratch, "env": self._environment, "text": True}
        with (
            log.open("w") as errors,
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, **where) as peer,
        ):

            def turn(rounds: int) -> list[float]:
                assert peer.stdout
                print(rounds, file=peer.stdin, flush=True)
                if not (answer := peer.stdout.readline()):
                    raise SystemExit(f"{script} failed:\n{log.read_text()[-4000:]}")
                return list(json.loads(answer))

            print(json.dumps(given), file=peer.stdin, flush=True)
            turn(0)  # It has started.
            yield turn

    @contextmanager
    def _mlflow_server(self) -> Iterator[str]:
        """It runs only while it is measured, and keeps its data from one time to the next."""
        port, log = free_port(), self._scratch / "mlflow.log"
        command = [str(self._python), "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", str(port)]
        command += ["--workers", "1"]
        command += ["--backend-store-uri", "sqlite:///mlflow.db", "--artifacts-destination", "artifacts"]
        with log.open("w") as output:
            process = subprocess.Popen(
                command, cwd=self._scratch, env=self._environment, stdout=output, stderr=output, start_new_session=True
            )
        try:
            while not _is_listening(port):
                if process.poll() is not None:
                    raise SystemExit(f"MLflow did not start:\n{log.read_text()}")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
            process.wait()

    def _run(self, script: str, **given: Any) -> Any:
        done = subprocess.run(
            [self._python, _HERE / script],
            input=json.dumps(given),
            cwd=self._scratch,
            env=self._environment,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            raise SystemExit(f"{script} failed:\n{done.stderr[-4000:]}")
        return json.loads(done.stdout.splitlines()[-1])

    @property
    def _environment(self) -> dict[str, str]:
        """Nothing of the user's: a setting could name a real server, or a proxy."""
        path = f"{self._python.parent}{os.pathsep}{os.defpath}"
        return {"PATH": path, "HOME": str(self._scratch), "PYTHONUTF8": "1", **_SETTINGS}

    @cached_property
    def _python(self) -> Path:
        wanted = hashlib.sha256(_REQUIREMENTS.read_bytes() + sys.version.encode()).hexdigest()[:12]
        folder = platformdirs.user_cache_path("living-skills", False) / f"peers-{wanted}"
        python, stamp = folder / "bin" / "python", folder / ".installed"
        if not stamp.exists():
            print(f"Installing the peers into {folder}", file=sys.stderr)
            create: list[str | Path]
            install: list[str | Path]
            if uv := shutil.which("uv"):
                create = [uv, "venv", "--quiet", "--clear", "--python", sys.executable, folder]
                install = [uv, "pip", "install", "--python", python]
            else:
                create = [sys.executable, "-m", "venv", "--clear", folder]
                install = [python, "-m", "pip", "install"]
            for command in (create, [*install, "--quiet", "--requirement", _REQUIREMENTS]):
                if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
                    raise SystemExit("The peers could not be installed; the reason is above. Try --no-peers.")
            stamp.touch()
        return python


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
