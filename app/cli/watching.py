"""watching"""

import typer

commands = typer.Typer()
