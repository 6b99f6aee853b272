"""A real server, with a scripted model as the agent and as the writer of edits."""

import pytest

from tests.domain.improvement import world
from tests.domain.improvement.support import (
    with_examples,
)
from tests.harness import Server
from tests.scripted_model import ScriptedModel


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as running:
        yield running


@pytest.fixture(scope="module")
def server(model, tmp_path_factory):
    """One model setting, and nothing else."""
    settings = model.settings("learning", price="1,2") | {"embedding_model": "none", "lease_seconds": 6}
    with Server(tmp_path_factory.mktemp("improving") / "data", **settings) as running:
        yield running


@pytest.fixture
def ws(empty, model, tmp_path):
    model.script(world.sensible)
    yield with_examples(empty, tmp_path)
    assert empty.admin("{ verify { problems } }")["problems"] == []
