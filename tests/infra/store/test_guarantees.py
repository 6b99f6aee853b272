"""What the store's structure rules out, whatever an area does."""

import copy
import json
import secrets
import shutil
import subprocess
import sys
from dataclasses import is_dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import pytest
import yaml
from pydantic import BaseModel

import projections
from app.domain.skills.contents import files_of
from app.infra.store.frozen import mutable_fields
from app.infra.store.log import EVERYONE, Audience
from app.infra.store.overlay import Overlay
from app.infra.store.store import Store
from app.infra.store.view import Selection
from app.infra.store.writer import Decision
from projections.catalog import DOCUMENTS, FACTS
from projections.checkpoints import SPAN, Checkpoint, advance
from projections.documents import FOLDED
from projections.events import Event, Fact
from projections.knowledge import Knowledge, KnowledgeErased, KnowledgeProposed, KnownStatement, Statement
from projections.metrics import RunTotals
from projections.skills import Release, Skill, SkillArchived, SkillPublished, SkillVersion
from tests.domain.history import SHARED
from tests.infra.store.test_log import ACTOR, command, positions, remembering

HEADER = {"metadata": {"tags": ["a"]}}


@pytest.fixture
async def store(server):
    async with Store.open(server.mongo_url) as opened:
        yield opened


@pytest.fixture
def node(store):
    return store.workspace(f"w{secrets.token_hex(5)}")


def stating(*facts):
    async def decide(_):
        return Decision(facts)

    return command(decide)


def publishing():
    return stating(publishing_fact())


def publishing_fact(name=""):
    texts = {"digest": "", "name": name, "description": ""}
    release = Release(**texts, legacy=False, capabilities=(), contract={}, header=copy.deepcopy(HEADER), warnings=())
    return SkillPublished(skill="s", version="1.0.0", release=release, owner="tester")


async def test_a_fact_that_could_not_be_read_back_is_not_written(node):
    class Stray(Fact):
        type = "stray"

        def subject(self):
            return "stray:1"

    with pytest.raises(TypeError, match="could not be read back"):
        await node.commit(stating(Stray()))
    assert await node.position() == 0


@pytest.mark.parametrize(("name", "said"), [("new.fact", "True"), ("token.issued", "have the same type")])
def test_a_new_module_is_in_the_catalogue_without_being_listed(tmp_path, name, said):
    shutil.copytree(Path(projections.__file__).parent, tmp_path / "projections")
    source = f"from projections.events import Fact\nclass New(Fact):\n    type = {name!r}\n"
    (tmp_path / "projections" / "knowledge" / "new.py").write_text(source)
    script = f"from projections.catalog import FACTS; print({name!r} in FACTS)"

    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert said in ran.stdout + ran.stderr


async def nothing_stored(*_):
    return []


async def test_a_checkpoint_does_not_depend_on_what_its_fold_was_applied_to_before():
    totals = RunTotals(id="t", skill_id="s", version="1.0.0", capability=None, totals={})
    due = replace(totals, trail=tuple(range(1, SPAN)))
    change = advance(totals, SPAN, lambda old: old)

    async def checkpoints(before):
        overlay = Overlay(nothing_stored, {change.key: before})
        await overlay.apply([(SPAN, change)])
        return [one for one in overlay.changed.values() if isinstance(one, Checkpoint)]

    change.apply(due, SPAN)
    assert await checkpoints(totals) == []
    [made] = await checkpoints(due)
    assert (made.since, made.trail, made.restored(RunTotals).trail) == (SPAN, tuple(range(1, SPAN + 1)), ())


@pytest.mark.parametrize("left_out", SHARED)
def test_a_fact_about_something_private_must_say_who_may_see_it(left_out):
    given = {name: None for name in SHARED if name != left_out}
    with pytest.raises(ValueError, match=f"{left_out}\n  Field required"):
        KnowledgeProposed(knowledge="k", **given)


async def test_the_fold_of_an_erasure_removes_fingerprints_by_itself():
    proposed = KnowledgeProposed(
        **SHARED, knowledge="k", content=Statement(text="A fact.", context={}, fingerprint="f")
    )
    before = {"capability": None, "kind": proposed.kind, "state": "proposed", "project": None, "owner": None}
    overlay = Overlay(nothing_stored, {})
    envelope = {"workspace": "w", "recorded_at": datetime.now(UTC), "actor": ACTOR, "source": "test"}

    for position, fact in enumerate([proposed, KnowledgeErased(**SHARED, knowledge="k", before=before, reason="")], 1):
        await overlay.fold([Event(position=position, fact=fact, **envelope)])
        held = [one for one in overlay.known.values() if isinstance(one, KnownStatement)]
        assert len(held) == (fact is proposed)


async def test_neither_a_reader_nor_a_rule_nor_a_subscriber_can_change_the_writers_cache(node):
    statement = Statement(text="A fact.", context={"os": "linux"}, fingerprint="k")
    await node.commit(stating(KnowledgeProposed(**SHARED, knowledge="k", content=statement)))

    async def change(state):
        (await state.get(Knowledge, "k")).context.clear()

    async def tell(state):
        return Decision([], (await state.get(Knowledge, "k")).context["os"])

    statement.context["os"] = "changed in the event"
    with pytest.raises(TypeError, match="cached document"):
        node.writer.just_written(Knowledge, "k").context["os"] = "changed by a reader"
    with pytest.raises(TypeError, match="cached document"):
        await node.commit(command(change))
    assert await node.commit(command(tell)) == "linux"


