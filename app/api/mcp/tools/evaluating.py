"""Evaluating a skill or a proposal."""

from pydantic import Field

from app.api.mcp.call import Call
from app.api.mcp.tools.changing import ShownFinding
from app.api.mcp.tools.cutting import sliced
from app.api.mcp.tools.tool import After, Answer, First, Version, tool
from app.evolution.checking import Subject, check
from app.requests import Input


class EvaluateArguments(Input):
    skill_id: str | None = None
    version: Version = None
    proposal_id: str | None = Field(None, description="Instead of a skill: the version that this would publish.")
    first: First = 20
    after: After = None


class Evaluated(Answer):
    skill_id: str
    version: str
    proposal_id: str | None
    state: str = Field(description="`no_cases` or `no_runner`. Neither is a pass.")
    summary: str
    cases_run: int
    valid: bool
    findings: list[ShownFinding]
    next_cursor: str | None


@tool("Evaluate a skill or a proposal", writes=True)
async def skill_evaluate(call: Call, arguments: EvaluateArguments) -> Evaluated:
    """Check a skill's version, or the version that a proposal would publish: its package and its eval case files. Use
    it after skill_propose. No case is run, so the answer never shows that a skill works; do not report it as a pass.
    """
    checked = await check(call.caller, Subject.parse(arguments.model_dump(exclude={"first", "after"})))
    findings, cursor = sliced(checked.validation.findings, arguments.first, arguments.after)
    return Evaluated.of(
        checked,
        cases_run=0,
        valid=checked.validation.valid,
        findings=list(map(ShownFinding.of, findings)),
        next_cursor=cursor,
    )
