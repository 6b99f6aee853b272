"""merging"""

import typer

commands = typer.Typer()
