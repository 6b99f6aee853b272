"""What may happen to knowledge. Pure."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import TypedDict

from app.errors import Conflict
from app.requests import digest_of_json
from projections.events import Reason
from projections.executions import Execution
from projections.knowledge import (
    Knowledge,
    KnowledgeConfirmed,
    KnowledgeJudged,
    KnowledgeRestated,
    KnowledgeState,
)

OFFERED_STATES = [KnowledgeState.CONFIRMED, KnowledgeState.PROPOSED]


class About(TypedDict):
    knowledge: str
    skill: str | None
    project: str | None
    owner: str | None


def fingerprint(text: str, context: Mapping[str, str], *place: str | None) -> str:
    """Equal for one statement in one context and place, however it is spaced, cased or ended."""
    words = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")
    return digest_of_json([words, context, place])


def restate(item: Knowledge, new_sources: Sequence[Execution]) -> list[KnowledgeRestated]:
    """The state stays: an agent cannot revive what a person retired by saying it again."""
    if not new_sources:
        return []
    echoes = sum(any(hint.knowledge_id == item.id for hint in run.hints) for run in new_sources)
    return [
        KnowledgeRestated(
            **about(item),
            executions=tuple(run.id for run in new_sources),
            independent=len(new_sources) - echoes,
        )
    ]


def judge(item: Knowledge, verdict: type[KnowledgeJudged], reason: str) -> KnowledgeJudged:
    if item.state is verdict.state and verdict is not KnowledgeConfirmed:
        raise Conflict(f"This knowledge is {item.state} already.")
    return verdict(**about(item), content=Reason(text=reason))


def about(item: Knowledge) -> About:
    return {"knowledge": item.id, "skill": item.skill_id, "project": item.project, "owner": item.owner}
