"""Where each client keeps skills, and which skill and version a folder there holds."""

# ruff: noqa: PTH111, PTH116, PTH118

from __future__ import annotations

import os
import re

from app.connect import state
from app.connect.profile import upwards
from app.lock_file import locked_skills

_FOLDERS = {"claude-code": (".claude",), "codex": (".agents", ".codex"), "cursor": (".cursor", ".agents")}


def claude_home() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")


def codex_home() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def skill_roots(client: str, cwd: str) -> list[str]:
    """In the order in which the client prefers them."""
    bases = [*upwards(cwd), os.path.expanduser("~")]
    roots = [os.path.join(base, folder) for base in bases for folder in _FOLDERS[client]]
    roots = [claude_home(), *roots] if client == "claude-code" else [*roots, codex_home()]
    return [os.path.join(root, "skills") for root in dict.fromkeys(roots)]


def folder_of(client: str, name: str, cwd: str) -> str | None:
    return next(filter(stamp_of, (os.path.join(root, name) for root in skill_roots(client, cwd))), None)


def stamp_of(folder: str) -> str | None:
    """Changes when the folder's SKILL.md does. None if it has none."""
    try:
        status = os.stat(os.path.join(folder, "SKILL.md"))
    except (OSError, ValueError):
        return None
    return f"{status.st_mtime_ns}:{status.st_size}"


def recognised_path(url: str, root: str) -> str:
    """Where it is kept which versions the folders in `root` hold that sync did not write."""
    return state.home("recognised", state.name_for(url, os.path.realpath(root)))


def identity(url: str, name: str, folder: str | None) -> dict[str, str]:
    """As `startExecution` takes it. If nothing tells the version, the server takes the current one."""
    if folder:
        root, own = os.path.split(folder)
        known = state.read(recognised_path(url, root)).get(own)
        if known and known["stamp"] == stamp_of(folder):
            return {"skillId": known["id"], "version": known["version"], "versionBasis": "DIGEST"}
        if locked := locked_skills(root).get(own):
            return {"skillId": locked["id"], "version": locked["version"], "versionBasis": "LOCK_FILE"}
    return {"skillId": re.sub(r"[\W_]+", "-", name.rpartition(":")[2].lower()).strip("-"), "versionBasis": "TIME"}


def entry_point() -> str:
    """The file that this installation's `living-skills` command runs."""
    return os.path.join(upwards(__file__)[3], "living_skills.py")
