"""`skill export` and `skill sync`"""

import typer

commands = typer.Typer()
