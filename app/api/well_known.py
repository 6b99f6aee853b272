"""The library as an Agent Skills discovery index."""

import asyncio
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from app.access.caller import Caller
from app.api.http import bearer_token
from app.errors import NotFound
from app.packages.paths import SKILL_FILE
from app.packages.sources.index_format import ARCHIVE, INDEX_PATH, SCHEMA, SKILL_MD
from app.service import Service
from app.skills.archives import Artifact, Artifacts, artifact_bytes, artifact_name
from app.skills.contents import load_package
from app.skills.names import name_of
from app.skills.queries import need_version
from app.skills.shadowing import effective_page
from projections.nodes import version_id
from projections.skills import Skill, SkillVersion

_PAGE_SIZE = 200
_MAX_DESCRIPTION_LENGTH = 1024
# One address holds other bytes in each workspace, and the token names the workspace.
_HEADERS = {"Vary": "Authorization", "X-Content-Type-Options": "nosniff"}


def well_known_routes(service: Service) -> list[Route]:
    artifacts = Artifacts()

    async def caller_of(request: Request) -> Caller:
        return await service.authenticate(bearer_token(request.headers.get("authorization")), source="rest")

    async def index(request: Request) -> Response:
        caller = await caller_of(request)
        view = caller.view
        entries: list[dict[str, str]] = []
        page = None
        while page is None or page.has_more:
            page = await effective_page(view, caller.actor.name, _PAGE_SIZE, page.end_cursor if page else None)
            ids = [version_id(skill.id, skill.current_version) for skill in page.items]
            versions = await view.get_many(SkillVersion, ids)
            found = await artifacts.of(view.blobs, [version.digest for version in versions.values()])
            entries += [_entry(versions[id], found[versions[id].digest]) for id in ids]
        headers = _HEADERS | {"Cache-Control": "private, no-cache"}
        return JSONResponse({"$schema": SCHEMA, "skills": entries}, headers=headers)

    async def artifact(request: Request) -> Response:
        caller, asked = await caller_of(request), request.path_params
        if (await caller.need(caller.view, Skill, asked["skill"])).archived:
            raise NotFound(f"{asked['skill']} is archived. Restore it first.")
        version = await need_version(caller, caller.view, asked["skill"], asked["version"])
        package = await load_package(caller.view.blobs, version.digest)
        name = await asyncio.to_thread(lambda: artifact_name(package.manifest))
        if asked["file"] != name:
            raise NotFound(f"{version.id} is served as {name}. Take its address from the index.")
        # No charset is stated, since a SKILL.md is served in whatever encoding it was saved.
        kind = "text/markdown" if name == SKILL_FILE else "application/zip"
        headers = _HEADERS | {"Content-Type": kind, "Cache-Control": "private, max-age=31536000, immutable"}
        return Response(await asyncio.to_thread(artifact_bytes, package), headers=headers)

    folder = INDEX_PATH.rpartition("/")[0]
    return [Route(INDEX_PATH, index), Route(folder + "/{skill}/{version}/{file}", artifact)]


def _entry(version: SkillVersion, artifact: Artifact) -> dict[str, str]:
    return {
        "name": name_of(version.skill_id),
        "description": (version.description or version.name)[:_MAX_DESCRIPTION_LENGTH],
        "type": SKILL_MD if artifact.file_name == SKILL_FILE else ARCHIVE,
        # Relative, so that it holds behind any proxy or path prefix.
        "url": f"{quote(version.skill_id)}/{quote(version.version)}/{artifact.file_name}",
        "digest": artifact.digest,
    }
