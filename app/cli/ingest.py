"""`ingest`: turns transcripts into executions."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from app.cli.client import Client
from app.cli.options import AsJson
from app.cli.output import counted, note, print_json, progress, say
from app.settings import Settings

commands = typer.Typer()


@commands.command()
def ingest(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH…", help="Claude Code, Codex, ATIF or chat files, or folders of them.")
    ],
    skill: Annotated[str | None, typer.Option(help="Record each whole conversation as a run of this skill.")] = None,
    version: Annotated[str | None, typer.Option(help="The version of --skill that ran, if you know it.")] = None,
    project: Annotated[str | None, typer.Option(help="The Git remote of the agent's folder unless given.")] = None,
    finished: Annotated[bool, typer.Option("--finished", help="The agents have stopped: no turn waits.")] = False,
    as_json: AsJson = False,
) -> None:
    """Record each use of a skill as a run. Ingesting again adds nothing, and a bad line stops nothing."""
    from app.transcripts.ingest import ingest as record

    if version and not skill:
        raise typer.BadParameter("--version needs --skill.")
    settings = Settings.load()
    with progress() as bar:
        bar.add_task("Ingesting", total=None)
        counts = record(
            Client.connect(settings, "agent"),
            paths,
            skill=skill,
            version=version,
            project=project,
            over_at=datetime.now(UTC) if finished else None,
            patience=0,
            limits=settings,
            on_skip=lambda place, reason: note(f"{place}: skipped. {reason}", "yellow"),
        )
    has_runs = counts.executions or counts.duplicates
    if counts.waiting:
        note(f"Unfinished: the end of {counted(counts.waiting, 'file')}. Ingest again later, or add --finished.")
    if as_json:
        print_json({name: getattr(counts, name) for name in ("executions", "steps", "duplicates", "skipped")})
    else:
        added = f"{counted(counts.executions, 'execution')} with {counted(counts.steps, 'step')} added"
        say(f"{added}, {counts.duplicates:,} already there, {counts.skipped:,} skipped.")
        if counts.unused and not (has_runs or counts.waiting):
            say("No skill of the library was used. With --skill, each whole conversation is a run of that skill.")
    raise typer.Exit(bool(counts.skipped) and not (has_runs or counts.unused))
