"""How a run starts, goes on and ends, and what may be added to it afterwards. Pure."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, TypedDict

from app.domain.access.permissions import Permission, PermissionKind, Rules, Verdict
from app.domain.executions.costs import with_estimate
from app.domain.executions.features import features_of, skipped_tools
from app.domain.executions.requests import Closing, HintOutcome, Opening
from app.domain.executions.steps import Chunk
from app.domain.knowledge.rules import OFFERED_STATES, Visibility
from app.domain.skills.preflight import Preflight, withheld
from living_skills.clock import CLOCK_SKEW, is_ahead
from living_skills.enums import ExecutionResult, Role, VersionBasis
from living_skills.errors import Conflict, Forbidden, InvalidInput
from living_skills.limits import Limits
from living_skills.packages.contract import Contract
from living_skills.secrets import redact_name
from projections import executions as runs
from projections.events import Actor, Fact, Reason
from projections.executions import (
    Assignment,
    ConditionKind,
    Enrolment,
    Execution,
    ExecutionProgressed,
    ExecutionStarted,
    Hint,
    HintOffered,
    Judge,
    Measures,
    Remark,
    Usage,
    session_key,
)
from projections.knowledge import Knowledge, KnowledgeOutcome, KnowledgeUsed

# A run's own document lists at most this many tools, violations and hints.
_MAX_LISTED = 200

_DECIDED = (ExecutionResult.SUCCEEDED, ExecutionResult.FAILED)
# Those who give a verdict by `assess`.
ASSESSORS = (Judge.PERSON, Judge.AUTOMATION)

_FINISH_EVENTS: dict[ExecutionResult, type[runs.ExecutionFinished]] = {
    ExecutionResult.SUCCEEDED: runs.ExecutionCompleted,
    ExecutionResult.UNKNOWN: runs.ExecutionCompleted,
    ExecutionResult.FAILED: runs.ExecutionFailed,
    ExecutionResult.ABANDONED: runs.ExecutionAbandoned,
}


class About(TypedDict):
    execution: str
    skill: str
    project: str | None
    owner: str | None


def about(run: Execution, owner: str | None = None) -> About:
    return {"execution": run.id, "skill": run.skill_id, "project": run.project, "owner": owner or run.owner}


def queue_of(opening: Opening) -> str | None:
    return opening.session and session_key(opening.session, opening.skill_id)


def start(
    id: str,
    opening: Opening,
    checked: Preflight,
    project: str | None,
    *,
    observed: bool,
    enrolment: Enrolment | None = None,
) -> ExecutionStarted:
    """The run is stored even if preflight failed. The problems are recorded as violations."""
    version = checked.version
    violations = (*(f"policy: {text}" for text in checked.denied), *(f"contract: {text}" for text in checked.invalid))
    return ExecutionStarted(
        execution=id,
        skill=version.skill_id,
        project=project,
        owner=version.owner,
        version=version.version,
        digest=version.digest,
        version_basis=VersionBasis.STATED if enrolment and not (opening.version or observed) else _basis(opening),
        enrolment=enrolment,
        capability=opening.capability,
        parent=opening.parent_id,
        uses={used.skill_id: used.version for used in checked.uses} or None,
        client=opening.client,
        model=opening.model,
        observed=observed or None,
        awaited_in=queue_of(opening) if observed and opening.external_id is None else None,
        session=queue_of(opening),
        trace=opening.trace_id,
        violations=violations[:_MAX_LISTED] or None,
        occurred_at=opening.happened_at,
        content=Assignment(
            task=opening.task,
            inputs=opening.inputs,
            context=opening.context,
            # The run's id was derived from the unredacted value, so the run can still be found by it.
            external_id=opening.external_id and redact_name(opening.external_id),
            environment=opening.environment.model_dump(mode="json", exclude_none=True) or None,
        ),
    )


def _basis(opening: Opening) -> VersionBasis:
    if opening.version or opening.version_basis is VersionBasis.EDITED:
        return opening.version_basis or VersionBasis.STATED
    return VersionBasis.TIME


def check_past(name: str, moment: datetime | None, now: datetime) -> None:
    """A run from the future would be the latest until then, and hide every run that follows it."""
    if moment and is_ahead(moment, now):
        raise InvalidInput(
            f"`{name}` is {moment.isoformat()}, over {CLOCK_SKEW.seconds // 60} minutes ahead of the server's "
            f"{now.isoformat(timespec='seconds')}. Check the clock and the time zone, and report the run again."
        )


def may_report(run: Execution, actor: Actor) -> bool:
    return run.agent == actor.name or actor.role.covers(Role.OPERATOR)


def check_open(run: Execution, actor: Actor) -> None:
    if not may_report(run, actor):
        raise Forbidden(f"This run belongs to {run.agent}. Only that agent, or an operator, may report on it.")
    if run.result is not None:
        raise Conflict(f"This run has finished ({run.result}), and its record never changes. Start a new one.")


def check_same_project(run: Execution, project: str | None) -> None:
    """For a report that found its run by `externalId`. Its text would be shown to those who see the other project.

    A hook's id is of one turn of one session, so it is the same run even if the folder's project has changed since.
    """
    if project not in (None, run.project) and not run.observed:
        raise Conflict("A run in another project has this `externalId`. Choose another.", externalId=True)


def gets_hints(run: Execution) -> bool:
    return not (run.enrolment and run.enrolment.no_hints)


def offer(
    run: Execution, hints: Sequence[Hint], items: Mapping[str, Knowledge], how: type[HintOffered] = HintOffered
) -> list[HintOffered]:
    """Hints are chosen before the transaction. One that a person has retired since is dropped here."""
    known = {hint.knowledge_id for hint in run.hints}
    return [
        how(**about(run, item.owner), knowledge=item.id, state=item.state, content=Remark(text=hint.reason))
        for hint in (hints if gets_hints(run) else ())
        if (item := items[hint.knowledge_id]).state in OFFERED_STATES and not item.erased and item.id not in known
    ][: max(0, _MAX_LISTED - len(known))]


def progress(
    run: Execution, chunk: Chunk, policy: Rules, approved: Collection[str], limits: Limits
) -> ExecutionProgressed:
    limits.check("max_execution_steps", run.step_count + len(chunk.steps), "The number of steps in the run")
    tools = chunk.tools()
    called = (Permission(PermissionKind.TOOL, tool) for tool in tools)
    refused = [(tool, verdict) for tool in called if (verdict := policy.verdict(tool, approved)) != Verdict.GRANTED]
    return ExecutionProgressed(
        **about(run),
        first_index=run.step_count,
        step_count=len(chunk.steps),
        error_count=chunk.error_count(),
        retry_count=chunk.retry_count(run.failing_tool),
        failing_tool=chunk.failing_tool(),
        tools=_additions(run.tools, tools),
        violations=_additions(run.violations, [f"policy: {withheld(*refusal)}" for refusal in refused]) or None,
        content=chunk.batch(),
    )


def _additions(listed: Sequence[str], seen: Sequence[str]) -> tuple[str, ...]:
    return tuple(item for item in seen if item not in listed)[: _MAX_LISTED - len(listed)]


def reuse(run: Execution, item: Knowledge, outcome: HintOutcome) -> list[Fact]:
    """A run may also report knowledge that it was not given as a hint."""
    place = Visibility.of(run).shared_with(Visibility.of(item))
    if place is None:
        raise InvalidInput(f"Knowledge {item.id} belongs to another project than this run. Leave it out of `hints`.")
    both: dict[str, Any] = {"knowledge": item.id, "execution": run.id, **place._asdict()}
    facts: list[Fact] = []
    if outcome.used or any(hint.knowledge_id == item.id for hint in run.hints):
        answer = runs.HintUsed if outcome.used else runs.HintIgnored
        remark = runs.Remark(text=None if item.erased else outcome.note)  # A note may quote the item.
        facts.append(answer(**both, skill=run.skill_id, effect=outcome.effect, content=remark))
    both["skill"] = item.skill_id or run.skill_id
    if outcome.used:
        facts.append(KnowledgeUsed(**both))
    if outcome.effect:
        facts.append(KnowledgeOutcome(**both, effect=outcome.effect))
    return facts


def finish(
    run: Execution, closing: Closing, contract: Contract, now: datetime, *, is_live: bool, own_word: bool = False
) -> runs.ExecutionFinished:
    """`is_live` means that the run's start time is real, so a duration can be computed from it."""
    ended_at = closing.finished_at or now
    duration = closing.duration_ms
    if duration is None and is_live:
        duration = max(0, (ended_at - run.started_at) // timedelta(milliseconds=1))
    conditions = _conditions(closing, contract)
    checked = [c for c in conditions if c.kind is ConditionKind.POSTCONDITION and c.passed is not None]
    attached = tuple(dict.fromkeys(item.name for item in closing.evidence))
    required = set(contract.evidence.required)
    measures = Measures(
        ended_at=ended_at,
        verdict=closing.result,
        judge=Judge.AGENT if own_word and closing.result in _DECIDED else None,
        steps=run.step_count,
        tool_errors=run.tool_error_count,
        retries=run.retry_count,
        usage=with_estimate(Usage(**vars(closing.usage)), run.model, ended_at),
        duration_ms=duration,
        interrupted=closing.interrupted,
        postconditions_checked=len(checked),
        failed_postconditions=tuple(condition.name for condition in checked if not condition.passed),
        evidence_required=len(required),
        evidence_attached=len(required.intersection(attached)),
        hints_offered=len(run.hints),
        knowledge_used=len(run.used_knowledge),
    )
    expected = [] if "tools" in contract.inferred else [tool.name for tool in contract.tools if tool.required]
    return _FINISH_EVENTS[closing.result](
        **about(run),
        version=run.version,
        capability=run.capability,
        edited=run.is_edited or None,
        agent=run.agent,
        enrolment=None if run.is_edited else run.enrolment,
        result=closing.result,
        evidence_names=attached,
        occurred_at=closing.finished_at,
        measures=measures.model_copy(update={"traits": features_of(run, measures, closing.error, expected)}),
        content=runs.Ending(
            outputs=closing.outputs,
            error=closing.error,
            evidence=tuple(runs.Evidence(**vars(item)) for item in closing.evidence) or None,
            conditions=conditions or None,
        ),
    )


def check_times(started_at: datetime | None, closing: Closing) -> None:
    if closing.finished_at and started_at and closing.finished_at < started_at:
        raise InvalidInput(f"`finishedAt` is before the run's start, {started_at.isoformat()}.")


def assess_by_rule(run: Execution, closing: Closing, contract: Contract) -> list[Fact]:
    """A failed postcondition fails the run. If all held, with their evidence, an unknown result becomes success."""
    declared = [] if "postconditions" in contract.inferred else [entry.name for entry in contract.postconditions]
    passed = {condition.name: condition.passed for condition in closing.conditions}
    failed = [name for name in declared if passed.get(name) is False]
    if failed and run.result in (ExecutionResult.SUCCEEDED, ExecutionResult.UNKNOWN):
        return [_assessed(run, ExecutionResult.FAILED, Judge.RULE, f"Postconditions failed: {', '.join(failed)}.")]
    has_evidence = set(contract.evidence.required) <= {item.name for item in closing.evidence}
    if declared and all(map(passed.get, declared)) and has_evidence and run.result is ExecutionResult.UNKNOWN:
        return [_assessed(run, ExecutionResult.SUCCEEDED, Judge.RULE, "Every postcondition held, with its evidence.")]
    return []


def assess(
    run: Execution, actor: Actor, verdict: ExecutionResult, reason: str | None, *, by_agent: bool = False
) -> Fact:
    """CI has an agent token, and so has limits that a person has not. `by_agent` sets them whatever the token."""
    is_person = actor.role.covers(Role.OPERATOR) and not by_agent
    if not is_person and run.agent == actor.name:
        raise Forbidden("An agent may not assess its own run. It reports a result when it finishes.")
    if not is_person and run.judge is Judge.PERSON:
        raise Forbidden("A person has assessed this run, and only a person may assess it again.")
    return _assessed(run, verdict, Judge.PERSON if is_person else Judge.AUTOMATION, reason)


def evaluated(run: Execution, reason: str, *, passed: bool) -> list[Fact]:
    """An evaluation of the run's trace. They come in any order, so a failure stands, and a pass only fills a gap.

    That way an agent cannot pass its own run either, beyond what it could have reported.
    """
    overrules = not passed and run.verdict is ExecutionResult.SUCCEEDED and run.judge is not Judge.PERSON
    if run.erased or not (lacks_verdict(run) or overrules):
        return []
    return [_assessed(run, ExecutionResult.SUCCEEDED if passed else ExecutionResult.FAILED, Judge.AUTOMATION, reason)]


def judged(run: Execution, verdict: ExecutionResult, reason: str, model: str) -> Fact:
    return _assessed(run, verdict, Judge.MODEL, reason, model_verdict=verdict).model_copy(update={"model": model})


def label(run: Execution, verdict: ExecutionResult) -> Fact:
    """Unlike any other assessment, it keeps the model's verdict, to be compared with it."""
    return _assessed(run, verdict, Judge.PERSON, None, model_verdict=_measures(run).model_verdict)


def awaits_verdict(run: Execution, actor: Actor) -> bool:
    """The agent's own run ended with no result, as a transcript ends one with the turn, and nobody has judged it."""
    return run.agent == actor.name and lacks_verdict(run)


def lacks_verdict(run: Execution) -> bool:
    """A model's gives way to any other."""
    return run.result is ExecutionResult.UNKNOWN and run.judge in (None, Judge.MODEL)


def awaits_judge(run: Execution) -> bool:
    return run.result is ExecutionResult.UNKNOWN and run.judge is None


def late_verdict(run: Execution, closing: Closing, reason: str | None = None, *, own_word: bool = False) -> list[Fact]:
    if closing.result not in _DECIDED:
        return []
    judge = Judge.AGENT if own_word else Judge.AUTOMATION
    return [_assessed(run, closing.result, judge, reason or "This was reported after the run had ended.")]


def supplement(run: Execution, usage: Usage) -> list[Fact]:
    """Fills in what the run lacked. Reported values are kept, and only an estimated cost is replaced."""
    before = _measures(run)
    guessed = {"cost_usd", "cost_estimated"} if before.usage.cost_estimated and usage.cost_usd is not None else None
    known = before.usage.model_dump(exclude_none=True, exclude=guessed)
    usage = with_estimate(usage.model_copy(update=known), run.model, before.ended_at)
    totals = {"steps": run.step_count, "tool_errors": run.tool_error_count, "retries": run.retry_count}
    after = before.model_copy(update={**totals, "usage": usage})
    if after.steps != before.steps:
        after = after.model_copy(update={"traits": features_of(run, after, run.error, skipped_tools(before))})
    return [] if after == before else [runs.ExecutionSupplemented(**_remeasured(run, after))]


def _assessed(
    run: Execution,
    verdict: ExecutionResult,
    judge: Judge,
    reason: str | None,
    model_verdict: ExecutionResult | None = None,
) -> runs.ExecutionAssessed:
    if verdict is ExecutionResult.ABANDONED:
        raise InvalidInput("An assessment is SUCCEEDED, FAILED or UNKNOWN.")
    after = _measures(run).model_copy(update={"verdict": verdict, "judge": judge, "model_verdict": model_verdict})
    return runs.ExecutionAssessed(
        **_remeasured(run, after), judge=judge, content=Reason(text=reason) if reason else None
    )


def _remeasured(run: Execution, measures: Measures) -> dict[str, Any]:
    return {
        **about(run),
        "version": run.version,
        "capability": run.capability,
        "edited": run.is_edited or None,
        "agent": run.agent,
        "enrolment": None if run.is_edited else run.enrolment,
        "measures": measures,
        "previous": run.measures,
        "previous_position": run.measured_position or None,
    }


def _measures(run: Execution) -> Measures:
    if run.measures is None:
        raise Conflict("This run has not finished. Wait until it has.")
    return run.measures


def _conditions(closing: Closing, contract: Contract) -> tuple[runs.Condition, ...]:
    before = {entry.name for entry in contract.preconditions}
    return tuple(
        runs.Condition(**{**vars(reported), "kind": reported.kind or usual})
        for reported in closing.conditions
        for usual in [ConditionKind.PRECONDITION if reported.name in before else ConditionKind.POSTCONDITION]
    )
