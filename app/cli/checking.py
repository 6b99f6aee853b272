"""`skill validate` and `skill migrate`"""

import typer

commands = typer.Typer()
