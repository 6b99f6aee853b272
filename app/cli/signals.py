"""signals"""

import typer

commands = typer.Typer()
