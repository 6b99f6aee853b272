"""What may happen to a run. Pure."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from app.access.permissions import Permission, PermissionKind, Rules, Verdict
from app.errors import Conflict, Forbidden, InvalidInput
from app.executions.requests import Closing, HintOutcome, Opening
from app.executions.steps import Chunk
from app.knowledge.rules import OFFERED_STATES
from app.limits import Limits
from app.skills.preflight import Preflight, withheld
from projections.events import Actor, Fact, Role
from projections.executions import (
    Assignment,
    Ending,
    Execution,
    ExecutionAbandoned,
    ExecutionCompleted,
    ExecutionFailed,
    ExecutionFinished,
    ExecutionProgressed,
    ExecutionResult,
    ExecutionStarted,
    Hint,
    HintIgnored,
    HintOffered,
    HintUsed,
    Remark,
)
from projections.knowledge import Knowledge, KnowledgeUsed

# A run's own document lists at most this many tools, and as many violations.
_LISTED = 200
_ENDINGS: dict[ExecutionResult, type[ExecutionFinished]] = {
    ExecutionResult.SUCCEEDED: ExecutionCompleted,
    ExecutionResult.UNKNOWN: ExecutionCompleted,
    ExecutionResult.FAILED: ExecutionFailed,
    ExecutionResult.ABANDONED: ExecutionAbandoned,
}


@dataclass(frozen=True, kw_only=True)
class Running:
    """What the rules need of a run that has not finished, stored or just begun."""

    id: str
    skill: str
    version: str
    capability: str | None
    agent: str
    project: str | None
    started_at: datetime | None
    step_count: int = 0
    error_count: int = 0
    tools: tuple[str, ...] = ()
    violations: tuple[str, ...] = ()
    offered: frozenset[str] = frozenset()


def start(id: str, agent: str, opening: Opening, checked: Preflight, project: str | None) -> tuple[Running, Fact]:
    """A run that comes this far is stored. What preflight found against it marks it."""
    version = checked.version
    # A transcript does not tell a run's inputs, and that is no breach.
    breaches = [text for text in checked.invalid if opening.inputs is not None or not text.startswith("input ")]
    violations = (*(f"policy: {denial}" for denial in checked.denied), *(f"contract: {breach}" for breach in breaches))
    run = Running(
        id=id,
        skill=version.skill_id,
        version=version.version,
        capability=opening.capability,
        agent=agent,
        project=project,
        started_at=opening.started_at,
        violations=violations[:_LISTED],
    )
    return run, ExecutionStarted(
        execution=id,
        skill=run.skill,
        project=project,
        version=run.version,
        digest=version.digest,
        capability=run.capability,
        parent=opening.parent_id,
        uses={used.skill_id: used.version for used in checked.uses} or None,
        violations=run.violations or None,
        occurred_at=opening.started_at,
        content=Assignment(
            task=opening.task,
            inputs=opening.inputs,
            context=opening.context,
            external_id=opening.external_id,
            environment=opening.environment.model_dump(mode="json", exclude_none=True) or None,
        ),
    )


def resume(run: Execution, actor: Actor) -> Running:
    if run.agent != actor.name and not actor.role.covers(Role.OPERATOR):
        raise Forbidden(f"This run belongs to {run.agent}. Only that agent, or an operator, may report on it.")
    if run.result is not None:
        raise Conflict(f"This run has finished ({run.result}), and its record never changes. Start a new one.")
    return Running(
        id=run.id,
        skill=run.skill_id,
        version=run.version,
        capability=run.capability,
        agent=run.agent,
        project=run.project,
        tools=run.tools,
        violations=run.violations,
        started_at=run.started_at,
        step_count=run.step_count,
        error_count=run.tool_error_count,
        offered=frozenset(hint.knowledge_id for hint in run.hints),
    )


def offer(run: Running, hints: Sequence[Hint], items: Mapping[str, Knowledge]) -> list[Fact]:
    """Hints are chosen before the transaction. One that a person has retired since is dropped here."""
    return [
        HintOffered(
            execution=run.id,
            skill=run.skill,
            project=run.project,
            owner=item.owner,
            knowledge=item.id,
            state=item.state,
            content=Remark(text=hint.reason),
        )
        for hint in hints
        if (item := items[hint.knowledge_id]).state in OFFERED_STATES
    ]


def progress(
    run: Running, chunks: Sequence[Chunk], policy: Rules, approved: Collection[str], limits: Limits
) -> tuple[Running, list[Fact]]:
    facts: list[Fact] = []
    for chunk in chunks:
        tools = _additions(run.tools, chunk.tools)
        called = (Permission(PermissionKind.TOOL, tool) for tool in chunk.tools)
        refused = [(tool, verdict) for tool in called if (verdict := policy.verdict(tool, approved)) != Verdict.GRANTED]
        violations = _additions(run.violations, [f"policy: {withheld(*refusal)}" for refusal in refused])
        facts.append(
            ExecutionProgressed(
                execution=run.id,
                skill=run.skill,
                project=run.project,
                first_index=run.step_count,
                step_count=chunk.step_count,
                error_count=chunk.error_count,
                tools=tools,
                violations=violations or None,
                content=chunk.batch,
            )
        )
        run = replace(
            run,
            step_count=run.step_count + chunk.step_count,
            error_count=run.error_count + chunk.error_count,
            tools=(*run.tools, *tools),
            violations=(*run.violations, *violations),
        )
    limits.check("max_execution_steps", run.step_count, "The number of steps in the run")
    return run, facts


def finish(run: Running, closing: Closing, items: Sequence[Knowledge]) -> list[Fact]:
    """`items` are the distinct items that `closing.hints` names, in that order."""
    if len(items) != len(closing.hints):
        raise InvalidInput("`hints` names one item twice. Report each once.")
    if closing.finished_at and run.started_at and closing.finished_at < run.started_at:
        raise InvalidInput(f"`finishedAt` is before the run's start, {run.started_at.isoformat()}.")
    ending = _ENDINGS[closing.result](
        execution=run.id,
        skill=run.skill,
        project=run.project,
        version=run.version,
        capability=run.capability,
        result=closing.result,
        step_count=run.step_count,
        error_count=run.error_count,
        occurred_at=closing.finished_at,
        content=Ending(outputs=closing.outputs, error=closing.error),
    )
    outcomes = zip(items, closing.hints, strict=True)
    return [*(fact for item, outcome in outcomes for fact in _reuse(run, item, outcome)), ending]


def _reuse(run: Running, item: Knowledge, outcome: HintOutcome) -> list[Fact]:
    """A run can also use knowledge that it looked up by itself."""
    facts: list[Fact] = []
    if item.id in run.offered:
        facts.append(
            (HintUsed if outcome.used else HintIgnored)(
                execution=run.id,
                skill=run.skill,
                project=run.project,
                owner=item.owner,
                knowledge=item.id,
                content=Remark(text=outcome.note),
            )
        )
    if outcome.used:
        project = item.project or run.project
        facts.append(
            KnowledgeUsed(knowledge=item.id, execution=run.id, skill=run.skill, project=project, owner=item.owner)
        )
    return facts


def _additions(listed: Sequence[str], seen: Sequence[str]) -> tuple[str, ...]:
    return tuple(item for item in seen if item not in listed)[: _LISTED - len(listed)]
