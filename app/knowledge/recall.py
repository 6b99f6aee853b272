"""Choosing the few items of knowledge that fit a run."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from app.access.caller import Caller
from app.knowledge.rules import OFFERED_STATES
from app.store.view import Selection
from projections.executions import Hint
from projections.knowledge import Knowledge, KnowledgeState

DEFAULT_COUNT = 5
DEFAULT_TOKEN_BUDGET = 1000
_CANDIDATES = 1000


@dataclass(frozen=True, kw_only=True)
class Situation:
    task: str = ""
    skill_id: str | None = None
    capability: str | None = None
    context: Mapping[str, str] = field(default_factory=dict)
    project: str | None = None


async def recall(
    caller: Caller, situation: Situation, first: int = DEFAULT_COUNT, token_budget: int = DEFAULT_TOKEN_BUDGET
) -> list[Hint]:
    where = {
        "skill_id": situation.skill_id and [situation.skill_id, None],
        "project": [None, situation.project],
    }
    candidates = await caller.view.page(Selection(Knowledge, where, {"state": OFFERED_STATES}), _CANDIDATES)
    return choose(candidates.items, situation, first, token_budget)


def choose(items: Iterable[Knowledge], situation: Situation, first: int, token_budget: int) -> list[Hint]:
    task_words = _words(situation.task)
    ranked = []
    for item in items:
        if item.erased or (item.capability and situation.capability not in (None, item.capability)):
            continue
        if any(situation.context.get(key, value) != value for key, value in item.context.items()):
            continue
        same = [f"{key}={value}" for key, value in item.context.items() if key in situation.context]
        words = sorted(task_words & _words(item.content))
        reasons = [f"same context ({', '.join(same)})"] * bool(same)
        reasons += [f"shares words with the task ({', '.join(words[:5])})"] * bool(words)
        reasons += ["holds for every run of this skill"] * bool(
            item.skill_id and not item.context and situation.skill_id
        )
        if reasons:
            is_confirmed = item.state is KnowledgeState.CONFIRMED
            reason = "; ".join(["confirmed" if is_confirmed else "unverified", *reasons])
            ranked.append(((is_confirmed, len(same), len(words), item.confidence), item, reason))

    hints: list[Hint] = []
    for _, item, reason in sorted(ranked, key=lambda entry: entry[0], reverse=True):
        tokens = len(item.content.encode()) // 4 + 1
        if len(hints) < first and tokens <= token_budget:
            token_budget -= tokens
            hints.append(Hint(knowledge_id=item.id, state=item.state, reason=reason))
    return hints


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.casefold()))
