"""Bad input gets a coded error or is stored safely. The session's server log must hold no traceback."""

import json

import pytest
from graphql import get_introspection_query
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.harness import Refused, refused


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b"", "INVALID_INPUT"),
        (b"{not json", "INVALID_INPUT"),
        (b"\xff\xfe", "INVALID_INPUT"),
        (b"[]", "INVALID_INPUT"),
        (b"7", "INVALID_INPUT"),
        (b"{}", "INVALID_INPUT"),
        (b'{"query": 7}', "INVALID_INPUT"),
        (b'{"query": "{"}', "INVALID_INPUT"),
        (b'{"query": "{ nothing }"}', "INVALID_INPUT"),
        (b'{"query": "{ __typename }", "variables": []}', "INVALID_INPUT"),
        (b'{"query": "{ __typename }", "operationName": "Other"}', "INVALID_INPUT"),
        (b'{"query": "query A { __typename } query B { __typename }", "operationName": 7}', "INVALID_INPUT"),
        (b'{"query": "{ ...A } fragment A on Query { ...A }"}', "INVALID_INPUT"),
        (b'{"query": "fragment A on Query { __typename }"}', "INVALID_INPUT"),
        (b'{"query": "subscription { timeline { id } }"}', "INVALID_INPUT"),
        (b'{"query": "{ __typename }", "variables": {"x": NaN}}', "INVALID_INPUT"),
        (b'{"variables": {"x": ' + b"9" * 5000 + b"}}", "INVALID_INPUT"),
        (b"[" * 100_000, "LIMIT_EXCEEDED"),
        (b'{"query": "' + b"{a" * 3000 + b'"}', "LIMIT_EXCEEDED"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_malformed_request_gets_a_coded_error(server, body, code):
    response = server.admin.http.post("/graphql", content=body)

    assert response.status_code < 500
    assert response.json()["errors"][0]["extensions"]["code"] == code


@pytest.mark.parametrize("declares_length", [True, False])
def test_an_oversized_body_is_refused_by_name(server, declares_length):
    chunks = [b" " * 2**20] * 97
    response = server.admin.http.post("/graphql", content=b"".join(chunks) if declares_length else iter(chunks))

    assert response.status_code == 413
    assert response.json()["errors"][0]["extensions"]["limit"] == "LIVING_SKILLS_MAX_REQUEST_BYTES"


@pytest.mark.parametrize(
    ("query", "setting"),
    [
        ("{ skills(first: 201) { totalCount } }", "PAGE_SIZE"),
        ("{ " + " ".join(f"a{n}: __typename" for n in range(201)) + " }", "QUERY_ALIASES"),
        ("{ " + "__typename " * 10_001 + "}", "QUERY_TOKENS"),
        ('{ skill(id: "x") { ' + "current { skill { " * 10 + "id" + " } }" * 10 + " } }", "QUERY_DEPTH"),
        (
            "query($n: Int = 200) { skills(first: $n) { nodes { ...F } } } "
            "fragment F on Skill { executions(first: $n) { nodes { steps(first: $n) { nodes { tool } } } } }",
            "QUERY_COST",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_query_over_a_limit_is_refused_by_name(server, query, setting):
    with refused("LIMIT_EXCEEDED", f"LIVING_SKILLS_MAX_{setting}"):
        server.admin(query)


def test_ordinary_large_queries_are_within_the_limits(server):
    assert server.admin(get_introspection_query())["types"]
    assert "nodes" in server.admin("{ executions(first: 200) { nodes { steps(first: 200) { nodes { tool } } } } }")


@pytest.mark.parametrize(
    ("act", "code", "word"),
    [
        (lambda api: api.record(skillId="nothing"), "NOT_FOUND", "nothing"),
        (lambda api: api.record(version="7"), "NOT_FOUND", "1.0.0"),
        (lambda api: api.finish("nothing"), "NOT_FOUND", "execution"),
        (lambda api: api.record("MAYBE"), "INVALID_INPUT", "MAYBE"),
        (lambda api: api.record(steps=[{"tool": 7}]), "INVALID_INPUT", "String"),
        (lambda api: api.record(startedAt="2026-01-01T00:00:00"), "INVALID_INPUT", "zone"),
        (lambda api: api.record(inputs=nested(65)), "LIMIT_EXCEEDED", "MAX_NESTING"),
        (lambda api: api.record(steps=[{"tool": "t", "output": nested(65)}]), "LIMIT_EXCEEDED", "MAX_NESTING"),
        (lambda api: api.record(task="x" * 2**20), "LIMIT_EXCEEDED", "MAX_VALUE_BYTES"),
        (lambda api: api.remember(" "), "INVALID_INPUT", "content"),
        (lambda api: api.remember("é" * 8193), "LIMIT_EXCEEDED", "MAX_KNOWLEDGE_BYTES"),
        (lambda api: api.remember("Fact.", context=["a"]), "INVALID_INPUT", "context"),
        (lambda api: api("{ skills(first: -1) { totalCount } }"), "INVALID_INPUT", "first"),
        (lambda api: api('{ executions(after: "x") { totalCount } }'), "INVALID_INPUT", "cursor"),
        (lambda api: api('{ provenance(kind: ACTOR, id: "nobody") { truncated } }'), "NOT_FOUND", "nobody"),
        (
            lambda api: api('mutation { startExecution(input: {skillId: "deploy", inputs: [1e999]}) { id } }'),
            "INVALID_INPUT",
            "inputs",
        ),
    ],
)
def test_a_refused_request_names_its_cause_and_writes_nothing(ws, act, code, word):
    position = ws.admin.position()

    with refused(code, word):
        act(ws.agent)
    assert ws.admin.position() == position


def test_nul_is_kept_and_half_a_surrogate_pair_is_replaced(ws):
    stored = ws.agent.remember("a\0b \ud83d 😀", "content context", context={"k\0\udc00": "$v"})

    assert stored == {"content": "a\0b \ufffd 😀", "context": {"k\0\ufffd": "$v"}}
    assert ws.agent.record(inputs=nested(64))


@pytest.mark.parametrize("message", ["[]", '{"type": "subscribe", "id": [], "payload": {"query": "{a}"}}', "{"])
def test_a_malformed_socket_message_closes_the_socket_cleanly(server, message):
    address = server.url.replace("http", "ws") + "/graphql"
    with connect(address, subprotocols=["graphql-transport-ws"], proxy=None) as socket:
        socket.send(message)
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(30)
    assert closed.value.rcvd.code == 4400


TEXT = st.text(st.sampled_from('a $.\0\n\\"/#@:é\ud800\udc00😀'), max_size=6)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), database=None)
@given(text=TEXT, value=JSON)
def test_any_text_and_json_is_stored_or_refused_with_the_callers_code(ws, text, value):
    acts = [
        lambda: ws.agent.record(task=text, inputs=value, steps=[{"tool": text, "output": value, "error": text}]),
        lambda: ws.agent.start(capability=text, context=value, inputs=value, idempotencyKey=text),
        lambda: ws.agent.remember(text, context=value, project=text),
        lambda: ws.agent.record(skillId=text, externalId=text),
        lambda: ws.operator.publish({"SKILL.md": "Body.", text: "x"}, path=text, source=text),
        lambda: ws.reader("query($t: ID!) { provenance(kind: CAPABILITY, id: $t) { truncated } }", t=text),
        lambda: ws.reader("query($t: String) { skills(after: $t) { totalCount } }", t=text),
    ]
    for act in acts:
        try:
            act()
        except Refused as refusal:
            assert refusal.code in ("INVALID_INPUT", "NOT_FOUND", "CONFLICT"), refusal.message
