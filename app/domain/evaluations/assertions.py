"""Checks a case's assertions against a run. One that the runner could not observe is not checked, and never passes."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from app.domain.evaluations.text_tests import Contains, clauses, outcomes
from app.domain.executions.steps import Chunk
from app.domain.runners.interface import JudgedStatement, Observed
from living_skills.packages.cases.format import CallTest, Expect, TextTest
from living_skills.packages.package import Package
from living_skills.packages.text import text_or_none
from living_skills.secrets import redact
from living_skills.secrets.structures import redact_json
from projections.evaluations import Check, CheckOutcome, RecordedCall
from projections.executions import ConditionKind, Step

NO_FAILURE = "reports no failure"
_ABSENT = object()

OUTPUT_LENGTH = 4000
_EXCERPT_LENGTH = 400
_MAX_RECORDED_CALLS = 60
# Text is redacted past the point where it is cut, because half a secret would not be recognised.
_REDACTION_MARGIN = 8192


def package_checks(expect: Expect, package: Package) -> Iterator[Check]:
    for path, test in expect.package.items():
        file = package.files.get(path.removeprefix("./"))
        if "exists" in test.model_fields_set:
            asked = f"{path} {'exists' if test.exists else 'does not exist'}"
            yield _check(asked, (file is not None) == test.exists)
        text = text_or_none(file.content) if file else None
        yield from _text_checks(path, test, text, "The package has no such text file.")


def run_checks(expect: Expect, observed: Observed, contains: Contains | None = None) -> Iterator[Check]:
    if expect.output:
        yield from _text_checks("the output", expect.output, observed.output, contains=contains)
    for name, wanted in expect.outputs.items():
        asked = f"output {name} is {shown(wanted)}"
        actual = observed.outputs.get(name, _ABSENT) if isinstance(observed.outputs, dict) else _ABSENT
        if observed.outputs is None:
            yield _not_checked(asked, "named outputs")
        else:
            yield _check(
                asked,
                _matches(wanted, actual),
                "It is missing." if actual is _ABSENT else f"Got {shown(actual)} instead.",
            )
    yield from _tool_checks(expect, observed.steps)
    yield from _report_checks(expect, observed)
    yield from _limit_checks(expect, observed)
    yield from _failure_checks(expect, observed.failure)


def judged_checks(expect: Expect, judgements: Sequence[JudgedStatement] | None) -> Iterator[Check]:
    for index, statement in enumerate(expect.expectations):
        if judgements is None:
            yield Check(assertion=cut(statement), outcome=CheckOutcome.NOT_CHECKED, detail="No judge is configured.")
        else:
            outcome = CheckOutcome.PASSED if judgements[index].passed else CheckOutcome.FAILED
            yield Check(
                assertion=cut(statement), outcome=outcome, detail=cut(judgements[index].reason), model_judged=True
            )


def not_replayed(why: str) -> Check:
    return Check(assertion="makes only recorded calls", outcome=CheckOutcome.NOT_CHECKED, detail=cut(why))


def _check(assertion: str, holds: bool, why_not: str | None = None) -> Check:
    outcome = CheckOutcome.PASSED if holds else CheckOutcome.FAILED
    return Check(assertion=cut(assertion), outcome=outcome, detail=None if holds else shown(why_not))


def _not_checked(assertion: str, what: str) -> Check:
    return Check(
        assertion=cut(assertion), outcome=CheckOutcome.NOT_CHECKED, detail=f"The runner did not report {what}."
    )


def _text_checks(
    what: str, test: TextTest, text: str | None, if_none: str = "", contains: Contains | None = None
) -> Iterator[Check]:
    asked = clauses(test)
    held = [False] * len(asked) if text is None else next(outcomes(test, [text], contains))
    for clause, holds in zip(asked, held, strict=True):
        yield _check(f"{what} {clause}", holds, if_none if text is None else None)


def _matches(wanted: Any, actual: Any) -> bool:
    """A mapping may have more keys than are asked for."""
    if isinstance(wanted, dict):
        return isinstance(actual, dict) and all(
            _matches(part, actual.get(key, _ABSENT)) for key, part in wanted.items()
        )
    if isinstance(wanted, list):
        return isinstance(actual, list) and len(wanted) == len(actual) and all(map(_matches, wanted, actual))
    return isinstance(wanted, bool) == isinstance(actual, bool) and bool(wanted == actual)


def _tool_checks(expect: Expect, steps: Sequence[Step] | None) -> Iterator[Check]:
    for calls, verb, is_wanted in ((expect.tools_used, "calls", True), (expect.tools_forbidden, "never calls", False)):
        for call in calls:
            asked = f"{verb} {_describe_call(call)}"
            if steps is None:
                yield _not_checked(asked, "tool calls")
            else:
                found = _matching_steps(call, steps)
                yield _check(
                    asked,
                    bool(found) == is_wanted,
                    f"See step {found[0] + 1}." if found else _describe_calls_made(steps),
                )
    if expect.tool_order:
        asked = "calls " + ", then ".join(map(_describe_call, expect.tool_order))
        yield (
            _not_checked(asked, "tool calls")
            if steps is None
            else _check(asked, _in_order(expect, steps), _describe_calls_made(steps))
        )


def _in_order(expect: Expect, steps: Sequence[Step]) -> bool:
    """Other calls may come between."""
    reached = -1
    for call in expect.tool_order:
        later = [position for position in _matching_steps(call, steps) if position > reached]
        if not later:
            return False
        reached = later[0]
    return True


def _matching_steps(call: CallTest, steps: Sequence[Step]) -> list[int]:
    name = call.tool.casefold()
    # Clients put the server before an MCP tool's name: `mcp__github__post_review`.
    named = [index for index, step in enumerate(steps) if f"__{step.tool.casefold()}".endswith(f"__{name}")]
    if call.input is None:
        return named
    inputs = ["\n".join(_input_texts(steps[index].input)) for index in named]
    return [index for index, held in zip(named, outcomes(call.input, inputs), strict=True) if all(held)]


def _input_texts(value: Any) -> Iterator[str]:
    """An input's values as they were typed, without JSON's escapes. A list is one command line."""
    if isinstance(value, dict):
        yield from (word for part in value.values() for word in _input_texts(part))
    elif isinstance(value, list):
        yield " ".join(word for part in value for word in _input_texts(part))
    elif value is not None:
        yield value if isinstance(value, str) else json.dumps(value)


def _describe_call(call: CallTest) -> str:
    return f"{call.tool} with input that {' and '.join(clauses(call.input))}" if call.input else call.tool


def _describe_calls_made(steps: Sequence[Step]) -> str:
    return f"It called {', '.join(step.tool for step in steps[:50]) or 'nothing'}."


def _report_checks(expect: Expect, observed: Observed) -> Iterator[Check]:
    for kind, wanted in (
        (ConditionKind.PRECONDITION, expect.preconditions),
        (ConditionKind.POSTCONDITION, expect.postconditions),
    ):
        for name, should_hold in wanted.items():
            asked = f"{kind} {name} {'holds' if should_hold else 'does not hold'}"
            named = [item for item in observed.conditions or () if item.name == name]
            reports = [item.passed for item in [item for item in named if item.kind is kind] or named]
            if observed.conditions is None or (reports and reports[-1] is None):
                yield _not_checked(asked, "whether it held")
            else:
                yield _check(asked, reports[-1:] == [should_hold], None if reports else "It was not reported.")
    for name in expect.evidence:
        asked = f"attaches the evidence {name}"
        if observed.evidence is None:
            yield _not_checked(asked, "evidence")
        else:
            yield _check(asked, any(item.name == name for item in observed.evidence))


def _limit_checks(expect: Expect, observed: Observed) -> Iterator[Check]:
    steps = observed.steps
    retries = None if steps is None else Chunk(tuple(steps), size=0).retry_count(None)
    for most, actual, unit, what in (
        (expect.max_retries, retries, "retries", "tool calls"),
        (expect.max_steps, None if steps is None else len(steps), "tool calls", "tool calls"),
        (expect.max_cost_usd, observed.usage.cost_usd, "USD", "the cost"),
    ):
        if most is not None:
            asked = f"takes at most {most:g} {unit}"
            yield _not_checked(asked, what) if actual is None else _check(asked, actual <= most, f"It took {actual:g}.")


def _failure_checks(expect: Expect, failure: str | None) -> Iterator[Check]:
    if expect.failure:
        yield from _text_checks("the failure", expect.failure, failure, "It reported no failure.")
    if expect.fails:
        yield _check("reports failure", failure is not None)
    # Otherwise an agent that gave up at once would pass every case that only forbids things.
    elif expect.fails is False or (failure is not None and not expect.failure):
        yield _check(NO_FAILURE, failure is None, f"It said: {failure}")


def cut(text: str, length: int = _EXCERPT_LENGTH) -> str:
    text = redact(text[: length + _REDACTION_MARGIN].encode(errors="replace").decode())
    return text if len(text) <= length else text[: length - 1] + "…"


def shown(value: Any, length: int = _EXCERPT_LENGTH) -> str | None:
    if value is None:
        return None
    return cut(value if isinstance(value, str) else json.dumps(redact_json(value), ensure_ascii=False), length)


def trajectory(steps: Sequence[Step]) -> tuple[RecordedCall, ...]:
    return tuple(
        RecordedCall(tool=cut(step.tool), input=shown(step.input), output=shown(step.output), error=shown(step.error))
        for step in steps[:_MAX_RECORDED_CALLS]
    )
