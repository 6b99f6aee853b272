"""`connect`"""

import typer

commands = typer.Typer()
