"""`skill diff`"""

import typer

commands = typer.Typer()
