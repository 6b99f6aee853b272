"""The commands, and how a refusal becomes an exit code."""

import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from app.cli import (
    admin,
    blame,
    checking,
    connecting,
    delivery,
    diffing,
    drafting,
    evaluations,
    executions,
    importing,
    ingest,
    joining,
    knowledge,
    learning,
    library,
    lifecycle,
    mcp,
    merging,
    policy,
    proposals,
    search,
    serve,
    signals,
    skills,
    timeline,
    tokens,
    watching,
)
from app.cli.options import group
from app.cli.output import note, print_json
from app.errors import Refusal

cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        print(version("living-skills"))
        raise typer.Exit


@cli.callback()
def _root(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Versioned skills for AI agents: every run recorded, every lesson traced, every change approved.

    Commands reach the server at LIVING_SKILLS_URL with LIVING_SKILLS_TOKEN, or else the one that `serve`
    runs in the data directory. Exit codes: 0 done, 1 refused or failed, 2 wrong usage.
    """


skill = group("Import, read and change skills.")
for module in (
    importing,
    skills,
    search,
    signals,
    diffing,
    blame,
    checking,
    evaluations,
    delivery,
    proposals,
    merging,
    lifecycle,
):
    skill.add_typer(module.commands)
skill.add_typer(drafting.commands)
skill.add_typer(executions.skill_commands)
skill.add_typer(policy.skill_commands)

learn = group("Let agents learn from their own work, and review what they learned.")
for module in (learning, watching, library):
    learn.add_typer(module.commands)

cli.add_typer(serve.commands)
cli.add_typer(joining.commands)
cli.add_typer(connecting.commands)
cli.add_typer(mcp.commands)
cli.add_typer(ingest.commands)
cli.add_typer(timeline.commands)
cli.add_typer(skill, name="skill")
cli.add_typer(executions.commands, name="execution")
cli.add_typer(knowledge.commands, name="knowledge")
cli.add_typer(proposals.proposal_commands, name="proposal")
cli.add_typer(learn, name="learn")
cli.add_typer(policy.commands, name="policy")
cli.add_typer(tokens.commands, name="token")
cli.add_typer(admin.commands, name="admin")


def run() -> None:
    try:
        cli()
    except Refusal as refusal:
        note(f"{refusal.code}: {refusal.message}", "red")
        if "--json" in sys.argv:
            print_json({"error": {"code": refusal.code, "message": refusal.message, **refusal.details}})
        sys.exit(1)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
