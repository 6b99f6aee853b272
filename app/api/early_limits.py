"""Refuses fields that are far past a limit, before each of their parts is parsed and searched for secrets."""

from collections.abc import Mapping
from typing import Any

from app.limits import Limits

# A smaller excess is left to the command, which refuses one item of a batch and keeps the others.
_FAR_PAST = 2
# By a field's name: the limit on its length, and what to call that length.
FIELDS = {
    "steps": ("max_execution_steps", "The number of steps"),
    "files": ("max_package_files", "The package's file count"),
    "edits": ("max_package_files", "The number of edits"),
    "packages": ("max_batch_size", "The number of packages in one request"),
    "content": ("max_knowledge_bytes", "The size of `content`"),
}


def check_length(value: object, limit: str, what: str, limits: Limits) -> None:
    if isinstance(value, list | str):
        limits.check(limit, len(value) // _FAR_PAST, what)


def check_fields(fields: Mapping[str, Any], limits: Limits) -> None:
    """For a tool's arguments or a REST body, where these names always mean the same."""
    for name, (limit, what) in FIELDS.items():
        check_length(fields.get(name), limit, what, limits)
    packages = fields.get("packages")
    for package in packages if isinstance(packages, list) else ():
        if isinstance(package, dict):
            check_length(package.get("files"), *FIELDS["files"], limits)
