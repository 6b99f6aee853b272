"""Reading examples, and turning one into a case that can be run."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from app.domain.access.caller import Caller
from app.domain.examples.similarity import groups_of
from app.domain.executions.steps import RunSlice, read_steps
from app.domain.runners.replay import recorded
from app.infra.store.log import EVERYONE
from app.infra.store.view import Selection, View
from living_skills.enums import Role
from living_skills.packages.cases.format import Definition
from living_skills.packages.cases.suite import Case
from projections.examples import Example, Split
from projections.executions import Execution


def examples(skill_id: str, split: Split | None = None, project: str | None = None) -> Selection[Example]:
    """With a project: its examples, and those of no project. For a caller's eyes, use `readable`."""
    where = {"skill_id": skill_id, "split": split, "project": project and [None, project]}
    return Selection(Example, where, while_={"removed": False}, order="id")


def readable(caller: Caller, skill_id: str, split: Split | None = None) -> Selection[Example]:
    """Agents write changes, so they read nothing by which a change is measured."""
    if split not in (None, Split.TRAIN):
        caller.require(Role.OPERATOR, "read validation or held-out examples")
    return examples(skill_id, split if caller.is_person else Split.TRAIN)


async def readable_example(caller: Caller, id: str) -> Example | None:
    example = await caller.view.get(Example, id)
    return example if example and (caller.is_person or example.split is Split.TRAIN) else None


async def counts_by_split(view: View, skill_id: str) -> dict[Split, int]:
    return dict(zip(Split, await view.counts([examples(skill_id, split) for split in Split]), strict=True))


async def examples_in(view: View, skill_id: str, split: Split, limit: int, project: str | None = None) -> list[Example]:
    """In order of id, so the first few are a random sample that stays the same."""
    return await view.first(examples(skill_id, split, project), limit)


async def as_case(view: View, example: Example) -> Case:
    definition = Definition(
        task=example.task, capability=example.capability, inputs=example.inputs, expect=example.expect
    )
    case = Case(id=example.id, path="", definition=definition)
    if example.execution_id is None:
        return case
    run = await view.get(Execution, example.execution_id)
    steps = (await read_steps(view, [RunSlice(run.id, 0, run.step_count)]))[0] if run and run.step_count else []
    return replace(case, recorded_calls=tuple(recorded(step) for _, step in steps))


async def is_held_out(view: View, runs: Sequence[Execution]) -> set[str]:
    """The ids of those runs that are held-out examples, of whatever project, or near-duplicates of one."""
    ids: set[str] = set()
    for skill_id in {run.skill_id for run in runs}:
        stored = await replace(view, audience=EVERYONE).find(examples(skill_id))
        own = [run for run in runs if run.skill_id == skill_id and run.task]
        groups = await asyncio.to_thread(groups_of, [*(one.task for one in stored), *(run.task or "" for run in own)])
        held = {group for one, group in zip(stored, groups, strict=False) if one.split is Split.HELD_OUT}
        ids |= {run.id for run, group in zip(own, groups[len(stored) :], strict=True) if group in held}
    return ids
