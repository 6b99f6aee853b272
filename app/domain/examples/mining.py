"""Examples from runs: which runs to take, and what each expects."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import Any

from app.domain.evaluations.assertions import cut
from app.domain.evaluations.drafts import STEPS, expected_after_failure
from app.domain.examples.rules import NewExample, content_of
from app.domain.executions.messages import read_messages
from app.domain.executions.queries import assessments_of
from app.domain.executions.steps import RunSlice, read_steps
from app.infra.store.view import View
from living_skills.enums import ExecutionResult, Speaker
from living_skills.errors import InvalidInput
from living_skills.packages.cases.format import Definition
from living_skills.tables import Omission
from projections.executions import Condition, ConditionKind, Execution, Feature, Message, Shape, Step

_ANSWER_LENGTH = 4000
# An answer this short, given without tools, is a label or a value.
_LABEL_WORDS, _LABEL_LENGTH = 4, 60
_PATTERNS = (Shape.ERROR, Shape.POSTCONDITION, Shape.CALLS)


def varied(runs: Iterable[Execution]) -> list[Execution]:
    """Failures and successes by turns, and within each, every pattern before any has a second run."""
    by_verdict: dict[ExecutionResult | None, dict[frozenset[str], list[Execution]]] = {}
    for run in runs:
        traits = run.measures.traits if run.measures else ()
        pattern = frozenset(key for key in traits if Feature.of(key).shape in _PATTERNS)
        by_verdict.setdefault(run.verdict, defaultdict(list))[pattern].append(run)
    return _by_turns(_by_turns(patterns.values()) for patterns in by_verdict.values())


def _by_turns(lists: Iterable[list[Execution]]) -> list[Execution]:
    return list(filter(None, chain.from_iterable(zip_longest(*lists))))


def obstacle(run: Execution) -> str | None:
    """Why it cannot be an example, as far as that shows without reading its steps and messages."""
    if run.erased:
        return "It was erased."
    if run.verdict not in (ExecutionResult.SUCCEEDED, ExecutionResult.FAILED):
        return "It has no verdict of success or failure."
    if not (run.task or "").strip():
        return "It recorded no task."
    if run.step_count > STEPS:
        return f"It made over {STEPS} tool calls, too many to replay."
    return None


async def examples_of(view: View, runs: Sequence[Execution]) -> list[NewExample | Omission]:
    steps = await read_steps(view, [RunSlice(run.id, 0, run.step_count) for run in runs])
    messages = await read_messages(view, [RunSlice(run.id, 0, run.message_count) for run in runs])
    made: list[NewExample | Omission] = []
    for run, taken, said in zip(runs, steps, messages, strict=True):
        try:
            expect = await _expected(view, run, [step for _, step in taken], [message for _, message in said])
            definition = {"task": run.task, "capability": run.capability, "inputs": run.inputs, "expect": expect}
            Definition.model_validate(definition)
        except InvalidInput as refusal:
            made.append(Omission(run.id, refusal.message))
        except ValueError:
            made.append(Omission(run.id, "What it recorded does not fit an eval case."))
        else:
            content = content_of(run.id, **definition)
            made.append(NewExample(place=run.id, content=content, project=run.project, execution_id=run.id))
    return made


async def _expected(view: View, run: Execution, steps: Sequence[Step], messages: Sequence[Message]) -> dict[str, Any]:
    if sum(message.role is Speaker.USER for message in messages) > 1:
        raise InvalidInput("It is a conversation with several user turns, which cannot be replayed faithfully.")
    if steps and all(step.output is None and step.error is None for step in steps):
        raise InvalidInput("It recorded no replies of its tools, so there is nothing to replay.")
    if run.verdict is ExecutionResult.SUCCEEDED:
        if expect := _same_outcome(run, messages):
            return expect
        raise InvalidInput("It succeeded, but recorded no answer or postcondition to expect again.")
    latest = (await assessments_of(view, run.id))[:1]
    if expect := expected_after_failure(run, latest[0].reason if latest else None):
        return expect
    raise InvalidInput("It failed, but no assessment or postcondition says what was expected.")


def _same_outcome(run: Execution, messages: Sequence[Message]) -> dict[str, Any]:
    conditions = map(Condition.model_validate, run.conditions or ())
    met = [one.name for one in conditions if one.passed and one.kind is ConditionKind.POSTCONDITION]
    expect: dict[str, Any] = {"postconditions": met} if met else {}
    said = [message.text for message in messages if message.role is Speaker.ASSISTANT]
    outputs = run.outputs or (said[-1] if said else "")
    answer = (outputs if isinstance(outputs, str) else json.dumps(outputs, ensure_ascii=False)).strip()
    is_label = isinstance(outputs, str) and len(answer) <= _LABEL_LENGTH and len(answer.split()) <= _LABEL_WORDS
    if answer and is_label and not run.step_count:
        expect["output"] = {"contains": [answer]}
    elif answer:
        right = cut(answer, _ANSWER_LENGTH)
        expect["expectations"] = [f"The agent reaches the same outcome as this answer, which was right: {right}"]
    return expect
