"""evaluations"""

import typer

commands = typer.Typer()
