"""Importing packages. Each skill is stored whole or not at all, and a bad one does not stop the rest."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from app.domain.access.caller import Caller
from app.domain.access.owners import check_decides, may_decide
from app.domain.access.policy import policy_in
from app.domain.proposals.publication import Publication, publication_facts, run_cases, with_approval
from app.domain.proposals.requests import ImportSkills
from app.domain.skills.contents import store_packages
from app.domain.skills.import_match import twins_in
from app.domain.skills.import_plan import ImportPlan, plan_import, read_ahead, snapshot
from app.domain.skills.requests import Upload
from app.domain.skills.search_index import SKILLS
from app.domain.skills.uploads import ImportStatus, ParsedUpload, read_uploads
from app.infra.store.overlay import Overlay
from app.infra.store.writer import Decision
from living_skills.enums import Role
from living_skills.errors import Conflict, Refusal
from living_skills.jsonvalues import check_value
from projections.events import Fact
from projections.skills import KnownPackage, SkillPublished, SkillSource, SkillSourced, Vetting, known_package_id

_ATTEMPTS = 8


@dataclass(frozen=True, kw_only=True)
class Imported:
    path: str
    status: ImportStatus
    id: str | None = None
    version: str | None = None
    warnings: list[str] = field(default_factory=list)
    error: Refusal | None = None


class _StalePlan(Exception):
    """Something that the plan depended on has changed."""


async def import_skills(caller: Caller, request: ImportSkills) -> list[Imported]:
    caller.require(Role.OPERATOR, "import skills; it can propose a change instead")
    check_value(request.override_reason, "`overrideReason`", caller.limits)
    read = await read_uploads(request.packages, caller.limits)
    uploads = [parsed for parsed in read if isinstance(parsed, ParsedUpload)]
    _, known = await asyncio.gather(
        store_packages(caller.workspace.blobs, (parsed.contents.package for parsed in uploads)),
        read_ahead(caller, uploads),
    )
    # Of two packages that claim one id, the first must get it.
    id_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def import_one(index: int, parsed: ParsedUpload | Refusal) -> Imported:
        if isinstance(parsed, Refusal):
            return Imported(path=request.packages[index].path, status=ImportStatus.FAILED, error=parsed)
        key = request.idempotency_key and f"{request.idempotency_key}/{index}"
        upload = parsed.upload.model_copy(update={"idempotency_key": key})
        job = _Import(caller, parsed, twins_in(parsed, uploads), upload, request.override_reason)
        state = snapshot(caller, None if parsed.origin.claimed_id in id_locks else known)
        async with id_locks[parsed.origin.claimed_id]:
            return await job.run(state)

    imported = await asyncio.gather(*(import_one(index, parsed) for index, parsed in enumerate(read)))
    caller.indexes.expect(SKILLS, caller.workspace, len(uploads))
    return imported


@dataclass
class _Import:
    caller: Caller
    parsed: ParsedUpload
    twins: Sequence[str]
    request: Upload
    override_reason: str | None
    # The skill's id, once it is known.
    id: str | None = None

    async def run(self, state: Overlay) -> Imported:
        origin = self.parsed.origin
        try:
            result = await self.caller.earlier_result(self.request) or await self._result(state)
        except Refusal as refusal:
            return Imported(
                path=origin.path, status=ImportStatus.FAILED, id=self.id or origin.claimed_id, error=refusal
            )

        status, id, version, current, is_archived, *remarks = json.loads(result)
        warnings = list(self.parsed.contents.release.warnings)
        if id not in (origin.claimed_id, self.request.skill_id):
            warnings.append(f"Another skill has the id {origin.claimed_id!r}, so this one is {id!r}.")
        if is_archived:
            warnings.append(f"This skill is archived. `living-skills skill restore {id}` brings it back.")
        # Each remark is a sentence, or the id of the proposal that was applied.
        warnings += [remark if " " in remark else f"This applies proposal {remark}." for remark in remarks]
        if version != current:
            warnings.append(f"This is version {version}. The current version stays {current}.")
        return Imported(path=origin.path, status=ImportStatus(status), id=id, version=version, warnings=warnings)

    async def _result(self, state: Overlay) -> str:
        for _ in range(_ATTEMPTS):
            try:
                return await self._attempt(state)
            except _StalePlan:
                state = snapshot(self.caller)
        raise Conflict(f"Others are changing {self.id} at this moment. Import it again.")

    async def _attempt(self, seen: Overlay) -> str:
        caller = self.caller
        plan = await plan_import(caller, seen, self.parsed, self.twins)
        self.id = plan.id
        if plan.error:
            raise plan.error
        publication = await self._publication(plan, seen)
        # Anyone may import bytes that change nothing, but only an owner says where the skill is kept.
        if publication is None and not (plan.origin and await may_decide(caller, seen, plan.id)):
            return self._outcome(plan, [])
        if plan.uploaded and plan.uploaded is not self.parsed.contents.package:
            await store_packages(caller.workspace.blobs, [plan.uploaded])

        async def decide(state: Overlay) -> Decision:
            await state.prefetch(seen.asked)
            for kind, id in seen.asked:
                then, now = seen.known[kind, id], await state.get(kind, id)
                if (then and then.revised) != (now and now.revised):
                    raise _StalePlan
            if publication:
                facts = await publication_facts(caller, state, publication)
            else:
                facts = [SkillSourced(skill=plan.id, origin=plan.origin, imported=plan.imported)] if plan.origin else []
            return Decision(facts, self._outcome(plan, facts))

        # Listing what the folds will need lets the writer read it for the whole batch at once.
        folded = [(SkillSource, plan.id), (KnownPackage, known_package_id(plan.id, self.parsed.contents.digest))]
        return await caller.commit(self.request, decide, [*seen.asked, *folded])

    async def _publication(self, plan: ImportPlan, state: Overlay) -> Publication | None:
        caller, contents, replaced, origin = self.caller, plan.contents, plan.replaces, self.parsed.origin
        if contents is None or plan.version is None:
            return None
        await check_decides(caller, state, plan.id)
        is_own_source = plan.skill is None or (plan.skill.origin or origin).source == origin.source
        is_publisher = (await policy_in(state)).is_publisher(caller.actor.name, origin.source)
        publication = Publication(
            published=SkillPublished(
                skill=plan.id,
                version=plan.version,
                release=contents.release,
                previous=replaced and replaced.version,
                becomes_current=plan.becomes_current,
                origin=plan.origin,
                imported=plan.imported,
                restores=plan.restores,
            ),
            base_digest=replaced.digest if replaced else None,
            has_cases=plan.has_cases,
            proposal=plan.proposal,
            override_reason=self.override_reason,
            is_reviewed=plan.only_renumbers or (is_publisher and is_own_source and not origin.uncommitted),
        )
        if contents.package is not self.parsed.contents.package:
            await store_packages(caller.workspace.blobs, [contents.package])
        if replaced:
            await run_cases(caller, publication, contents.package)
        commit = f", at commit {origin.commit[:12]}" if origin.commit else ""
        problem = f"An import of {origin.path} from {origin.source}{commit}."
        return await with_approval(caller, state, publication, contents.package, problem)

    def _outcome(self, plan: ImportPlan, facts: Sequence[Fact]) -> str:
        """The result that the receipt stores. Old receipts are read too, so the first five items must never change."""
        skill, remarks = plan.skill, list(plan.warnings)
        current = plan.version if plan.contents and plan.becomes_current else skill and skill.current_version
        for fact in facts:
            if not isinstance(fact, SkillPublished):
                continue
            if fact.vetting is Vetting.OVERRIDDEN:
                remarks.append("It breaks the evaluation gate, which your reason overrides.")
            elif fact.vetting is Vetting.NOT_EVALUATED and plan.replaces and plan.has_cases and plan.becomes_current:
                remarks.append(f"Its cases prove nothing about it. `living-skills skill evals {plan.id}` says why.")
            if fact.proposal and (plan.proposal is None or self.caller.audience.sees(plan.proposal)):
                remarks.append(fact.proposal)
        return json.dumps([plan.status, plan.id, plan.version, current, bool(skill and skill.archived), *remarks])
