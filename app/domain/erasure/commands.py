"""Erases a record and what was derived from it. Each step commits by itself, and a retry does what is left."""

from functools import partial

from app.domain.access.caller import Caller
from app.domain.erasure.files import proposed_files
from app.domain.erasure.requests import Erase, EraseExample, EraseJournal
from app.domain.erasure.traces import Trace, TraceKind, TraceReach, traces_of, worded_hints
from app.domain.evaluations.commands import about as about_evaluation
from app.domain.evaluations.queries import evaluations
from app.domain.executions.recording import Recording
from app.domain.executions.requests import Closing
from app.domain.executions.rules import about as about_run
from app.domain.knowledge.links import settle
from app.domain.knowledge.rules import reclassified
from app.domain.trials.commands import ending
from app.infra.inputs.base import Request
from app.infra.store.overlay import Overlay
from app.infra.store.writer import Decision
from living_skills.enums import ExecutionResult, Role
from living_skills.errors import InvalidInput
from living_skills.jsonvalues import check_value
from projections.evaluations import Evaluation, EvaluationCancelled, EvaluationErased, EvaluationState
from projections.events import Fact
from projections.examples import Example, ExampleErased, row_digest
from projections.executions import Execution, ExecutionErased, HintErased
from projections.graph import Reuse
from projections.improvements import Improvement, ImprovementEnded, ImprovementErased, ImprovementState
from projections.improvements import about as about_improvement
from projections.journals import Journal, JournalErased
from projections.knowledge import Knowledge, KnowledgeErased
from projections.nodes import NodeKind
from projections.proposals import Proposal, ProposalErased, SkillRejected, about
from projections.trials import StopCause


async def erase(caller: Caller, request: Erase) -> None:
    caller.require(Role.ADMIN, "erase content")
    if request.kind not in (NodeKind.EXECUTION, NodeKind.KNOWLEDGE, NodeKind.PROPOSAL):
        raise InvalidInput("Only a run, an item of knowledge or a proposal can be erased.")
    await _erase(caller, TraceKind[request.kind.name], request)


async def erase_journal(caller: Caller, request: EraseJournal) -> None:
    caller.require(Role.ADMIN, "erase content")
    await _erase(caller, TraceKind.JOURNAL, request)


async def erase_example(caller: Caller, request: EraseExample) -> None:
    caller.require(Role.ADMIN, "erase content")
    await _erase(caller, TraceKind.EXAMPLE, request)


async def _erase(caller: Caller, kind: TraceKind, request: Erase | EraseExample | EraseJournal) -> None:
    """Erases the record first, so that nothing new can be derived from it while its traces are followed."""
    reason = request.reason
    check_value(reason, "`reason`", caller.limits)
    await caller.commit(request, partial(_ERASERS[kind], caller, request.id, reason))
    await erase_traces(caller, (await traces_of(caller, kind, request.id))[1:], reason, derived=request.derived)


async def erase_traces(caller: Caller, traces: list[Trace], reason: str, *, derived: bool) -> None:
    for trace in traces:
        if trace.reach is TraceReach.NEVER or (trace.reach is TraceReach.DERIVED and not derived):
            continue
        if trace.kind is TraceKind.FILES:
            await _erase_files(caller, trace.id, reason)
        elif trace.kind is TraceKind.HINTS:
            async for reuses in worded_hints(caller.view, trace.id):
                await caller.commit(Request(), partial(_erase_hints, reuses))
        else:
            await erase_record(caller, trace.kind, trace.id, reason)


async def erase_record(caller: Caller, kind: TraceKind, id: str, reason: str) -> None:
    """Without its traces."""
    await caller.commit(Request(), partial(_ERASERS[kind], caller, id, reason))


# The store destroys the content in the same transaction that logs each of these.


async def _erase_run(caller: Caller, id: str, reason: str, state: Overlay) -> Decision:
    recording = await Recording.of(caller, state, await caller.need(state, Execution, id))
    if recording.run.result is None:
        # Otherwise the next report could bring the same content back.
        await recording.finish(Closing(result=ExecutionResult.ABANDONED), is_live=False)
    recording.add([ExecutionErased(**about_run(recording.run), reason=reason)])
    return await recording.decision()


