"""Who may take what away in a backup."""

import logging
from collections.abc import AsyncIterator

from app.access.caller import Caller
from app.access.workspaces import FIRST_WORKSPACE
from app.errors import Forbidden
from app.store.backup.export import export
from app.store.chain import ManifestReader
from projections.events import Role

log = logging.getLogger(__name__)


def take_backup(caller: Caller, files_of: ManifestReader) -> AsyncIterator[bytes]:
    """The admins of the first workspace run the installation, and take all of it. Others take their own workspace."""
    caller.require(Role.ADMIN, "take a backup")
    if caller.projects is not None:
        raise Forbidden("A backup holds every project, and this token is limited to some. Use one that is not.")
    name = caller.workspace.name
    log.info("%r of workspace %s is taking a backup.", caller.actor.name, name)
    return export(caller.view.mongo, None if name == FIRST_WORKSPACE else [name], files_of)
