"""What `connect` saved for a client: the server, the agent's token and the project.

Hooks read it, so it imports next to nothing.
"""

# ruff: noqa: PTH

# ruff: noqa: PTH111, PTH118, PTH120, PTH123

from __future__ import annotations

import json
import os

# The scope of a connection for every folder. Any other scope is a folder's real path.
EVERYWHERE = "*"


class Profile:
    def __init__(self, client: str, scope: str, cwd: str, saved: dict[str, str]) -> None:
        self.client, self.scope, self.cwd = client, scope, cwd
        self.url, self.token = saved["url"], saved["token"]
        # The folder that is kept at the library, if any.
        self.skills = saved.get("skills")
        self._project = saved.get("project")

    @property
    def project(self) -> str | None:
        return self._project


def home(*parts: str) -> str:
    """Only HOME decides where this is, because clients start hooks and MCP servers without the shell's variables."""
    return os.path.join(os.path.expanduser("~"), ".living-skills", *parts)


def profiles_path(client: str) -> str:
    return home("agents", f"{client}.json")


def saved_profiles(client: str) -> dict[str, dict[str, str]]:
    """By scope."""
    try:
        with open(profiles_path(client), "rb") as file:
            return dict(json.load(file)["scopes"])
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def find(client: str, cwd: str | os.PathLike[str]) -> Profile | None:
    """That of the nearest connected folder at or above `cwd`, else the one for every folder."""
    saved = saved_profiles(client)
    start = scope = os.path.realpath(cwd)
    while scope not in saved and scope != EVERYWHERE:
        parent = os.path.dirname(scope)
        scope = EVERYWHERE if parent == scope else parent
    return Profile(client, scope, start, saved[scope]) if scope in saved else None


def load(client: str, cwd: str | os.PathLike[str]) -> Profile:
    if profile := find(client, cwd):
        return profile
    from app.errors import Unavailable

    raise Unavailable(f"{client} is not connected in {cwd}. Run `living-skills connect {client}` there.")
