"""Running the service: its database, its first tokens, and the HTTP server."""

import asyncio
import contextlib
import ctypes
import gc
import logging
import os
import platform
import signal
import socket
from collections.abc import Callable
from functools import partial

import uvloop

from app.api.kafka.tasks import work_with_kafka
from app.domain.access.requests import IssueToken
from app.domain.access.tokens import issue_token
from app.domain.access.workspaces import FIRST_WORKSPACE
from app.domain.executions.costs import load_prices
from app.domain.notifications import webhook
from app.domain.service import Service
from app.infra.settings.server import Settings
from app.infra.store.audit import AuditReport
from app.infra.store.view import Selection
from app.server import sign_in
from app.server.database import Announce, existing_database, serving_database
from app.server.http import STOP_SIGNALS, HttpServer
from living_skills.credentials import Credentials
from living_skills.enums import Role
from living_skills.errors import Unauthenticated, Unavailable
from living_skills.secrets import rule_set
from projections.access import Token

# Takes the credentials, and the sign-in link if one was made.
Ready = Callable[[Credentials, str | None], None]

log = logging.getLogger(__name__)

# New objects between collections of the youngest generation, and then how many of those before the next is collected.
_COLLECTION_THRESHOLDS = (100_000, 1)
_M_ARENA_MAX = -8


def serve(
    settings: Settings,
    announce: Announce,
    ready: Ready,
    *,
    with_link: bool | None = None,
    prelude: tuple[Settings, Ready] | None = None,
) -> None:
    """Returns once a signal has stopped the server. `ready` runs in a thread, and may use the API.

    Unless `with_link` says otherwise, a sign-in link is made only for a new database. A `prelude` comes first: the
    same database is served with other settings, for as long as that `Ready` runs.
    """
    collect_garbage_seldom()
    _share_memory_between_threads()
    _unwind_on_signals()
    try:
        with (
            contextlib.suppress(KeyboardInterrupt),
            _bound(settings) as listener,
            serving_database(settings, announce, on_lost=_stop_without_database) as url,
        ):
            if prelude:
                with _bound(prelude[0]) as own:
                    if uvloop.run(_serve(prelude[0], url, own, announce, prelude[1], False, is_brief=True)):
                        return
            uvloop.run(_serve(settings, url, listener, announce, ready, with_link))
    except asyncio.CancelledError:
        log.error("Stopped without waiting any longer for work under way. Nothing that was acknowledged is lost.")
        # An ordinary exit would wait for the driver's threads, which wait for the database.
        os._exit(1)


def _unwind_on_signals() -> None:
    """So that the embedded MongoDB is stopped too."""
    for stop in STOP_SIGNALS:
        signal.signal(stop, signal.default_int_handler)


def _stop_without_database() -> None:
    """So that whatever supervises this process sees it fail."""
    log.error("Stopping, since there is no database to serve from.")
    os.kill(os.getpid(), signal.SIGTERM)


def audit_directly(settings: Settings, announce: Announce, *, repair: bool) -> dict[str, AuditReport]:
    """Every workspace's report, through the database itself. It needs no token and no running server."""

    async def audit(url: str) -> dict[str, AuditReport]:
        async with Service.open(settings, url) as service:
            names = await service.store.workspace_names()
            return {name: await service.audit(service.system(name), repair=repair) for name in names}

    with existing_database(settings, announce) as url:
        return asyncio.run(audit(url))


async def _serve(
    settings: Settings,
    mongo_url: str,
    listener: socket.socket,
    announce: Announce,
    ready: Ready,
    with_link: bool | None,
    *,
    is_brief: bool = False,
) -> bool:
    """Whether a signal stopped it."""
    settings = settings.model_copy(update={"public_url": settings.public_url or _url_of(listener)})
    async with Service.open(settings, mongo_url) as service:
        await service.store.upgrade(announce)
        system = service.system(FIRST_WORKSPACE)
        if with_link is None:
            with_link = not await system.view.find(Selection(Token), limit=1)
        credentials = await _credentials(service, _url_of(listener))
        credentials.write(settings.data_dir)
        await webhook.enable(system)
        await sign_in.revoke_last_link(system)
        link = await sign_in.new_link(system, credentials.url) if with_link else None
        work = (service.work_in_background(), work_with_kafka(service), asyncio.to_thread(_load_data))
        background = [asyncio.create_task(one) for one in work]
        server = HttpServer(service, partial(ready, credentials, link), background, is_brief=is_brief)
        await server.serve([listener])
        await server.ready_finished()
    if not server.was_signalled:
        _unwind_on_signals()
    return server.was_signalled


def collect_garbage_seldom() -> None:
    """Requests make many objects and few cycles. At Python's default, collecting takes a tenth of their time."""
    gc.set_threshold(*_COLLECTION_THRESHOLDS)


def _share_memory_between_threads() -> None:
    """glibc gives each thread a heap of its own, and each of the driver's threads would keep its largest batch's."""
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)


def _load_data() -> None:
    """These take a while, and the first run to need them should not wait."""
    rule_set.load()
    load_prices()


async def _credentials(service: Service, url: str) -> Credentials:
    """Whoever can run `serve` owns the data. Tokens that are lost or revoked are replaced."""
    saved = Credentials.read(service.settings.data_dir)

    async def token(role: Role, text: str | None) -> str:
        with contextlib.suppress(Unauthenticated):
            await service.authenticate(text, source="system")
            return str(text)
        issued = await issue_token(service.system(FIRST_WORKSPACE), IssueToken(name=role.value, role=role))
        return str(issued.secret)

    return Credentials(
        url=url,
        admin=await token(Role.ADMIN, saved.admin if saved else None),
        agent=await token(Role.AGENT, saved.agent if saved else None),
    )


def _bound(settings: Settings) -> socket.socket:
    """Bound first, so that a taken port is reported at once. It takes connections only when all is ready."""
    listener = socket.socket(socket.AF_INET6 if ":" in settings.host else socket.AF_INET)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((settings.host, settings.port))
    except OSError as error:
        listener.close()
        raise Unavailable(
            f"Cannot listen on {settings.host} port {settings.port}: {error.strerror}. "
            "Pass another --port or --host, or stop what is using it."
        ) from None
    return listener


def _url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