async def test_a_reader_cannot_change_a_cached_version(node):
    await node.commit(publishing())

    for _ in ("read", "cached"):
        header = (await node.view().get(SkillVersion, "s@1.0.0")).header
        with pytest.raises(TypeError, match="cached document"):
            header["metadata"]["tags"].append("b")
    assert json.loads(json.dumps(header)) == yaml.safe_load(yaml.safe_dump(header)) == HEADER
    copy.deepcopy(header)["metadata"]["tags"].append("b")
    assert header == HEADER


async def test_a_version_that_was_read_in_part_is_not_cached(node):
    await node.commit(publishing())
    await node.view().find(Selection(SkillVersion), without=["owner"])

    assert (await node.view().get(SkillVersion, "s@1.0.0")).owner == "tester"


async def cached_skills(node, audience=EVERYONE):
    view = replace(node.view(audience), cache_mark=(await node.head()).cache_mark)
    listed = await view.first(Selection(Skill, order="id"), 10)
    assert listed == list((await view.get_many(Skill, ["s"])).values())
    return listed


async def test_skills_are_read_from_memory_until_any_node_changes_one(server, node):
    assert await cached_skills(node) == []
    await node.commit(publishing())
    [first] = await cached_skills(node)
    await node.commit(remembering("k"))
    assert (await cached_skills(node))[0] is first

    async with Store.open(server.mongo_url) as other:
        await other.workspace(node.name).commit(stating(SkillArchived(skill="s", owner="tester")))
    assert [skill.archived for skill in await cached_skills(node)] == [True]


async def test_a_repair_by_another_node_outdates_the_cache(server, database, node):
    await node.commit(publishing())
    database.skills.delete_many({"workspace": node.name})
    assert await cached_skills(node) == []

    async with Store.open(server.mongo_url) as other:
        assert (await other.workspace(node.name).audit(lambda _: (), repair=True)).differing == 1
    assert [skill.id for skill in await cached_skills(node)] == ["s"]


async def test_a_cached_skill_reaches_no_other_audience_or_workspace(store, node):
    await node.commit(publishing())
    assert await cached_skills(node)

    assert await cached_skills(node, Audience(owners=("another",))) == []
    neighbour = store.workspace(f"{node.name}x")
    await neighbour.commit(stating(publishing_fact(name="theirs")))
    assert [skill.name for skill in await cached_skills(neighbour)] == ["theirs"]


def can_change(hint):
    if hint is Any or (get_origin(hint) or hint) in (dict, list, set):
        return True
    if isinstance(hint, type) and issubclass(hint, BaseModel):
        return not hint.model_config.get("frozen") or any(can_change(f.annotation) for f in hint.model_fields.values())
    is_record = is_dataclass(hint) or hasattr(hint, "_fields")
    return any(map(can_change, get_type_hints(hint).values() if is_record else get_args(hint)))


def test_freezing_reaches_every_field_that_could_change():
    for kind in DOCUMENTS.values():
        assert [name for name, hint in get_type_hints(kind).items() if can_change(hint)] == mutable_fields(kind), kind


async def test_a_listener_that_fails_does_not_have_a_commit_run_again(store, node):
    def fail_once(*_):
        store.on_commit = lambda *_: None
        raise RuntimeError

    store.on_commit = fail_once
    await node.commit(remembering("a"))
    with pytest.raises(RuntimeError):
        await node.writer.drained()
    await node.commit(remembering("b"))

    assert (await positions(node), (await node.audit(files_of, repair=False)).problems) == ([1, 2], [])


async def test_an_early_decision_is_kept_only_if_what_it_read_still_holds(server, node):
    decided = []

    async def decide(state):
        decided.append(found := await state.get(SkillVersion, "s@1.0.0"))
        return Decision([], "published" if found else "unknown")

    early = replace(command(decide), decides_early=True)
    assert (await node.commit(early), len(decided)) == ("unknown", 1)
    async with Store.open(server.mongo_url) as other:
        await other.workspace(node.name).commit(publishing())

    assert (await node.commit(early), len(decided)) == ("published", 3)
    assert (await node.commit(early), len(decided)) == ("published", 4)


def test_no_area_has_a_case_for_a_fact_that_it_is_not_given():
    def is_ignored(project, kind):
        blank = kind.model_construct(**dict.fromkeys(kind.model_fields))
        event = Event(workspace="w", position=1, recorded_at=datetime.now(UTC), actor=ACTOR, source="", fact=blank)
        return not list(project(event))

    left_out = [(one, kind) for one, given in FOLDED.items() for kind in FACTS.values() if not issubclass(kind, given)]
    assert left_out
    assert [(one.__module__, kind) for one, kind in left_out if not is_ignored(one, kind)] == []
