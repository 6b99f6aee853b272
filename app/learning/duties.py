"""Background work."""

from app.jobs import Duty

DUTIES: tuple[Duty, ...] = ()
