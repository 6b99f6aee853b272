"""Lists of runs."""

from app.requests import Input
from app.store.view import Selection
from projections.executions import Execution, ExecutionResult


class ExecutionFilter(Input):
    skill_id: str | None = None
    version: str | None = None
    capability: str | None = None
    parent_id: str | None = None
    result: ExecutionResult | None = None


def executions(only: ExecutionFilter) -> Selection[Execution]:
    fixed = {
        "skill_id": only.skill_id,
        "version": only.version,
        "capability": only.capability,
        "parent_id": only.parent_id,
    }
    return Selection(Execution, fixed, {"result": only.result})
