"""From OTLP to runs, for the dialects and the faults that no framework in the tests sends."""

import base64
import json
import random

import pytest

from living_skills.enums import ExecutionResult, VersionBasis
from living_skills.limits import Limits
from living_skills.transcripts.attribution import Attribution
from living_skills.transcripts.traces import otlp
from living_skills.transcripts.traces.assembly import is_whole, parts_of_trace
from living_skills.transcripts.verdicts import evaluation_verdict
from tests.domain.traces.support import Trace

LIMITS = Limits()


def runs_in(request):
    def identify(load, _):
        return Attribution(load.name, "1.0.0", VersionBasis.TIME) if load.name == "deploy" else None

    parts = parts_of_trace(otlp.from_json(request, LIMITS).spans, LIMITS)
    return [run.as_input() for part in parts for run in part.runs(identify)]


def steps(run):
    return [(step["tool"], step["input"], step["output"], step["error"]) for step in run["steps"]]


def test_vercels_spans_are_read_and_its_outer_span_adds_no_tokens():
    trace, usage = Trace(skill="deploy"), {"ai.usage.promptTokens": 100, "ai.usage.completionTokens": 20}
    asked = {"ai.prompt.messages": [{"role": "user", "content": [{"type": "text", "text": "Go."}]}]}
    trace.span({"ai.operationId": "ai.streamText.doStream", "ai.response.text": "Gone.", **asked, **usage})
    trace.span({"ai.operationId": "ai.toolCall", "ai.toolCall.name": "go", "ai.toolCall.args": {"to": 1}}, error="No.")
    [run] = runs_in(
        trace.end({"ai.operationId": "ai.streamText", "ai.telemetry.metadata.sessionId": "s", **usage}).request()
    )

    assert (run["task"], run["outputs"], run["session"]) == ("Go.", {"reply": "Gone."}, "s")
    assert (run["usage"], steps(run)) == ({"inputTokens": 100, "outputTokens": 20}, [("go", {"to": 1}, None, "No.")])


def test_with_no_spans_of_tools_the_models_messages_give_the_steps_and_are_sorted_as_numbers():
    trace, model = Trace(skill="deploy"), {"llm.request.type": "chat", "gen_ai.usage.prompt_tokens": 10}
    call = {"role": "assistant", "tool_calls.0.id": "a", "tool_calls.0.name": "go", "tool_calls.0.arguments": "{}"}
    history = [{"role": "assistant" if number % 2 else "user", "content": f"Turn {number}."} for number in range(11)]

    def spread(prefix, messages):
        return {f"gen_ai.{prefix}.{at}.{key}": one[key] for at, one in enumerate(messages) for key in one}

    result = {"role": "tool", "tool_call_id": "a", "content": "Error: too far."}
    trace.span(model | spread("prompt", history) | spread("completion", [call]))
    [run] = runs_in(trace.span(model | spread("prompt", [*history, call, result])).end().request())

    assert (run["task"], run["usage"]) == ("Turn 10.", {"inputTokens": 20})
    assert steps(run) == [("go", {}, None, "Error: too far.")]


def test_a_call_that_is_reported_inside_itself_counts_once_and_parallel_calls_count_each():
    trace = Trace(skill="deploy").chat().chat().chat().tool("go").tool("go")
    outer, inner, parallel, first, second = trace.spans
    for span, like in ((inner, outer), (parallel, outer), (second, first)):
        span |= {name: like[name] for name in ("startTimeUnixNano", "endTimeUnixNano")}
    inner["parentSpanId"] = outer["spanId"]
    [run] = runs_in(trace.end().request())

    assert (run["usage"]["inputTokens"], len(run["steps"])) == (200, 2)


@pytest.mark.parametrize(
    ("tool", "arguments", "more", "count"),
    [
        ("read_file", {"file_path": "/skills/deploy/SKILL.md"}, {}, 1),
        ("load_capability", {"id": "deploy"}, {}, 1),
        ("load_capability", {"id": "web-search"}, {}, 0),
        ("activate_skill", {"name": "deploy"}, {}, 1),
        ("Skill", {"skill": "deploy"}, {}, 1),
        ("run_script", {}, {"gen_ai.skill.name": "deploy", "gen_ai.skill.resource.name": "go.sh"}, 0),
        ("load_skill", {"skill_name": "deploy"}, {"error": "Not found."}, 0),
    ],
)
def test_what_loads_a_skill(tool, arguments, more, count):
    assert len(runs_in(Trace().tool(tool, arguments, **more).tool("go").end().request())) == count


@pytest.mark.parametrize(
    ("below", "count"),
    [
        ({"asgi.event.type": "http.response.start"}, 0),
        ({"openinference.span.kind": "EMBEDDING"}, 0),
        ({"ai.operationId": "ai.embed.doEmbed"}, 0),
        ({"gen_ai.operation.name": "invoke_agent"}, 1),
    ],
)
def test_a_web_request_is_a_run_only_if_an_agent_works_in_it(below, count):
    assert len(runs_in(Trace(skill="deploy").span(below).end({"http.method": "GET"}).request())) == count


def test_a_placeholder_for_hidden_text_is_no_task():
    trace = Trace(skill="deploy").end({"user_prompt": "<REDACTED>"}, name="claude_code.interaction")

    assert runs_in(trace.request())[0]["task"] is None


def test_json_that_a_step_cannot_hold_is_kept_as_text():
    deep = "[" * 220 + "]" * 220
    [run] = runs_in(Trace(skill="deploy").tool("go", json.loads(deep)).end().request())

    assert run["steps"][0]["input"] == deep


def test_a_trace_is_whole_unless_work_may_still_go_on():
    def whole(trace):
        return is_whole(otlp.from_json(trace.request(), LIMITS).spans)

    missing, entry = {"parent": "1" * 16}, {"parent": "2" * 16, "flags": 0x300}
    assert whole(Trace().span({}, **missing).end())
    assert not whole(Trace().end().span({}, **missing))
    assert whole(Trace().span({}, **entry))
    assert not whole(Trace().span({}, **missing).span({}, **entry))


@pytest.mark.parametrize("seed", range(10))
def test_order_repeats_and_the_spelling_of_ids_change_nothing(seed):
    chance = random.Random(seed)
    trace = Trace(skill="deploy").chat("Go.").tool("a", error="No.").chat().tool("b").chat(reply="Gone.")
    trace.end(error="It broke.")
    spell = chance.choice([str.upper, lambda id: base64.b64encode(bytes.fromhex(id)).decode()])
    spans = [span | {"traceId": spell(span["traceId"]), "unknown": 1} for span in trace.spans + trace.spans[::2]]
    chance.shuffle(spans)

    assert runs_in([trace.request(spans[:3]), trace.request(spans[3:])]) == runs_in(trace.request())
    assert runs_in(trace.request())[0]["result"] == "FAILED"


@pytest.mark.parametrize(
    ("name", "label", "score", "verdict"),
    [
        ("relevance", "Pass", 0.2, ExecutionResult.SUCCEEDED),
        ("task_success", None, 0.0, ExecutionResult.FAILED),
        ("toxicity", "no", 0.0, None),
        ("toxicity", "pass", None, None),
        ("helpfulness", None, 1.0, None),
        ("correctness", None, 4.0, None),
    ],
)
def test_only_an_evaluation_that_speaks_for_itself_is_a_verdict(name, label, score, verdict):
    assert evaluation_verdict(name, label, score) is verdict
