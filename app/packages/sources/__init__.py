"""Finds and reads skills on the client's machine. The server never opens a location."""

from app.packages.sources.found import Found
from app.packages.sources.locations import scan

__all__ = ["Found", "scan"]
