"""Finds and reads skills on the client's machine. The server never opens a location."""

from app.packages.sources.scanning import Found, scan

__all__ = ["Found", "scan"]
