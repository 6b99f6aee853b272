"""`admin erase`: the one exception to "the past never changes"."""

from app.access.caller import Caller
from app.errors import InvalidInput
from app.executions.recording import Recording
from app.executions.requests import Closing
from app.executions.rules import about as about_run
from app.jsonvalues import check_value
from app.knowledge.linking import settle
from app.knowledge.rules import reclassified
from app.redaction import Statement
from app.requests import Request
from app.store.overlay import Overlay
from app.store.writer import Decision
from projections.events import Role
from projections.executions import Execution, ExecutionErased, ExecutionResult
from projections.journals import Journal, JournalErased
from projections.knowledge import Knowledge, KnowledgeErased
from projections.knowledge.items import fingerprints_of
from projections.nodes import NodeKind
from projections.proposals import Proposal, ProposalErased, about


class Erase(Request):
    kind: NodeKind
    id: str
    reason: Statement


class EraseJournal(Request):
    id: str
    reason: Statement


async def erase(caller: Caller, request: Erase) -> None:
    """The store destroys the content in the same transaction that logs the erasure."""
    caller.require(Role.ADMIN, "erase content")
    check_value(request.reason, "`reason`", caller.limits)

    async def erase_run(state: Overlay) -> Decision:
        recording = await Recording.of(caller, state, await caller.need(state, Execution, request.id))
        if recording.run.result is None:
            # Or the next report could bring the same content back.
            await recording.finish(Closing(result=ExecutionResult.ABANDONED), is_live=False)
        recording.add([ExecutionErased(**about_run(recording.run), reason=request.reason)])
        return recording.decision()

    async def erase_item(state: Overlay) -> Decision:
        item = await caller.need(state, Knowledge, request.id)
        if item.erased:
            return Decision([], item.id)
        erased = KnowledgeErased(**reclassified(item), reason=request.reason)
        return Decision([*await settle(state, item), erased], item.id, forget=fingerprints_of(item))

    async def erase_proposal(state: Overlay) -> Decision:
        proposal = await caller.need(state, Proposal, request.id)
        return Decision([ProposalErased(**about(proposal), reason=request.reason)], proposal.id)

    ways = {NodeKind.EXECUTION: erase_run, NodeKind.KNOWLEDGE: erase_item, NodeKind.PROPOSAL: erase_proposal}
    if request.kind not in ways:
        raise InvalidInput("Only a run, an item of knowledge or a proposal can be erased.")
    await caller.commit(request, ways[request.kind])


async def erase_journal(caller: Caller, request: EraseJournal) -> None:
    """The ids of its turns stay, so that shipping them again brings nothing back."""
    caller.require(Role.ADMIN, "erase content")
    check_value(request.reason, "`reason`", caller.limits)

    async def decide(state: Overlay) -> Decision:
        journal = await caller.need(state, Journal, request.id)
        erased = JournalErased(
            journal=journal.id,
            owner=journal.agent,
            project=journal.project,
            unread_turns=journal.unread_turns,
            reason=request.reason,
        )
        return Decision([] if journal.erased else [erased], journal.id)

    await caller.commit(request, decide)
