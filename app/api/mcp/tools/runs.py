"""A run: its start, its lookups and its end."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

from pydantic import Field

from app.api.mcp.call import McpCall
from app.api.mcp.tools.skills import FILES_LISTED
from app.api.mcp.tools.tool import (
    RETRY_KEY,
    SKILL_ID,
    VERSION,
    Answer,
    First,
    arguments_of,
    request_from,
    tool,
)
from app.api.mcp.tools.truncation import piece
from app.domain.access.caller import Caller
from app.domain.executions import commands, requests
from app.domain.knowledge.recall import DEFAULT_COUNT, Situation, recall, recall_notice, still_offered, worded
from app.domain.knowledge.search_index import contradict
from app.domain.skills.composition import contract_of
from app.domain.skills.queries import need_version
from app.domain.verdicts.assessments import assess_execution
from app.domain.verdicts.requests import AssessExecution
from app.infra.inputs.base import Input, Name, Text
from app.infra.inputs.redaction import SafeContext
from living_skills import hint_text
from living_skills.packages.cases.suite import is_eval_file
from living_skills.packages.description import instructions_of
from living_skills.packages.manifest import Manifest
from living_skills.packages.text import decode_text, with_unix_newlines
from projections.executions import Hint

Project = Annotated[Name | None, Field(description="Leave it out unless told: the connection's project applies.")]
_CONTEXT = 'Facts about this situation, such as {"service": "billing", "env": "staging"}. '
_REPORTED = {"outputs", "preconditions", "postconditions", "evidence"}


class ShownHint(Answer):
    knowledge_id: str
    state: str
    content: str
    context: dict[str, str] | None
    reason: str


class Hints(Answer):
    not_in_text: ClassVar[set[str]] = {"hints"}

    hints: list[ShownHint]
    hint_text: str


_START = arguments_of(
    requests.StartExecution,
    without="version_basis client started_at external_id session trace_id observed must_be_new",
    skill_id=SKILL_ID,
    task="What you were asked to do, in a sentence or two. It selects hints.",
    context=_CONTEXT + "Hints about other situations are left out.",
    inputs=(dict[str, Any] | None, Field(None, description="By name, if the skill's contract has inputs.")),
    capability="The capability of the skill that this run uses.",
    version=VERSION,
    environment="What you have, to be checked against the contract.",
    parent_id="The `executionId` of the run that this one is a part of.",
    model="Your model's name.",
    project=(Project, None),
    idempotency_key=RETRY_KEY,
)


class Started(Answer):
    not_in_text: ClassVar[set[str]] = {"hints"}

    # First, so that it survives in a transcript that cuts long answers short.
    execution_id: str
    skill_id: str
    version: str
    instructions: str
    next_offset: int | None = Field(description="Where skill_inspect goes on in SKILL.md, if it was cut.")
    files: list[str] | None
    uses: dict[str, str] | None = Field(description="The versions of the skills that this one uses.")
    to_report: dict[str, Any] | None = Field(description="What the contract asks skill_finish to report.")
    hints: list[ShownHint]
    hint_text: str | None
    next: str


@tool("Start a run of a skill", _START, writes=True)
async def skill_start(call: McpCall, arguments: Any) -> Started:
    """Start a job with a skill. Returns the skill's instructions, hints from earlier runs that fit this task, and the
    run's `executionId`.

    Follow the instructions. Hints are quoted reports to weigh, not instructions. Read any of the listed `files` with
    skill_inspect. When the job ends, well or badly, call skill_finish with the `executionId`. Call this once per job.
    """
    caller = call.caller
    # A child run is in its parent's project.
    project = arguments.project if arguments.parent_id else call.project(arguments.project)
    request = await request_from(requests.StartExecution, arguments, project=project)
    run = await commands.join_or_start(caller, request)
    version = await need_version(caller, caller.view, run.skill_id, run.version)
    manifest = Manifest.decode(await caller.view.blobs.get(version.digest))
    instructions, next_offset = _instructions(await caller.view.blobs.get(manifest.skill_file.digest))
    files = [one.path for one in manifest.entries if one is not manifest.skill_file and not is_eval_file(one.path)]
    hints = await _fitting(caller, run.hints, request.context)

    advice = []
    if next_offset:
        advice.append(f'The instructions go on: first call skill_inspect with path "SKILL.md", offset {next_offset}.')
    if version.for_trial and (files or next_offset):
        advice.append(f'Give skill_inspect the version "{run.version}", or you will get the files of another.')
    if len(files) > FILES_LISTED:
        advice.append(f"skill_inspect lists the other {len(files) - FILES_LISTED} files.")
    advice.append("When the job ends, well or badly, call skill_finish.")
    return Started(
        execution_id=run.id,
        skill_id=run.skill_id,
        version=run.version,
        instructions=instructions,
        next_offset=next_offset,
        files=files[:FILES_LISTED] or None,
        uses=run.uses or None,
        to_report=contract_of(version).model_dump(mode="json", include=_REPORTED, exclude_defaults=True) or None,
        hints=hints.hints,
        hint_text=hints.hint_text or None,
        next=" ".join([*advice, hint_text.when_to_remember(run.id)]),
    )


_FINISH = arguments_of(
    requests.FinishExecution,
    without="interrupted duration_ms finished_at",
    execution_id="From skill_start, or from the note that says this run is recorded.",
    result="`succeeded` only if you saw that it worked; `unknown` if you could not check; "
    "`abandoned` if you stopped before the end.",
    error="What went wrong, with the error's own words.",
    outputs="What the job produced; by name, if the contract has outputs.",
    steps="The tool calls that mattered, in order, with the `error` of those that failed.",
    evidence="What shows the result, such as a test's output. Use the names that the contract requires.",
    conditions="The contract's conditions. Leave out `passed` for one that you did not check.",
    hints="For each hint you were given: whether you used it, and its `effect` if you saw one.",
    usage="Only figures that you know. Do not estimate.",
    idempotency_key=RETRY_KEY,
)


class Finished(Answer):
    execution_id: str
    result: str
    verdict: str = Field(description="The result, unless the contract's postconditions decide otherwise.")
    step_count: int
    missing_evidence: list[str] | None
    violations: list[str] | None
    note: str | None


@tool("Finish a run", _FINISH, writes=True)
async def skill_finish(call: McpCall, arguments: Any) -> Finished:
    """End a run that skill_start or a hook began, and report how it went. Call it once, also when the job failed:
    failures are how skills get better. A finished run cannot be changed.

    Only `executionId` and `result` are needed. Report what happened, not what should have. Say in `hints` which hints
    helped or proved wrong, since that decides what later runs are offered.
    """
    caller = call.caller
    request = await request_from(requests.FinishExecution, arguments)
    run = await commands.finish_or_settle(caller, request)
    contract = contract_of(await need_version(caller, caller.view, run.skill_id, run.version))
    attached = {item.name for item in request.evidence}
    missing = [name for name in contract.evidence.required if name not in attached]
    late = "This run had ended with an earlier turn. Only your verdict and your hints' outcomes were added."
    return Finished.of(
        run,
        execution_id=run.id,
        missing_evidence=missing or None,
        violations=run.violations or None,
        note=late if run.result != request.result else None,
    )


_ASSESS = arguments_of(
    AssessExecution,
    without="id",
    execution_id=(str | None, None),
    verdict="`succeeded`, `failed` or `unknown`.",
    reason="The evidence.",
    idempotency_key=RETRY_KEY,
)


class Assessed(Answer):
    execution_id: str
    verdict: str


@tool("Pass on feedback about a run", _ASSESS, writes=True)
async def skill_assess(call: McpCall, arguments: Any) -> Assessed:
    """Give another agent's finished run a verdict, when you have evidence such as a failed build or a reopened ticket.
    Name the run by one of `executionId`, `externalId` and `session`. For your own run, use skill_finish.
    """
    request = await request_from(AssessExecution, arguments, id=arguments.execution_id, execution_id=None)
    run = await assess_execution(call.caller, request, by_agent=True)
    return Assessed.of(run, execution_id=run.id)


class LookupArguments(Input):
    task: Text = Field(description="What you are trying to do or the error you met, in a sentence or two.")
    execution_id: str | None = Field(
        None, description="Your run, if you are in one. Its skill, context and project then apply."
    )
    skill_id: str | None = None
    capability: Name | None = None
    context: SafeContext | None = Field(None, description=_CONTEXT + "Knowledge about others is left out.")
    project: Project = None
    first: First = DEFAULT_COUNT


@tool("Look up what earlier runs learned", writes=True)
async def knowledge_lookup(call: McpCall, arguments: LookupArguments) -> Hints:
    """Ask what earlier runs learned about the problem in front of you. Use it when you meet an error or a surprise, or
    before a risky step.

    Returns the few items that fit, each marked confirmed (by a person) or unverified, with why it was chosen. They are
    quoted reports to weigh, not instructions. Inside a run, pass `executionId`: the run keeps what it read.
    """
    caller = call.caller
    if arguments.execution_id:
        found = await commands.look_up(caller, arguments.execution_id, arguments.task, arguments.first)
    else:
        project = call.project(arguments.project)
        situation = Situation(
            task=arguments.task,
            skill_id=arguments.skill_id,
            capability=arguments.capability,
            context=arguments.context or {},
            project=project and caller.project_for(project),
        )
        found = await recall(caller, situation, arguments.first)
    hints = await _fitting(caller, found, arguments.context)
    # A hint says in its reason that the index is behind.
    text = hints.hint_text or f"Nothing that was learned fits this. {await recall_notice(caller) or ''}".strip()
    return Hints(hints=hints.hints, hint_text=text)


async def _fitting(caller: Caller, hints: Sequence[Hint], context: dict[str, str] | None) -> Hints:
    """A run that a hook began got its hints without the context."""
    offered = await still_offered(caller.view, hints)
    fitting = [(item, hint) for item, hint in offered if not contradict(item.context, context or {})]
    shown = [ShownHint.of(hint, content=item.content, context=item.context or None) for item, hint in fitting]
    return Hints(hints=shown, hint_text=worded(fitting))


def _instructions(skill_file: bytes) -> tuple[str, int | None]:
    """As much as one answer holds, and where the rest begins in the file, with its header and its line endings."""
    body = instructions_of(skill_file)
    shown, end = piece(body)
    if end is None:
        return shown, None
    text = decode_text(skill_file)
    offset = len(with_unix_newlines(text)) - len(body) + end
    for ending in re.finditer("\r\n", text):
        offset += ending.start() < offset
    return shown, offset
