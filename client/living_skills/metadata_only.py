"""What a metadata-only project leaves out of a run's report. Clients do not send it, and the server drops it.

Hooks use this, so it imports nothing.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from living_skills.remote import Api

# Replaces an error's text. The fact that a step failed is metadata, and is kept.
WITHHELD = "[not recorded]"
QUERY = "query($project: String, $run: ID) { metadataOnly(project: $project, executionId: $run) }"

OPENING_TEXT = ("task", "inputs")
CLOSING_TEXT = ("outputs",)
SOURCE_TEXT = ("fields",)
# The text fields of the items in each of a report's lists.
ITEM_TEXT = {
    "steps": ("operation", "input", "output", "artifacts"),
    "evidence": ("content", "uri"),
    "conditions": ("expected", "actual"),
    "hints": ("note",),
}


def is_metadata_only(api: Api, project: str | None, run: str | None = None) -> bool:
    """Only the server knows the policy. If it is unreachable this raises, and so no text is sent."""
    return bool(api.send(QUERY, project=project, run=run)["metadataOnly"])


def bare_report(report: dict[str, Any]) -> dict[str, Any]:
    """Any report of a run, in the JSON of GraphQL or MCP, without its text."""
    bare: dict[str, Any] = _without(report, (*OPENING_TEXT, *CLOSING_TEXT, "messages", "lateReason"))
    if bare.get("source"):
        bare["source"] = _without(bare["source"], SOURCE_TEXT)
    for name, text in ITEM_TEXT.items():
        if items := bare.get(name):
            bare[name] = [_without(item, text) for item in items] if isinstance(items, list) else WITHHELD
    return bare


def bare_start(report: dict[str, Any]) -> dict[str, Any]:
    """The contract is checked against the names and types of the inputs, so those stay."""
    bare = bare_report(report)
    if isinstance(inputs := report.get("inputs"), dict):
        bare["inputs"] = {name: _blank(value) for name, value in inputs.items()}
    return bare


def _blank(value: object) -> object:
    if isinstance(value, float):
        return 0 if value.is_integer() else 0.5
    return type(value)()


def _without(fields: object, names: tuple[str, ...]) -> Any:
    if not isinstance(fields, dict):
        return WITHHELD  # The server refuses this as it would have refused what stood here.
    kept = {name: value for name, value in fields.items() if name not in names}
    return kept if kept.get("error") is None else kept | {"error": WITHHELD}
