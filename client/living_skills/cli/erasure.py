"""`admin erase`, `admin erase-runs` and `admin retention`"""

from typing import Annotated

import typer

from living_skills.cli.options import AsJson, connect, zoned
from living_skills.cli.output import (
    counted,
    local_time,
    print_json,
    print_list,
    print_result,
    print_table,
    say,
    spinner,
    words,
)
from living_skills.connect.api import Data
from living_skills.enums import ExecutionResult

commands = typer.Typer()

Reason = Annotated[str | None, typer.Option(help="Why. It stays in the log, so do not repeat the secret.")]
Derived = Annotated[
    bool, typer.Option("--derived", help="Also erase what came of it: child runs, knowledge and proposals.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Change nothing, and say what would go.")]
Time = Annotated[str | None, typer.Option(metavar="TIME")]

_ERASE_RUNS = """mutation($only: ExecutionFilter!, $why: String, $all: Boolean, $dry: Boolean) {
  eraseExecutions(filter: $only, reason: $why, derived: $all, dryRun: $dry) {
    runIds newestRuns { id startedAt skillId task } traces { kind id reach why } } }"""
_SET_RETENTION = """mutation($project: String!, $days: Int, $dry: Boolean) {
  setRetention(project: $project, days: $days, dryRun: $dry) { runs journals } }"""


@commands.command()
def erase(
    id: Annotated[
        str,
        typer.Argument(help="A run (run_…), knowledge (mem_…), proposal (prop_…), example (ex_…) or journal (jnl_…)."),
    ],
    reason: Reason = None,
    derived: Derived = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Destroy the content of a run, an item, a proposal, an example or a journal, for good. The erasure is logged."""
    _check_reason(reason, dry_run=dry_run)
    client = connect()
    traces = client.send("query($id: ID!) { previewErasure(id: $id) { kind id reach why } }", id=id)["previewErasure"]
    if not dry_run:
        kind = traces[0]["kind"]
        field = {"JOURNAL": "eraseJournal(", "EXAMPLE": "eraseExample("}.get(kind, f"erase(kind: {kind}, ")
        mutation = (
            f"mutation($id: ID!, $why: String!, $all: Boolean!) {{ {field}id: $id, reason: $why, derived: $all) }}"
        )
        client.send(mutation, id=id, why=reason, all=derived)
    groups = _grouped(traces, derived)
    if as_json:
        print_json({"erased": None if dry_run else id, **groups})
        return
    _print_groups(groups, dry_run)
    if not dry_run:
        say(f"The content of {id} is erased. If it held a secret, replace that secret too.")


@commands.command()
def erase_runs(
    text: Annotated[str | None, typer.Option(help="A phrase anywhere in what the run reported, in any case.")] = None,
    skill: str | None = None,
    project: str | None = None,
    agent: str | None = None,
    verdict: Annotated[ExecutionResult | None, typer.Option(case_sensitive=False)] = None,
    since: Time = None,
    until: Time = None,
    reason: Reason = None,
    derived: Derived = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Destroy the content of every run that meets all of these conditions, for good. Try --dry-run first."""
    _check_reason(reason, dry_run=dry_run)
    only = {"text": text, "skillId": skill, "project": project, "agent": agent, "verdict": verdict and verdict.name}
    only |= {"startedAfter": zoned(since), "startedBefore": zoned(until)}
    with spinner("Searching" if dry_run else "Erasing"):
        done = connect().send(_ERASE_RUNS, only=only, why=reason, all=derived, dry=dry_run)["eraseExecutions"]
    groups, count = _grouped(done["traces"], derived), len(done["runIds"])
    if as_json:
        print_json({"dryRun": dry_run, "runs": done["runIds"], **groups})
        return
    say(f"{'Would erase' if dry_run else 'Erased'} the content of {counted(count, 'run')}.", "bold")
    if dry_run and count:
        rows = [(run["id"], local_time(run["startedAt"]), run["skillId"], run["task"]) for run in done["newestRuns"]]
        print_table(("ID", "STARTED", "SKILL", "TASK"), rows, "")
        if count > len(rows):
            say(f"And {count - len(rows):,} more, which --json lists.")
    _print_groups(groups, dry_run)
    if groups["derived"] and text and not dry_run:
        say("The text is gone, so --derived can no longer find these. Erase each with `living-skills admin erase ID`.")


@commands.command()
def retention(
    project: Annotated[str | None, typer.Argument(help="'*' is each project without a period of its own.")] = None,
    days: Annotated[int | None, typer.Option(min=1, help="Erase runs and journals that are older than this.")] = None,
    off: Annotated[bool, typer.Option("--off", help="Remove the project's period.")] = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """List the retention periods, or set a project's. What expires loses its content, and is still counted."""
    if (days is not None) + off != (project is not None):
        raise typer.BadParameter("Give a project with either --days or --off, or nothing for the list.")
    if project is None:
        listed = connect().send("{ retentionPeriods { project days } }")
        rows = ((one["project"], one["days"]) for one in listed["retentionPeriods"])
        print_list(as_json, listed, ("PROJECT", "DAYS"), rows, "Nothing expires.")
        return
    due = connect().send(_SET_RETENTION, project=project, days=days, dry=dry_run)["setRetention"]
    what = f"{counted(due['runs'], 'run')} and {counted(due['journals'], 'journal')}"
    done = f"The period is {'removed' if off else 'set'}. The content of {what} will be erased now."
    print_result(as_json, due, f"The content of {what} would be erased now." if dry_run else done)


def _check_reason(reason: str | None, *, dry_run: bool) -> None:
    if reason is None and not dry_run:
        raise typer.BadParameter("Give a --reason, or --dry-run.")


def _grouped(traces: list[Data], derived: bool) -> dict[str, list[Data]]:
    groups: dict[str, list[Data]] = {"reached": [], "derived": [], "kept": []}
    names = {"ALWAYS": "reached", "DERIVED": "reached" if derived else "derived"}
    for trace in traces:
        groups[names.get(trace["reach"], "kept")].append(trace)
    return groups


def _print_groups(groups: dict[str, list[Data]], dry_run: bool) -> None:
    titles = "Would be erased:" if dry_run else "Erased:", "Erased only with --derived:", "Not reached:"
    for title, listed in zip(titles, groups.values(), strict=True):
        if listed:
            say(title, "bold")
        for trace in listed:
            say(f"  {words(trace['kind'])} {trace['id']}: {trace['why']}")
