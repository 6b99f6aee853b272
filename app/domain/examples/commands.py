"""Adding and removing examples. Whatever can refuse an import is checked before any of it is stored."""

import asyncio
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from app.domain.access.caller import Caller
from app.domain.access.policy import policy_in
from app.domain.examples import mining, rules
from app.domain.examples.queries import examples
from app.domain.examples.requests import ImportExamples, MineExamples, RemoveExamples
from app.domain.examples.rows import examples_in_table
from app.domain.examples.rules import Additions, NewExample
from app.domain.skills.queries import check_shared
from app.infra.inputs.base import Request
from app.infra.store.conditions import Between
from app.infra.store.overlay import Overlay
from app.infra.store.view import Selection
from app.infra.store.writer import Decision
from living_skills.enums import Role
from living_skills.errors import Conflict, Forbidden, InvalidInput, NotFound
from living_skills.ids import derived_id
from living_skills.limits import MIB
from living_skills.tables import Omission
from projections.events import Fact
from projections.examples import Example, ExampleAdded, ExampleRemoved, ExamplesAdded, ExampleSet, ExamplesRemoved
from projections.executions import Execution
from projections.skills import Skill

_LATEST_RUNS = 5000
_RUNS_AT_ONCE = 100
# Of examples' words. MongoDB refuses a transaction that does not fit in its cache.
_TRANSACTION_BYTES = 4 * MIB


@dataclass(frozen=True)
class ExampleImport:
    added: int
    duplicates: int
    skipped: int
    # A receipt holds no free text, so a retry with an idempotency key gets only the counts.
    duplicate_items: Sequence[Omission] = ()
    skipped_items: Sequence[Omission] = ()
    warnings: Sequence[str] = ()


class _Outdated(Conflict):
    """Others added examples since these were compared with the stored ones."""


async def import_table(caller: Caller, request: ImportExamples) -> ExampleImport:
    if earlier := await _begin(caller, request):
        return earlier
    project = caller.project_for(request.project)
    await _check_keeps_words(caller, [project])
    offered, table = await asyncio.to_thread(examples_in_table, request, project, caller.limits)
    gone = Selection(Example, {"skill_id": request.skill_id, "removed": True, "erased_row_digest": Between(low="")})
    offered, erased = rules.without_erased(offered, await caller.view.find(gone))
    return await _add(caller, request, offered, Additions(skipped=table.skipped + erased, warnings=table.warnings))


async def mine(caller: Caller, request: MineExamples) -> ExampleImport:
    """A run is mined once: removing its example does not offer it again."""
    if earlier := await _begin(caller, request):
        return earlier
    view, project = caller.view, request.project and caller.project_for(request.project)
    await _check_keeps_words(caller, [project] if project else [])
    # A token that is limited to projects reads runs of no project, but writes only in its own.
    projects = project or (caller.projects and list(caller.projects))
    page = await view.page(Selection(Execution, {"skill_id": request.skill_id, "project": projects}), _LATEST_RUNS)
    from_runs = Selection(Example, {"skill_id": request.skill_id, "execution_id": Between(low="")})
    mined = {one.execution_id: one.id for one in await view.find(from_runs)}
    found, usable, policy = Additions(), [], await policy_in(view)
    for run in page.items:
        if run.id in mined:
            found.duplicates.append(Omission(run.id, f"It was mined before, as {mined[run.id]}."))
        elif policy.keeps_only_metadata(run.project):
            found.skipped.append(Omission(run.id, "Its project records metadata only."))
        elif reason := mining.obstacle(run):
            found.skipped.append(Omission(run.id, reason))
        else:
            usable.append(run)
    offered: list[NewExample] = []
    usable = mining.varied(usable)
    for start in range(0, len(usable), _RUNS_AT_ONCE):
        made = await mining.examples_of(view, usable[start : start + _RUNS_AT_ONCE])
        offered += [one for one in made if isinstance(one, NewExample)]
        found.skipped += [one for one in made if isinstance(one, Omission)]
    if page.has_more:
        found.warnings.append(f"Only the latest {_LATEST_RUNS:,} runs were looked at.")
    return await _add(caller, request, offered, found, most=request.limit)


