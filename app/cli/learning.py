"""learning"""

import typer

commands = typer.Typer()
