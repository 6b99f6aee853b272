"""For a project that records metadata only: a report without its words. Pure."""

from dataclasses import replace
from typing import Any, TypeVar

from pydantic import BaseModel

from app.executions.requests import Closing, Opening
from projections.executions import Hint, Step

M = TypeVar("M", bound=BaseModel)

# That something failed is metadata. What the error said is not.
WITHHELD = "[not recorded]"


def bare_opening(opening: Opening) -> Opening:
    return _without(opening, "task", "inputs")


def bare_step(step: Step) -> Step:
    return _without(step, "operation", "input", "output", "artifacts", error=_withheld(step.error))


def bare_closing(closing: Closing) -> Closing:
    return _without(
        closing,
        "outputs",
        error=_withheld(closing.error),
        evidence=tuple(_without(item, "content", "uri") for item in closing.evidence),
        conditions=tuple(_without(item, "expected", "actual") for item in closing.conditions),
        hints=tuple(_without(item, "note") for item in closing.hints),
    )


def bare_hint(hint: Hint) -> Hint:
    """Its reason quotes the task."""
    return replace(hint, reason=WITHHELD)


def _without(model: M, *names: str, **changes: Any) -> M:
    return model.model_copy(update=dict.fromkeys(names) | changes)


def _withheld(error: str | None) -> str | None:
    return None if error is None else WITHHELD