async def _erase_item(caller: Caller, id: str, reason: str, state: Overlay) -> Decision:
    item = await caller.need(state, Knowledge, id)
    if item.erased:
        return Decision([], item.id)
    erased = KnowledgeErased(**reclassified(item), reason=reason)
    return Decision([*await settle(state, item), erased], item.id)


async def _erase_proposal(caller: Caller, id: str, reason: str, state: Overlay) -> Decision:
    proposal = await caller.need(state, Proposal, id)
    return Decision([ProposalErased(**about(proposal), reason=reason)], proposal.id)


async def _erase_journal(caller: Caller, id: str, reason: str, state: Overlay) -> Decision:
    """The ids of its turns stay, so that shipping them again brings nothing back."""
    journal = await caller.need(state, Journal, id)
    erased = JournalErased(
        journal=journal.id,
        owner=journal.agent,
        project=journal.project,
        unread_turns=journal.unread_turns,
        reason=reason,
    )
    return Decision([] if journal.erased else [erased], journal.id)


async def _erase_example(caller: Caller, id: str, reason: str, state: Overlay) -> Decision:
    example = await caller.need(state, Example, id)
    erased = ExampleErased(
        skill=example.skill_id,
        project=example.project,
        example=example.id,
        reason=reason,
        row_digest=None if example.execution_id else row_digest(example.fingerprint),
    )
    return Decision([] if example.erased else [erased], example.id)


async def _erase_improvement(caller: Caller, id: str, reason: str, state: Overlay) -> Decision:
    """One that is running holds the words in memory, so it is cancelled. The figures stay."""
    improvement = await caller.need(state, Improvement, id)
    cancelled = ImprovementEnded(**about_improvement(improvement), state=ImprovementState.CANCELLED)
    erased = ImprovementErased(**about_improvement(improvement), reason=reason)
    return Decision([cancelled, erased] if improvement.state is ImprovementState.RUNNING else [erased], id)


_ERASERS = {
    TraceKind.IMPROVEMENT: _erase_improvement,
    TraceKind.EXAMPLE: _erase_example,
    TraceKind.EXECUTION: _erase_run,
    TraceKind.KNOWLEDGE: _erase_item,
    TraceKind.PROPOSAL: _erase_proposal,
    TraceKind.JOURNAL: _erase_journal,
}


async def _erase_hints(reuses: list[Reuse], state: Overlay) -> Decision:
    runs = await state.get_many(Execution, (reuse.execution_id for reuse in reuses))
    return Decision(
        [HintErased(**about_run(runs[one.execution_id], one.owner), knowledge=one.knowledge_id) for one in reuses]
    )


async def _erase_files(caller: Caller, id: str, reason: str) -> None:
    """Rejects the proposal first, so that nobody can publish it while its files are being removed."""

    async def reject(state: Overlay) -> Decision:
        proposal = await caller.need(state, Proposal, id)
        stopped = await ending(state, proposal.skill_id, StopCause.REJECTED, proposal.id)
        return Decision([] if proposal.decided_at else [*stopped, SkillRejected(**about(proposal))])

    async def erase_results(evaluation_id: str, state: Overlay) -> Decision:
        evaluation = await caller.need(state, Evaluation, evaluation_id)
        facts: list[Fact] = []
        if evaluation.state is EvaluationState.RUNNING:
            facts.append(EvaluationCancelled(**about_evaluation(evaluation), requester=evaluation.requested_by.name))
        erased = EvaluationErased(
            evaluation=evaluation.id,
            skill=evaluation.skill_id,
            project=evaluation.project,
            owner=evaluation.owner,
            case_count=len(evaluation.verdicts),
            reason=reason,
        )
        return Decision([*facts, erased])

    await caller.commit(Request(), reject)
    proposal = await caller.need(caller.view, Proposal, id)
    if proposal.published_version:
        return
    files = tuple(file.digest for file in await proposed_files(caller.view, id) if file.holder is None)
    if not (files or proposal.candidate_digest):
        return

    async def erase_candidate(_: Overlay) -> Decision:
        return Decision([ProposalErased(**about(proposal), reason=reason, files=files)])

    for evaluation in await caller.view.find(evaluations(proposal_id=id)):
        await caller.commit(Request(), partial(erase_results, evaluation.id))
    await caller.commit(Request(), erase_candidate)
    await caller.workspace.blobs.remove(files)
