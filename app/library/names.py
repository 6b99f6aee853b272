"""The ids of learned skills, for those who work with a library."""

from app.skills.names import is_learned, is_learned_version, learned_id, name_of

__all__ = ["is_learned", "is_learned_version", "learned_id", "name_of"]
