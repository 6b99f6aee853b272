"""Finding the skills that fit a task."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from app.domain.access.caller import Caller
from app.domain.skills.ranking import LIKE_A_RUN, Ranked, Task, ranked
from app.domain.skills.requirements import Environment, Names, Presence, needs
from app.domain.skills.run_tasks import RUN_TASKS, closest_by_skill
from app.domain.skills.search_index import HAS_CONTRACT, SKILLS, Indexed, capability_label, owner_label
from app.infra.inputs.base import Input, Name
from app.infra.search.arrays import Mask
from app.infra.search.corpus import Corpus
from app.infra.search.index import Index, IndexStage
from living_skills.errors import InvalidInput
from living_skills.learned_ids import name_of
from living_skills.packages.contract import Contract
from projections.skills import Skill

DEFAULT_MATCHES = 10

_TASK_CHARACTERS = 20_000
_LOAD_WAIT_SECONDS = 0.5
_NOTICES = {
    IndexStage.KEYWORDS: "The index is still loading, so skills may be missing.",
    IndexStage.MEANING: "The index is behind: some skills can be found only by keywords for now.",
    IndexStage.COMPLETE: "The index is behind: every skill can be found, but the order may still improve.",
}


class Search(Input):
    task: str = Field("", description="The job, in a sentence or two. Leave everything out to list the library.")
    capability: Name | None = Field(None, description="Only skills with this capability id.")
    inputs: Names | None = Field(None, description="Names of the inputs you have. Drops skills that need others.")
    environment: Environment | None = Field(None, description="What you have. Drops skills that need more.")


@dataclass(frozen=True)
class SkillHit:
    skill: Skill
    score: float
    reason: str


async def search_skills(caller: Caller, search: Search, first: int = DEFAULT_MATCHES) -> list[SkillHit]:
    """The best first. With no task, those that pass the filters, by id."""
    text = search.task[:_TASK_CHARACTERS].strip()
    has_needs = search.inputs is not None or search.environment is not None
    if not (text or search.capability or has_needs):
        raise InvalidInput("Say what to search for: give a `task` or a `capability`.")
    head = await caller.position()
    corpus = await caller.indexes.of(SKILLS, caller.workspace).ready(head)
    task = await read_task(caller, text) if text else None

    library = _library(corpus, caller.actor.name)
    allowed = _allowed(corpus, search, library)
    if not allowed.any():
        return []
    if task:
        hits = ranked(corpus, task, library, allowed, first)
        caveat = " Found by keywords only." if task.meaning is None else ""
        caveat = caveat or (" The index is behind." if _notice(caller, head) else "")
    else:
        hits, caveat = [Ranked(id, 0, []) for id in sorted(corpus.ids(np.flatnonzero(allowed)))[:first]], ""

    common = [f"has the capability {search.capability}"] if search.capability else []
    common += ["needs nothing that is missing"] if has_needs else []
    skills = await caller.view.get_many(Skill, (hit.id for hit in hits))
    return [
        SkillHit(skills[hit.id], hit.score, _sentence([*hit.reasons, *common]) + caveat)
        for hit in hits
        if hit.id in skills and not skills[hit.id].archived
    ]


async def read_task(caller: Caller, text: str) -> Task:
    if not (meaning := await caller.indexes.model.embed_query(text)):
        return Task(text, None, {})
    runs = await caller.indexes.of(RUN_TASKS, caller.workspace).ready(await caller.position(), _LOAD_WAIT_SECONDS)
    return Task(text, meaning.vector, closest_by_skill(runs, caller.audience, meaning.vector, LIKE_A_RUN))


async def search_notice(caller: Caller) -> str | None:
    """What a search lacks while the index is behind."""
    head = await caller.position()
    await asyncio.gather(*(index.ready(head, _LOAD_WAIT_SECONDS) for index, _ in _indexes(caller)))
    return _notice(caller, head)


def _notice(caller: Caller, head: int) -> str | None:
    return next(filter(None, (index.notice(head, notices) for index, notices in _indexes(caller))), None)


def _indexes(caller: Caller) -> Iterator[tuple[Index[Any], Mapping[IndexStage, str]]]:
    yield caller.indexes.of(SKILLS, caller.workspace), _NOTICES
    # The tasks of runs are compared by meaning alone.
    if caller.indexes.model.encoder:
        yield caller.indexes.of(RUN_TASKS, caller.workspace), {IndexStage.COMPLETE: _NOTICES[IndexStage.COMPLETE]}


def _library(corpus: Corpus[Indexed], agent: str) -> Mask:
    """The workspace's skills, shadowed by the agent's own."""
    own = corpus.labelled(owner_label(agent))
    library: Mask = corpus.labelled(owner_label(None)) | own
    if shadowed := {name_of(corpus.items[slot].id) for slot in _where(own)}:
        library[[slot for slot in _where(library) if corpus.items[slot].id in shadowed]] = False
    return library


def _allowed(corpus: Corpus[Indexed], search: Search, library: Mask) -> Mask:
    allowed = library & corpus.labelled(capability_label(search.capability)) if search.capability else library.copy()
    if search.inputs is not None or search.environment is not None:
        for slot in _where(allowed & corpus.labelled(HAS_CONTRACT)):
            contract = corpus.items[slot].contract
            allowed[slot] = contract is None or _can_run(contract, search)
    return allowed


def _can_run(contract: Contract, search: Search) -> bool:
    if search.inputs is not None and "inputs" not in contract.inferred:
        required = {name for name, parameter in contract.inputs.items() if parameter.required}
        if not required.issubset(search.inputs):
            return False
    found = needs(contract, search.environment) if search.environment else ()
    return not any(need.binding and need.presence is Presence.MISSING for need in found)


def _sentence(clauses: list[str]) -> str:
    text = "; ".join(clauses)
    return f"{text[:1].upper()}{text[1:]}."


def _where(mask: Mask) -> list[int]:
    return [int(slot) for slot in np.flatnonzero(mask)]