async def remove(caller: Caller, request: RemoveExamples) -> int:
    """Returns how many. Their words stay in the log until they are erased."""
    caller.require(Role.OPERATOR, "remove examples")
    if request.everything == bool(request.ids):
        raise InvalidInput("Give the ids of the examples to remove, or ask for all of them, but not both.")
    skill = await caller.need(caller.view, Skill, request.skill_id)
    ids = request.ids or [one.id for one in await caller.view.find(examples(skill.id)) if _may_change(caller, one)]

    async def decide(state: Overlay) -> Decision:
        going = [one for one in await caller.need_all(state, Example, ids) if not one.removed]
        for one in going:
            if one.skill_id != skill.id:
                raise NotFound(f"{one.id} is an example of {one.skill_id}, not of {skill.id}. Check the id.")
            if not _may_change(caller, one):
                raise Forbidden(f"{one.id} serves every project, so a token that is limited to some may not remove it.")
        facts: list[Fact] = [ExampleRemoved(skill=skill.id, project=one.project, example=one.id) for one in going]
        counts = Counter(one.project for one in going)
        facts += [ExamplesRemoved(skill=skill.id, project=project, count=count) for project, count in counts.items()]
        return Decision(facts, str(len(going)))

    return int(await caller.commit(request, decide))


def _may_change(caller: Caller, example: Example) -> bool:
    return caller.projects is None or example.project in caller.projects


async def _begin(caller: Caller, request: ImportExamples | MineExamples) -> ExampleImport | None:
    """The first answer, if this is a retry."""
    caller.require(Role.OPERATOR, "add examples")
    check_shared(request.skill_id)
    await caller.need(caller.view, Skill, request.skill_id)
    earlier = await caller.earlier_result(request)
    return ExampleImport(*json.loads(earlier)) if earlier else None


async def _check_keeps_words(caller: Caller, projects: Sequence[str | None]) -> None:
    if any(map((await policy_in(caller.view)).keeps_only_metadata, projects)):
        raise Forbidden(
            "The policy keeps only metadata for this project, and an example is words. Name another project, or ask "
            "an admin to change `metadata_only`."
        )


async def _add(
    caller: Caller,
    request: ImportExamples | MineExamples,
    offered: Sequence[NewExample],
    found: Additions,
    most: int | None = None,
) -> ExampleImport:
    """Comparing thousands of tasks is too slow for a transaction, so that only checks that nothing has changed."""
    skill_id, everything = request.skill_id, caller.workspace.view()
    while True:
        before = await everything.get(ExampleSet, skill_id)
        stored = await everything.find(examples(skill_id))
        room = max(1, caller.limits.max_examples - len(stored))
        new = await asyncio.to_thread(rules.additions, stored, offered, most and min(most, room))
        if new.examples:
            total = len(stored) + len(new.examples)
            caller.limits.check("max_examples", total, f"The number of examples of {skill_id}, {total:,} with these,")
        duplicates, skipped = found.duplicates + new.duplicates, found.skipped + new.skipped
        counts = len(new.examples), len(duplicates), len(skipped)
        batches = await asyncio.to_thread(_batches, skill_id, new, before.added if before else 0)
        try:
            for number, (earlier, facts) in enumerate(batches, 1):
                decide = partial(_decide, skill_id, earlier, facts, json.dumps(counts))
                await caller.commit(request if number == len(batches) else Request(), decide)
        except _Outdated:
            continue
        return ExampleImport(*counts, duplicates, skipped, found.warnings + new.warnings)


def _batches(skill_id: str, new: Additions, earlier: int) -> list[tuple[int, list[ExampleAdded]]]:
    """One for each transaction, with the number of examples that were added before it."""
    batches: list[tuple[int, list[ExampleAdded]]] = []
    room = 0
    for number, (one, split) in enumerate(new.examples, earlier):
        size = len(one.content.model_dump_json().encode())
        if size > room:
            batches.append((number, []))
            room = _TRANSACTION_BYTES
        room -= size
        # Made from a count, so that it says nothing of the words, and the same imports give the same order.
        id = derived_id("ex", skill_id, str(number))
        about = {"skill": skill_id, "project": one.project, "example": id, "execution": one.execution_id}
        batches[-1][1].append(ExampleAdded(**about, split=split, content=one.content))
    return batches


async def _decide(skill_id: str, earlier: int, added: list[ExampleAdded], result: str, state: Overlay) -> Decision:
    now = await state.get(ExampleSet, skill_id)
    if (now.added if now else 0) != earlier:
        raise _Outdated("Examples were added meanwhile.")
    runs = await state.get_many(Execution, [fact.execution for fact in added if fact.execution])
    if any(run.erased for run in runs.values()):
        raise Conflict("A run was erased while it was mined. Try again.")
    counts = Counter(fact.project for fact in added)
    totals = [ExamplesAdded(skill=skill_id, project=one, from_runs=bool(runs), count=n) for one, n in counts.items()]
    return Decision([*added, *totals], result)
