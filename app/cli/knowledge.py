"""`knowledge …`"""

from app.cli.options import group

commands = group("Read and judge what was learned.")
