"""Background work: forks follow their originals."""

import logging

from app.domain.access.caller import Caller
from app.domain.learned_skills.commands import commit_write
from app.domain.learned_skills.upstream import prepare_merge
from app.domain.scheduler import JobType, following_skills
from app.infra.inputs.base import Request
from app.infra.store.view import Selection
from living_skills.errors import Conflict, InvalidInput, LimitExceeded
from living_skills.learned_ids import is_learned
from projections.library import LearnedSkill, LearnedSkillChanged
from projections.skills import SkillPublished

log = logging.getLogger(__name__)


async def _follow_originals(caller: Caller, skills: list[str]) -> None:
    """A fork falls behind when its original changes, and may already be behind after review or quarantine."""
    moved = [id for id in skills if not is_learned(id)]
    due = await caller.view.get_many(LearnedSkill, filter(is_learned, skills))
    due |= {one.id: one for one in await caller.view.find(Selection(LearnedSkill, {"name": moved, "present": True}))}
    for learned in due.values():
        try:
            if write := await prepare_merge(caller, learned.agent, learned.name):
                await commit_write(caller, Request(), learned.agent, write, "upstream")
        except Conflict:
            continue  # It changed meanwhile, and that event brings it here again.
        except (InvalidInput, LimitExceeded) as refusal:
            log.warning("%s stays behind its original: %s", learned.id, refusal.message)


JOB_TYPES: tuple[JobType, ...] = (
    following_skills(
        "upstream", [SkillPublished.type, LearnedSkillChanged.type], _follow_originals, settle_seconds=0.25
    ),
)
