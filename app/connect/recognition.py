"""Finding out beforehand which versions a client's own skill folders hold, such as those that Git tracks.

A hook has no time for that, and without it would tie a run from an older checkout to the current version.
"""

import contextlib
from pathlib import Path

from app.connect import installed, state
from app.lock_file import locked_skills
from app.packages.manifest import digest_of
from app.remote import Api
from app.transcripts.attribution import Resolver
from projections.executions import VersionBasis


def recognise(api: Api, url: str, client: str, cwd: str) -> None:
    resolver = Resolver(api)
    for root in installed.skill_roots(client, cwd):
        locked, found = locked_skills(root), {}
        for file in Path(root).glob("*/SKILL.md"):
            folder, stamp = file.parent, installed.stamp_of(str(file.parent))
            with contextlib.suppress(OSError):
                content = file.read_bytes()
                if locked.get(folder.name, {}).get("files", {}).get(file.name, {}).get("digest") == digest_of(content):
                    continue
                skill = resolver.resolve(folder.name, body=content.decode(errors="replace"), folder=str(folder))
                if skill and skill.basis is VersionBasis.DIGEST:
                    found[folder.name] = {"stamp": stamp, "id": skill.skill_id, "version": skill.version}
        if found != state.read(path := installed.recognised_path(url, root)):
            state.write(path, found)
