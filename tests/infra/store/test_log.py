"""The store's promises, against real MongoDB. Two stores on one database stand for two nodes."""

import asyncio
import secrets
from contextlib import aclosing

import pytest
from pymongo import MongoClient

from app.domain.access.tokens import live_token
from app.infra.store.blobs import CHUNK_BYTES, digest_of
from app.infra.store.log import ALL_EVENTS, EventFilter
from app.infra.store.mongo import APP_NAME
from app.infra.store.store import Store
from app.infra.store.writer import Command, Decision
from living_skills.enums import Role
from living_skills.errors import Conflict, InvalidInput, Unauthenticated
from projections.access import TokenIssued, TokenRevoked
from projections.events import Actor
from projections.knowledge import Knowledge, KnowledgeProposed, KnowledgeUsed, Statement
from tests.domain.history import SHARED

ACTOR = Actor(name="tester", role=Role.ADMIN)


@pytest.fixture
async def nodes(server):
    name = f"w{secrets.token_hex(5)}"
    async with Store.open(server.mongo_url) as one, Store.open(server.mongo_url) as two:
        yield one.workspace(name), two.workspace(name)


def command(decide, **options):
    return Command(actor=ACTOR, source="test", decide=decide, **options)


def remembering(id, text="A fact.", **options):
    async def decide(_):
        return Decision(
            [KnowledgeProposed(**SHARED, knowledge=id, content=Statement(text=text, context={}, fingerprint=id))], id
        )

    return command(decide, **options)


async def use_and_tell_count(state):
    seen = (await state.get(Knowledge, "k")).usage_count
    return Decision([KnowledgeUsed(**SHARED, knowledge="k", execution=f"run{seen}")], str(seen))


async def positions(node, only=ALL_EVENTS):
    return [event.position async for page in node.log.pages(only) for event in page]


async def take(feed, count):
    taken = []
    async with asyncio.timeout(60):
        while len(taken) < count:
            taken += [event.position for event in await anext(feed)]
    return taken


async def test_concurrent_writers_on_two_nodes_each_see_all_earlier_writes(nodes):
    await nodes[0].commit(remembering("k"))

    async def writer(node):
        return [int(await node.commit(command(use_and_tell_count))) for _ in range(10)]

    seen = await asyncio.gather(*(writer(node) for node in nodes for _ in range(10)))

    assert sorted(count for counts in seen for count in counts) == list(range(200))
    assert await positions(nodes[1]) == list(range(1, 202))
    times = [event.recorded_at async for page in nodes[0].log.pages(ALL_EVENTS) for event in page]
    assert times == sorted(times)
    assert len(set(times)) < 150, "commands were not committed in groups"
    assert (await nodes[0].audit(list, repair=False)).ok


async def test_a_refusal_drops_only_its_own_command(nodes):
    async def refuse(_):
        raise InvalidInput("No.")

    commands = [remembering("a"), command(refuse), remembering("b")]
    a, refusal, b = await asyncio.gather(*map(nodes[0].commit, commands), return_exceptions=True)

    assert (a, type(refusal), b) == ("a", InvalidInput, "b")
    assert await positions(nodes[0]) == [1, 2]


async def test_a_command_that_mongodb_cannot_store_fails_alone(nodes):
    commands = [remembering("a"), remembering("huge", "x" * 17_000_000), remembering("b")]
    a, failure, b = await asyncio.gather(*map(nodes[0].commit, commands), return_exceptions=True)

    assert (a, b) == ("a", "b")
    assert isinstance(failure, Exception)
    assert await positions(nodes[0]) == [1, 2]
    assert await nodes[0].view().get(Knowledge, "huge") is None


async def test_a_burst_is_split_over_transactions(nodes):
    await asyncio.gather(*(nodes[0].commit(remembering(f"k{n}", "x" * 50_000)) for n in range(150)))

    events = await nodes[0].log.read(ALL_EVENTS, limit=200)
    assert [event.fact.knowledge for event in events] == [f"k{n}" for n in range(150)]
    assert len({event.recorded_at for event in events}) > 1


async def test_one_key_sent_to_both_nodes_at_once_takes_effect_once(nodes):
    tries = [node.commit(remembering(f"k{n}", idempotency_key="key")) for n in range(5) for node in nodes]

    assert len(set(await asyncio.gather(*tries))) == 1
    assert await positions(nodes[0]) == [1]
    with pytest.raises(Conflict):
        await nodes[1].commit(remembering("other", idempotency_key="key", fingerprint="other"))


async def test_a_follower_gets_replay_then_both_nodes_writes_once_and_in_order(nodes):
    await asyncio.gather(*(nodes[0].commit(remembering(f"old{n}")) for n in range(600)))

    async def write(node, prefix):
        for n in range(30):
            await node.commit(remembering(f"{prefix}{n}"))

    async with aclosing(nodes[1].feed.follow(ALL_EVENTS, after=7)) as feed:
        seen, *_ = await asyncio.gather(take(feed, 653), write(nodes[0], "a"), write(nodes[1], "b"))
    assert seen == list(range(8, 661))


