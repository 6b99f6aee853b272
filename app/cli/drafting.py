"""drafting"""

import typer

commands = typer.Typer()
