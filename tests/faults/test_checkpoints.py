import secrets
from contextlib import suppress
from dataclasses import replace

import pytest

from app.errors import Conflict
from app.jobs import Job, following
from app.requests import Request
from app.service import Service
from app.settings import Settings
from app.store.writer import Decision
from projections.access import TokenIssued, TokenRevoked
from projections.events import Role


async def commit(caller, fact):
    async def decide(_):
        return Decision([fact])

    await caller.commit(Request(), decide)


async def test_a_follower_that_lost_its_lease_does_not_move_the_checkpoint_past_undone_work(server, empty):
    async def handle(caller, _):
        with suppress(Conflict):
            await commit(caller, TokenRevoked(token="t", name="t"))

    name = f"watch{secrets.token_hex(4)}"
    async with Service.open(Settings(embedding_model="none"), server.mongo_url) as node:
        system = node.system(empty.name)
        leases = system.workspace.leases
        await commit(system, TokenIssued(token="t", name="t", role=Role.READER, secret_hash=""))
        expired = await leases.take(name, -1)
        assert await leases.take(name, 60)

        frozen = Job(name, replace(system, workspace=system.workspace.fenced(expired)), expired)
        with pytest.raises(Conflict, match="taken over"):
            await following(name, [TokenIssued.type], handle).work(frozen)
        assert await leases.checkpoint(name) == 0
