"""Puts the console into the wheel and the sdist. The sdist's copy spares Node to whoever installs from it."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ConsoleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install serves the checkout's own build, which `scripts/install` keeps current.
        if version == "editable":
            return
        if subprocess.run([sys.executable, Path(self.root, "scripts/build_console.py")]).returncode:
            raise SystemExit(
                "The console could not be built; the reason is above. "
                "To install without it, set LIVING_SKILLS_SKIP_CONSOLE=1."
            )
        # Git ignores the folder, and so would the build.
        build_data["artifacts"].append("/app/api/console/dist")
