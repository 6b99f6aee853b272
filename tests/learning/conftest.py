"""One server with a scripted learning model. Another folder shares it by importing these fixtures in its conftest."""

import contextlib
import functools
import secrets

import pytest

from tests.harness import Server, Workspace
from tests.learning.support import enable_learning
from tests.scripted_model import ScriptedModel


@functools.cache
def _started(session, mongo_url, folder):
    """Cached, because pytest makes a session fixture once for each conftest that names it."""
    stack = contextlib.ExitStack()
    session.addfinalizer(stack.close)
    model = stack.enter_context(ScriptedModel())
    settings = {
        "mongo_url": mongo_url,
        "mongo_database": f"learning_{secrets.token_hex(4)}",
        "embedding_model": "none",
        "spending_limit_tokens": 10**9,
        **model.settings("learning"),
    }
    server = stack.enter_context(Server(folder / "learning-data", **settings))
    server.model = model
    return server


@pytest.fixture(scope="session")
def learning_server(request, server, tmp_path_factory):
    started = _started(request.session, server.mongo_url, tmp_path_factory.getbasetemp())
    yield started
    # Before the session's server takes MongoDB with it.
    if started.process.poll() is None:
        started.stop()


@pytest.fixture
def model(learning_server):
    yield learning_server.model.script()
    learning_server.model.release()


@pytest.fixture
def learning(learning_server, model):
    """An empty workspace with learning on. Its agent is named `agent`. The log and projections must end in step."""
    ws = Workspace(learning_server)
    enable_learning(ws)
    yield ws
    assert ws.admin("{ verify { problems } }")["problems"] == []