async def test_another_nodes_commit_wakes_each_new_follower_without_the_poll(nodes, monkeypatch):
    monkeypatch.setattr("app.infra.store.feed._POLL_SECONDS", 3600)

    async def keep_writing():
        while True:
            await nodes[0].commit(remembering(secrets.token_hex(4)))

    for _ in range(2):
        after = await nodes[1].position()
        writing = asyncio.create_task(keep_writing())
        async with aclosing(nodes[1].feed.follow(ALL_EVENTS, after)) as feed, asyncio.timeout(60):
            # Only the first batch can come from the follower's first look at the log.
            batches = [await anext(feed) for _ in range(3)]
        seen = [event.position for batch in batches for event in batch]
        writing.cancel()
        assert seen == list(range(after + 1, after + 1 + len(seen)))


async def test_a_stalled_follower_catches_up_from_the_log(nodes):
    node = nodes[0]
    await node.commit(remembering("first"))
    async with aclosing(node.feed.follow(EventFilter(types=["knowledge.proposed"]), after=0)) as feed:
        assert await take(feed, 1) == [1]
        # More bytes than the feed keeps in memory.
        await asyncio.gather(*(node.commit(remembering(f"k{n}", "x" * 100_000)) for n in range(120)))
        assert await take(feed, 120) == list(range(2, 122))


async def test_a_dead_nodes_transaction_does_not_hold_the_head(server, nodes):
    await nodes[0].commit(remembering("a"))
    with MongoClient(server.mongo_url, appname=APP_NAME) as dead, dead.start_session() as session:
        session.start_transaction()
        dead.living_skills.heads.update_one({"_id": nodes[0].name}, {"$set": {"mark": "held"}}, session=session)

        assert await nodes[0].commit(remembering("b")) == "b"


async def test_the_state_at_any_position_is_what_was_read_then(nodes):
    node = nodes[0]
    await node.commit(remembering("k"))
    states = {0: None, 1: await node.view().get(Knowledge, "k")}
    for position in range(2, 6):
        await node.commit(command(use_and_tell_count))
        states[position] = await node.view().get(Knowledge, "k")

    assert {position: await node.view().at(position).get(Knowledge, "k") for position in states} == states


@pytest.mark.parametrize("size", [0, 1, CHUNK_BYTES, CHUNK_BYTES + 1, 18 * CHUNK_BYTES])
async def test_blobs_come_back_whole(nodes, size):
    content = secrets.token_bytes(size)
    await asyncio.gather(*(node.blobs.put([content, content]) for node in nodes))

    assert await nodes[1].blobs.get(digest_of(content)) == content


async def write_alone(node):
    """Often enough that the node goes on to guess the head."""
    for _ in range(3):
        await node.commit(remembering(secrets.token_hex(4)))


async def test_a_wrong_guess_at_the_head_commits_nothing_stale(nodes, monkeypatch):
    one, two = nodes
    # As when the change stream lags.
    monkeypatch.setattr(one, "heard_of", lambda _: None)
    await one.commit(remembering("k"))
    await write_alone(one)
    assert await two.commit(command(use_and_tell_count)) == "0"

    async def only_tell_count(state):
        return Decision([], str((await state.get(Knowledge, "k")).usage_count))

    assert await one.commit(command(only_tell_count)) == "1"
    await write_alone(one)
    assert await two.commit(command(use_and_tell_count)) == "1"
    assert await one.commit(command(use_and_tell_count)) == "2"
    assert (await one.audit(list, repair=False)).ok


@pytest.mark.parametrize("second_time", ["writes", "refuses"])
async def test_a_guess_does_not_take_a_retry_for_a_new_request(nodes, second_time):
    one, two = nodes
    await two.commit(remembering("first", idempotency_key="key"))
    await write_alone(one)
    before = await one.position()

    async def refuse(_):
        raise InvalidInput("It is there already.")

    decide = remembering("second").decide if second_time == "writes" else refuse
    assert await one.commit(command(decide, idempotency_key="key")) == "first"
    assert await one.position() == before


async def test_a_revocation_on_one_node_holds_at_once_on_another_that_knew_the_token(nodes):
    def recording(fact):
        async def decide(_):
            return Decision([fact])

        return command(decide)

    one, two = nodes
    await one.commit(recording(TokenIssued(token="t", name="ci", role=Role.AGENT, secret_hash="0")))
    assert (await live_token(two, "t")).name == "ci"
    await one.commit(recording(TokenRevoked(token="t", name="ci")))
    await write_alone(one)

    with pytest.raises(Unauthenticated):
        await live_token(two, "t")


async def test_an_idle_writer_gives_up_its_documents_and_reads_them_again(nodes, monkeypatch):
    monkeypatch.setattr("app.infra.store.writer._IDLE_SECONDS", 0)
    node, _ = nodes
    await node.commit(remembering("k"))
    for uses in "012":
        async with asyncio.timeout(60):
            while node.writer.just_written(Knowledge, "k"):
                await asyncio.sleep(0)
        assert await node.commit(command(use_and_tell_count)) == uses
