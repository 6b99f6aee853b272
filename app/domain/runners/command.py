"""The runner that starts an agent's command for each case."""

import asyncio
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from app.domain.access.permissions import Rules
from app.domain.runners.grants import Grants
from app.domain.runners.interface import CaseInput, Observed, RunnerError
from app.domain.runners.presets import PRESETS, AgentBroke, installation_of
from app.domain.runners.protocol import description_of, observe, prompt_for
from app.domain.runners.replay import ToolReplay
from app.domain.runners.sandbox import FIRST_FILES, FinishedProcess, Sandbox, fill, kind_of
from app.infra.settings.server import Settings
from living_skills.jsonvalues import mend_text
from living_skills.packages.package import PackageFile

_SKILL = "skill"
_PROMPT = "prompt.txt"
_DESCRIPTION = "trial.json"
_CANNOT_START = (126, 127)


@dataclass(frozen=True)
class CommandRunner:
    settings: Settings
    rules: Rules

    @property
    def name(self) -> str:
        # A command's arguments may hold a secret.
        what = self._preset if self._preset != "command" else Path(self.settings.runner_command[0]).name
        return f"command ({what}{', no sandbox' if kind_of(self.settings) == 'none' else ''})"

    @property
    def _preset(self) -> str:
        return self.settings.runner or "command"

    async def run(self, case_input: CaseInput) -> Observed:
        calls = case_input.recorded_calls
        if PRESETS[self._preset].program:
            # It brings tools of its own, and reads even the skill with them.
            why = f"The {self._preset} runner cannot replay recorded tool calls. The model runner can."
            return Observed(unanswered=why) if calls else await self._run(case_input)
        observed = await self._run(case_input)
        if calls and observed.steps is None:
            return replace(observed, unanswered="The runner did not report its tool calls.")
        unanswered = None if calls is None else ToolReplay(calls).first_unanswered(observed.steps or ())
        return replace(observed, unanswered=unanswered)

    async def _run(self, case_input: CaseInput) -> Observed:
        command, grants = self._command_and_grants()
        async with Sandbox.open(self.settings, grants, self.rules) as sandbox:
            skill, described = sandbox.places.given / _SKILL, sandbox.places.given / _DESCRIPTION
            prompt = mend_text(prompt_for(case_input, skill, self.settings))
            input_files = {
                _PROMPT: prompt,
                _DESCRIPTION: json.dumps(description_of(case_input, skill, sandbox.places.work)),
            }
            finished = await sandbox.run(
                fill(command, {"prompt": prompt, "skill": skill, "trial": described}),
                _files(case_input, input_files),
                environment={"EVAL_SKILL": str(skill), "EVAL_TRIAL": str(described)}
                | dict(PRESETS[self._preset].environment),
                stdin=_PROMPT,
                timeout_seconds=case_input.timeout_seconds,
            )
            return await asyncio.to_thread(self._observed, case_input, finished, grants, sandbox)

    def _observed(self, case_input: CaseInput, finished: FinishedProcess, grants: Grants, sandbox: Sandbox) -> Observed:
        preset = PRESETS[self._preset]
        printed = finished.stderr.strip() or finished.stdout
        # A preset's output says whether the agent finished, whatever the exit status.
        if preset.program or finished.status == 0:
            try:
                return observe(finished.stdout, preset.read, grants.scrub, case_input, self.settings)
            except AgentBroke as broke:
                printed = str(broke) or printed
        advice = ""
        if finished.status in _CANNOT_START or "No such file" in printed:
            advice = " If it needs a file outside the system's folders, add that to LIVING_SKILLS_RUNNER_EXPOSE."
        elif "No space left" in printed or "File too large" in printed:
            advice = " If the case needs more room, raise LIVING_SKILLS_RUNNER_MAX_DISK_BYTES."
        last_words = sandbox.last_words(printed).rstrip(".")
        raise RunnerError(f"The runner crashed with exit status {finished.status}: {last_words}.{advice}")

    def _command_and_grants(self) -> tuple[list[str], Grants]:
        settings, preset = self.settings, PRESETS[self._preset]
        program, *arguments = settings.runner_command or (str(preset.program),)
        paths = list(settings.runner_expose)
        if preset.program and kind_of(settings) != "wrapper":
            if not (installed := installation_of(program)):
                raise RunnerError(
                    f"`{program}` is not on the server's PATH. Install it, or set its path in "
                    "LIVING_SKILLS_RUNNER_COMMAND."
                )
            program, paths = installed[0], [*paths, *installed[1]]

        names = settings.runner_credentials
        if names is None:
            names = tuple(filter(os.environ.get, preset.credentials))[:1] or preset.credentials[:1]
        if missing := [name for name in names if not os.environ.get(name)]:
            raise RunnerError(
                f"The runner needs {', '.join(missing)}, which the server's environment lacks. Set it and restart the "
                "server, or name others in LIVING_SKILLS_RUNNER_CREDENTIALS."
            )
        return [program, *arguments, *preset.arguments], Grants(
            hosts=preset.hosts if settings.runner_network is None else settings.runner_network,
            credentials={name: os.environ[name] for name in names},
            environment={name: os.environ[name] for name in settings.runner_environment if name in os.environ},
            paths=tuple(paths),
        )


def _files(case_input: CaseInput, input_files: dict[str, str]) -> Iterator[PackageFile]:
    yield from (PackageFile(name, text.encode()) for name, text in input_files.items())
    yield from (replace(file, path=f"{_SKILL}/{file.path}") for file in case_input.package.files.values())
    yield from (replace(file, path=f"{FIRST_FILES}/{file.path}") for file in case_input.files)
