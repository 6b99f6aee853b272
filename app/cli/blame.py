"""blame"""

import typer

commands = typer.Typer()
