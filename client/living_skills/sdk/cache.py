"""The skills that a client saw last, for when the server is away."""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from living_skills.ids import derived_id
from living_skills.sdk.spool import write_atomically

log = logging.getLogger("living_skills")


class CachedSkill(NamedTuple):
    version: str
    instructions: str


class SkillCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[str, CachedSkill] = {}

    def get(self, skill: str, pinned: str | None) -> CachedSkill | None:
        name = derived_id("skill", skill, pinned)
        if name not in self._known:
            with suppress(OSError, ValueError, TypeError):
                self._known[name] = CachedSkill(*json.loads((self._folder / name).read_bytes()))
        return self._known.get(name)

    def drop(self, skill: str, pinned: str | None) -> None:
        self._known.pop(name := derived_id("skill", skill, pinned), None)
        with suppress(OSError):
            (self._folder / name).unlink()

    def keep(self, skill: str, pinned: str | None, text: CachedSkill) -> None:
        if self.get(skill, pinned) == text:
            return
        self._known[name := derived_id("skill", skill, pinned)] = text
        try:
            write_atomically(self._folder / name, json.dumps(text).encode())
        except OSError as error:
            log.warning("%s is kept in memory only, because %s cannot be written: %s", skill, self._folder, error)
