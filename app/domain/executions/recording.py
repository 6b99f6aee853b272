"""Collects one command's events for one run. Each rule sees the run with the earlier events applied."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from app.domain.access.caller import Caller
from app.domain.access.permissions import Policy
from app.domain.access.policy import policy_in
from app.domain.executions import metadata_only, rules
from app.domain.executions.enrolment import NewRun, enrol
from app.domain.executions.requests import Closing, Opening, ReportedSource
from app.domain.executions.steps import Chunk
from app.domain.skills.composition import contract_of
from app.domain.skills.preflight import Preflight, approved_for, preflight
from app.domain.skills.queries import need_version
from app.domain.trials.commands import counted
from app.infra.event_loop import give_way
from app.infra.store.overlay import Overlay
from app.infra.store.writer import Decision
from living_skills.enums import VersionBasis
from living_skills.errors import InvalidInput
from living_skills.packages.contract import Contract
from projections import executions
from projections.events import Event, Fact
from projections.executions import (
    Execution,
    ExecutionDescribed,
    ExecutionTranscribed,
    Hint,
    HintOffered,
    LateDetails,
    MessageBatch,
    Source,
    Transcript,
)
from projections.knowledge import Knowledge


class Recording:
    def __init__(self, caller: Caller, state: Overlay, policy: Policy, run: Execution | None) -> None:
        self._caller = caller
        self._state = state
        self._policy = policy
        self._facts: list[Fact] = []
        now = datetime.now(UTC)
        self._now = now.replace(microsecond=now.microsecond // 1000 * 1000)
        if run:
            self.run = run

    @classmethod
    async def of(cls, caller: Caller, state: Overlay, run: Execution) -> "Recording":
        return cls(caller, state, await policy_in(state), run)

    @classmethod
    async def of_open(cls, caller: Caller, state: Overlay, id: str) -> "Recording":
        run = await caller.need(state, Execution, id)
        rules.check_open(run, caller.actor)
        return await cls.of(caller, state, run)

    @classmethod
    async def start(
        cls,
        caller: Caller,
        state: Overlay,
        id: str,
        opening: Opening,
        project: str | None,
        *,
        enforce: bool,
        observed: bool = False,
    ) -> "Recording":
        rules.check_past("startedAt", opening.started_at, datetime.now(UTC))
        parent = None if opening.parent_id is None else await caller.need(state, Execution, opening.parent_id)
        # A hook or a transcript does not know a run's inputs, so missing inputs do not break the contract.
        check_inputs = enforce or opening.inputs is not None
        pinned = parent.uses if parent else {}

        async def check(version: str | None) -> Preflight:
            plan = opening if version == opening.version else opening.model_copy(update={"version": version})
            return await preflight(caller, state, plan, caller.actor.name, pinned, check_inputs=check_inputs)

        checked = await check(opening.version)
        if enforce and not checked.ok:
            raise checked.refusal()
        start = NewRun(
            id,
            opening,
            checked,
            gets_instructions=enforce,
            gets_hints=enforce or observed,
            is_used=opening.skill_id in pinned,
        )
        checked, enrolment = await enrol(caller, state, start, check)
        policy = await policy_in(state)
        kept = metadata_only.bare_opening(opening) if policy.keeps_only_metadata(project) else opening
        recording = cls(caller, state, policy, None)
        recording.add([rules.start(id, kept, checked, project, observed=observed, enrolment=enrolment)])
        return recording

    def add(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            self._facts.append(fact)
            event = Event(
                workspace="", position=0, recorded_at=self._now, actor=self._caller.actor, source="", fact=fact
            )
            for change in executions.project(event):
                if change.kind is Execution:
                    self.run = change.fold(None if change.is_new else self.run) or self.run

    async def offer(self, hints: Sequence[Hint], how: type[HintOffered] = HintOffered) -> None:
        items = await self._state.get_many(Knowledge, [hint.knowledge_id for hint in hints])
        self.add(
            rules.offer(
                self.run, list(map(metadata_only.bare_hint, hints)) if self._is_metadata_only else hints, items, how
            )
        )

    async def describe(self, opening: Opening, *, missed_start: bool = False) -> None:
        """Fills in what a hook or an MCP call could not know. Nothing is replaced."""
        run = self.run
        parent = None if run.parent_id or not await self._can_be_parent(opening.parent_id) else opening.parent_id
        model = None if run.model else opening.model
        task = None if run.task or self._is_metadata_only else opening.task
        context = None if run.context else opening.context
        trace = None if run.trace_id else opening.trace_id
        # A version that was guessed from the time can be corrected, but not once the run has been counted.
        is_unsure = run.version_basis is VersionBasis.TIME and opening.version_basis is VersionBasis.EDITED
        # A client that never got the answer to its start has run the text that it had from before.
        has_other = opening.version_basis is VersionBasis.STATED and opening.version not in (None, run.version)
        # In a trial that shows only on the candidate's side, and to leave such runs out of one side would favour it.
        edited = run.result is None and (is_unsure or has_other or (missed_start and run.enrolment is not None))
        if parent or model or task or context or trace or edited:
            late = LateDetails(task=task, context=context or None) if task or context else None
            details = {"parent": parent, "model": model, "trace": trace, "edited": edited or None, "content": late}
            self.add([ExecutionDescribed.model_validate({**rules.about(run), **details})])

    async def _can_be_parent(self, id: str | None) -> bool:
        """Prevents a cycle of parents."""
        ancestor = await self._state.get(Execution, id) if id else None
        if ancestor is None or not self._caller.audience.sees(ancestor):
            return False
        while ancestor and ancestor.id != self.run.id:
            ancestor = await self._state.get(Execution, ancestor.parent_id) if ancestor.parent_id else None
        return ancestor is None

    async def progress(self, chunks: Sequence[Chunk]) -> None:
        policy = self._policy.rules_for(self.run.agent)
        approved = await approved_for(self._state, self.run.skill_id, self.run.agent) if chunks else ()
        for chunk in chunks:
            await give_way()
            kept = chunk.bare() if self._is_metadata_only else chunk
            progressed = rules.progress(self.run, kept, policy, approved, self._caller.limits)
            self.add([progressed.model_copy(update=kept.course(self.run.tools, self.run.failing_tool))])

    def transcribe(self, batches: Sequence[MessageBatch], source: ReportedSource | None) -> None:
        """A run keeps the first conversation and the first source that it is given."""
        batches = () if self._is_metadata_only or self.run.message_count else batches
        kept = Source(**vars(source)) if source and not self.run.source else None
        if batches or kept:
            content = Transcript(
                batches=tuple(batches),
                source=metadata_only.bare_source(kept) if kept and self._is_metadata_only else kept,
            )
            count = sum(batch.count for batch in batches)
            self.add([ExecutionTranscribed(**rules.about(self.run), message_count=count, content=content)])

    async def finish(self, closing: Closing, *, is_live: bool = True, own_word: bool = False) -> None:
        rules.check_past("finishedAt", closing.finished_at, self._now)
        closing = metadata_only.bare_closing(closing) if self._is_metadata_only else closing
        await self._answer_hints(closing)
        contract = await self._contract()
        self.add([rules.finish(self.run, closing, contract, self._now, is_live=is_live, own_word=own_word)])
        self.add(rules.assess_by_rule(self.run, closing, contract))

    async def settle(self, closing: Closing, reason: str | None = None, *, own_word: bool = False) -> None:
        """Adds a late verdict as an assessment, and leaves the run's record as it is."""
        kept = None if self._is_metadata_only else reason
        if verdict := rules.late_verdict(self.run, closing, kept, own_word=own_word):
            await self._answer_hints(metadata_only.bare_closing(closing) if self._is_metadata_only else closing)
            self.add(verdict)
            self.add(rules.assess_by_rule(replace(self.run, result=closing.result), closing, await self._contract()))

    async def _contract(self) -> Contract:
        return contract_of(await need_version(self._caller, self._state, self.run.skill_id, self.run.version))

    async def _answer_hints(self, closing: Closing) -> None:
        items = await self._caller.need_all(self._state, Knowledge, [hint.knowledge_id for hint in closing.hints])
        if len(items) != len(closing.hints):
            raise InvalidInput("`hints` names one item twice. Report each once.")
        for item, outcome in zip(items, closing.hints, strict=True):
            if not self._has_answered(item.id):
                self.add(rules.reuse(self.run, item, outcome))

    def _has_answered(self, knowledge_id: str) -> bool:
        answered = (hint.knowledge_id for hint in self.run.hints if hint.used is not None)
        return knowledge_id in (*answered, *self.run.used_knowledge)

    async def decision(self, result: str | None = None) -> Decision:
        return Decision(await counted(self._state, self._facts), result or self.run.id)

    @property
    def _is_metadata_only(self) -> bool:
        return self._policy.keeps_only_metadata(self.run.project)
