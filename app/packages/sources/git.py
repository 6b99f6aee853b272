"""Asks Git where a folder comes from. Read-only, and never over the network."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

_TIMEOUT_SECONDS = 60
_URL = re.compile(r"[A-Za-z][\w+.-]*://(?:.*@)?(\[[^\]]*\]|[^/:]*)(?::\d*)?(/[^?#]*)?.*")
_SCP = re.compile(r"(?:[^/]*@)?([^/:]{2,}):(.*)")
_CASELESS_HOSTS = ("github.com", "gitlab.com", "bitbucket.org")
# Inside a Git hook these name the hook's repository, whatever folder is asked about.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def normalise_remote(url: str, base: Path = Path()) -> str:
    """`host/path`, alike for SSH and HTTPS and with no credentials. A local remote is an absolute path."""
    url = url.strip()
    match = None if url.startswith("file://") else _URL.fullmatch(url) or _SCP.fullmatch(url)
    if match is None:
        local = unquote(url.removeprefix("file://")) if url.startswith("file://") else url
        return (base / local).resolve().as_posix().removesuffix(".git").rstrip("/")
    host, path = match[1].lower(), unquote(match[2] or "").strip("/").removesuffix(".git").rstrip("/")
    if host.removeprefix("ssh.").removeprefix("www.") in _CASELESS_HOSTS:
        host, path = host.removeprefix("ssh.").removeprefix("www."), path.lower()
    return f"{host}/{path}"


@dataclass(frozen=True)
class WorkTree:
    root: Path
    remote: str | None
    commit: str | None
    readable: bool

    def skill_folders(self) -> set[str]:
        """Every folder with a SKILL.md that Git tracks or would track, relative to the root."""
        listing = _git(
            self.root,
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
            ":(icase,glob)**/skill.md",
        )
        return {path.rpartition("/")[0] for path in (listing or "").split("\0") if path}


class WorkTrees:
    """Finds the work tree of each folder, asking Git once for each tree."""

    def __init__(self) -> None:
        self._known: dict[Path, WorkTree | None] = {}

    def of(self, folder: Path) -> WorkTree | None:
        for candidate in (folder, *folder.parents):
            if candidate not in self._known:
                self._known[candidate] = _work_tree(candidate) if os.path.lexists(candidate / ".git") else None
            if work_tree := self._known[candidate]:
                return work_tree
        return None


def _work_tree(root: Path) -> WorkTree:
    listing = _git(root, "remote")
    names = (listing or "").split()
    name = "origin" if "origin" in names else min(names, default=None)
    url = _git(root, "config", "--get", f"remote.{name}.url") if name else None
    commit = _git(root, "rev-parse", "--verify", "--quiet", "HEAD")
    return WorkTree(root, normalise_remote(url, root) if url else None, commit, readable=listing is not None)


def _git(root: Path, *arguments: str) -> str | None:
    try:
        done = subprocess.run(
            # A repository's own settings could name a program to run as its file monitor.
            ["git", "-C", str(root), "-c", "core.fsmonitor=", *arguments],
            env={name: value for name, value in os.environ.items() if name not in _REDIRECTS},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(done.stdout).rstrip("\n")
