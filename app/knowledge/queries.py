"""Lists of knowledge."""

from app.store.view import Selection
from projections.knowledge import Knowledge, KnowledgeState


def knowledge_items(
    skill_id: str | None = None, capability: str | None = None, state: KnowledgeState | None = None
) -> Selection[Knowledge]:
    return Selection(Knowledge, {"skill_id": skill_id, "capability": capability}, {"state": state})
