"""Finding and comparing runs."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any

from pydantic import Field, field_validator

from app.domain.executions.steps import RunSlice, read_steps
from app.infra.inputs.base import Input, Moment, Text
from app.infra.store.conditions import Between, Mentions
from app.infra.store.log import EventFilter
from app.infra.store.view import Counting, Selection, Sum, View
from living_skills.enums import ExecutionResult
from living_skills.learned_ids import is_learned
from living_skills.packages.hunks import hunks_between
from living_skills.projects import Project
from projections.events import Actor
from projections.executions import Execution, ExecutionAssessed, Judge, Shape, Step
from projections.metrics import RunTotals
from projections.nodes import NodeKind

# Aligning takes quadratic time.
COMPARED_STEPS = 1000
_ASSESSMENTS = 200
_TOTALS_KEY = {"skill_id", "version", "capability", "project"}


class ExecutionFilter(Input):
    skill_id: str | None = None
    skill: str | None = Field(None, description="A skill's id, or else a part of one or more ids, in any case.")
    text: Annotated[Text, Field(max_length=1000)] | None = Field(
        None,
        description="A phrase, in any case, anywhere in what the run reported. A page may then be short or empty and "
        "still have a next one, and `totalCount` is known only if the first page is the last.",
    )
    version: str | None = None
    capability: str | None = None
    agent: str | None = None
    project: Project | None = None
    parent_id: str | None = None
    result: ExecutionResult | None = Field(None, description="As reported.")
    verdict: ExecutionResult | None = Field(None, description="The latest assessment, else the reported result.")
    running: bool | None = None
    started_after: Moment | None = None
    started_before: Moment | None = None
    failure: str | None = Field(
        None, description="Text in the run's error, a tool's error or name, or a failed postcondition."
    )
    pattern: str | None = Field(None, description="Runs that have the failure pattern with this `key`.")
    tool: str | None = Field(None, description="Runs that called this tool.")
    has_tool_errors: bool | None = None
    min_cost_usd: float | None = None
    max_cost_usd: float | None = None
    knowledge_id: str | None = Field(None, description="Runs that used this item.")

    @field_validator("pattern")
    @classmethod
    def _is_key(cls, key: str | None) -> str | None:
        if key is not None and (key.count(":") < 2 or key.partition(":")[0] not in set(Shape)):
            raise ValueError(
                "give a pattern's key, as listed (`living-skills skill patterns`). For errors, use `failure`"
            )
        return key


def executions(only: ExecutionFilter) -> Selection[Execution]:
    """By all but `text`, which no document holds. `search.find_runs` adds that."""
    fixed = only.model_dump(include={"skill_id", "version", "capability", "agent", "project", "parent_id"})
    results = [only.result] if only.result else None if only.running is None else [None, *ExecutionResult]
    errors = {None: None, True: Between(low=1), False: Between(high=0)}[only.has_tool_errors]
    # With its lower end, which no cost is below, a range can use the partial index.
    cost = Between(only.min_cost_usd, only.max_cost_usd)
    cost = Between(max(cost.low or 0, 0), cost.high) if cost != Between() else cost
    changing = {
        "result": results and [result for result in results if only.running in (None, result is None)],
        "measures.verdict": only.verdict,
        "measures.usage.cost_usd": cost,
        "measures.traits": only.pattern,
        "tools": only.tool,
        "tool_error_count": errors,
        "used_knowledge": only.knowledge_id,
        # No index finds a part of a text. This one at least passes over the runs that have no error.
        "has_errors": bool(only.failure) or None,
        "error|tool_errors.tool|tool_errors.message|measures.failed_postconditions": (
            only.failure and Mentions(only.failure)
        )
        or None,
    }
    if only.skill:
        changing["skill_id"] = Mentions(only.skill)
    started = {"started_at": Between(only.started_after, only.started_before)}
    # Once set, a run's result and the knowledge and tools that it used never change.
    ever = {"result": only.result, "used_knowledge": only.knowledge_id, "tools": only.tool}
    return Selection(Execution, fixed | started, changing, counting=_counting(only, changing["result"]), ever=ever)


def _counting(only: ExecutionFilter, results: Any) -> Counting:
    """Finished runs are counted from the running totals. Open runs are few, and are counted directly."""
    if only.parent_id is not None or only.knowledge_id is not None:
        return Counting(("parent_id", "used_knowledge"))
    indexed = ("skill_id", "result" if only.version is None or only.skill_id is None else "version")
    has_totals = set(only.model_dump(exclude_none=True)) <= {*_TOTALS_KEY, "result", "running"}
    # The totals do not say whose runs they count.
    if only.skill_id is None or is_learned(only.skill_id) or not has_totals:
        return Counting(indexed)
    stream = only.model_dump(include=_TOTALS_KEY)
    wanted = [None, *ExecutionResult] if results is None else results
    finished = tuple(f"results.{result}" for result in wanted if result)
    kept = [Sum(Selection(RunTotals, stream), finished)] if finished else []
    if None in wanted:
        kept.append(Sum(Selection(Execution, {**stream, "result": [None]})))
    return Counting(indexed, tuple(kept))


@dataclass(frozen=True)
class Assessment:
    verdict: ExecutionResult
    judge: Judge
    actor: Actor
    model: str | None
    reason: str | None
    recorded_at: datetime


async def assessments_of(view: View, execution_id: str) -> list[Assessment]:
    only = EventFilter(subjects=[NodeKind.EXECUTION.key(execution_id)], types=[ExecutionAssessed.type])
    events = await view.log.read(only, up_to=view.position, limit=_ASSESSMENTS, newest=True)
    return [
        Assessment(
            fact.measures.verdict,
            fact.judge,
            event.actor,
            fact.model,
            fact.content.text if fact.content else None,
            event.recorded_at,
        )
        for event in events
        if isinstance(fact := event.fact, ExecutionAssessed)
    ]


class Alignment(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    ONLY_LEFT = "only_left"
    ONLY_RIGHT = "only_right"


@dataclass(frozen=True)
class AlignedSteps:
    left: tuple[int, Step] | None
    right: tuple[int, Step] | None

    @property
    def alignment(self) -> Alignment:
        if self.left is None or self.right is None:
            return Alignment.ONLY_LEFT if self.left else Alignment.ONLY_RIGHT
        one, other = ((step.input, step.output, step.error) for _, step in (self.left, self.right))
        return Alignment.SAME if one == other else Alignment.DIFFERENT


async def align(view: View, left: Execution, right: Execution) -> list[AlignedSteps]:
    """Pairs calls of the same tool, keeping the order of both runs."""
    ours, theirs = await read_steps(
        view, [RunSlice(run.id, 0, min(run.step_count, COMPARED_STEPS)) for run in (left, right)]
    )
    tools = [step.tool for _, step in ours], [step.tool for _, step in theirs]
    rows: list[AlignedSteps] = []
    x = y = 0
    for hunk in await asyncio.to_thread(hunks_between, *tools, minimal=True):
        rows += map(AlignedSteps, ours[x : hunk.start], theirs[y : hunk.new_start])
        rows += [AlignedSteps(step, None) for step in ours[hunk.start : hunk.end]]
        rows += [AlignedSteps(None, step) for step in theirs[hunk.new_start : hunk.new_end]]
        x, y = hunk.end, hunk.new_end
    return [*rows, *map(AlignedSteps, ours[x:], theirs[y:])]
