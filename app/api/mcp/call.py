"""Who makes an MCP request, and from which project."""

from dataclasses import dataclass

from app.access.caller import Caller

# In the request's ASGI scope.
CALL_KEY = "living_skills.call"


@dataclass(frozen=True)
class Call:
    caller: Caller
    default_project: str | None = None

    def project(self, named: str | None) -> str | None:
        """A default that the token cannot use is dropped, so that the token's own project applies."""
        allowed = self.caller.projects
        return named or (self.default_project if allowed is None or self.default_project in allowed else None)
