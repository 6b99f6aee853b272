"""Failed runs beside similar successes, for a change that there are no examples to test."""

import json
from collections.abc import Sequence
from typing import Any

from app.domain.examples.queries import is_held_out
from app.domain.executions.messages import read_messages
from app.domain.executions.queries import assessments_of
from app.domain.executions.steps import RunSlice, read_steps
from app.domain.improvement.grading import nearest
from app.domain.provenance.graph import links
from app.domain.signals.patterns import patterns_in
from app.domain.signals.queries import runs_with
from app.domain.signals.totals import tables_of
from app.infra.llm.prompt_files import shortened
from app.infra.store.view import Selection, View
from living_skills.enums import ExecutionResult
from projections.executions import Execution, Step
from projections.graph import Relation
from projections.nodes import NodeKind, split_key
from projections.proposals import Proposal
from projections.skills import SkillVersion

_FAILURES = 6
_SUCCESSES = 2
_CONSIDERED = 200
_STEPS = 200
_PART_LENGTH = 600


async def runs_to_contrast(view: View, base: SkillVersion, draft: Proposal | None) -> list[Execution]:
    """Failures, and then successes. The failures are the draft's, else the first pattern's, else the latest."""
    latest = {
        verdict: Selection(Execution, {"skill_id": base.skill_id}, {"measures.verdict": verdict})
        for verdict in (ExecutionResult.FAILED, ExecutionResult.SUCCEEDED)
    }
    cited = await view.find(links(NodeKind.PROPOSAL.key(draft.id), Relation.CITES), _CONSIDERED) if draft else []
    drafted = await view.get_many(Execution, (split_key(edge.target)[1] for edge in cited))
    failures = await _usable(view, [run for run in drafted.values() if run.verdict is ExecutionResult.FAILED])
    (tables,) = await tables_of(view, [(base.skill_id, base.version)])
    leading = [runs_with(view, pattern, ExecutionResult.FAILED) for pattern in patterns_in(tables)[:1]]
    for selection in (*leading, latest[ExecutionResult.FAILED]):
        failures = (failures or await _usable(view, await view.first(selection, _CONSIDERED)))[:_FAILURES]
    if not failures:
        return []
    succeeded = await view.first(latest[ExecutionResult.SUCCEEDED], _CONSIDERED)
    successes = nearest(failures, await _usable(view, succeeded))
    tools = {tool for run in failures for tool in run.tools}
    successes.sort(key=lambda run: len(tools.symmetric_difference(run.tools)))
    return [*failures, *successes[:_SUCCESSES]]


async def _usable(view: View, runs: Sequence[Execution]) -> list[Execution]:
    held_out = await is_held_out(view, runs)
    return [run for run in runs if (run.task or run.error) and not (run.erased or run.owner or run.id in held_out)]


async def record_of(view: View, run: Execution) -> str:
    """What went wrong comes first, since a long record loses its middle."""
    (steps,) = await read_steps(view, [RunSlice(run.id, 0, min(run.step_count, _STEPS))]) if run.step_count else ([],)
    (messages,) = await read_messages(view, [RunSlice(run.id, 0, _STEPS)])
    said = [((one.steps_before, 0), f"{one.role}: {_short(one.text)}") for _, one in messages]
    done = [((index, 1), _call(step)) for index, step in steps]
    lines = [
        *(f"{one.tool} gave an error: {one.message}" for one in run.tool_errors[:3]),
        *(f"Postcondition failed: {name}" for name in (run.measures.failed_postconditions if run.measures else ())),
        *(f"Assessed: {one.reason}" for one in (await assessments_of(view, run.id))[-1:] if one.reason),
        *([f"Error: {run.error}"] if run.error else []),
        *([] if messages else [f"Task: {run.task}"]),
        *(line for _, line in sorted([*said, *done], key=lambda entry: entry[0])),
        *([] if messages or run.outputs is None else [f"Answer: {_short(run.outputs)}"]),
    ]
    return "\n".join(lines)


def _call(step: Step) -> str:
    return f"call {step.tool}({_short(step.input)}) -> {_short(step.error or step.output)}"


def _short(value: Any) -> str:
    return shortened(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), _PART_LENGTH)
