"""`serve` and `schema`, and the way from a command to the server's code, which the light client does not have."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Annotated

import typer

from living_skills.cli.options import DataDir
from living_skills.errors import Unavailable
from living_skills.startup import loading

commands = typer.Typer()


@commands.command()
def serve(
    data_dir: DataDir = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on. Loopback unless given.")] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="8470 unless given; 0 picks one.")] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Play a scripted story, on data of its own.")] = False,
    sign_in_link: Annotated[
        bool | None,
        typer.Option(
            envvar="LIVING_SKILLS_SIGN_IN_LINK",
            help="Print an admin's one-time link to the console. Unless given: on a terminal, or for a new database.",
        ),
    ] = None,
) -> None:
    """Run the service, with its own MongoDB unless LIVING_SKILLS_MONGO_URL names one."""
    server_module("commands").serve(data_dir, host, port, demo=demo, sign_in_link=sign_in_link)


@commands.command()
def schema() -> None:
    """Print the GraphQL schema."""
    server_module("commands").print_schema()


def server_module(name: str) -> ModuleType:
    """A module of `app.server`, which lies beside this package once installed, and beside `client/` in a checkout."""
    for root in Path(__file__).parents[2:4]:
        if (root / "app/server/process.py").is_file() and (root / "projections/catalog.py").is_file():
            # `app` is a common name: ours must win over one in the working directory or on PYTHONPATH.
            sys.path.insert(0, str(root))
            with loading():
                return import_module(f"app.server.{name}")
    raise Unavailable(
        "This command needs the server, and only living-skills-client is installed. "
        "Run `pipx uninstall living-skills-client`, and then `pipx install .` in a clone of Living Skills."
    )
