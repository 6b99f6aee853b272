"""How long an agent waits for its hints: the hook's whole process, beside a Python that does nothing."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.speed.figures import Row
from benchmarks.speed.stage import Stage, check

_MEMORIES = 50
_COMMAND = str(Path(sys.executable).with_name("living-skills"))


def hinting(stage: Stage) -> list[Row]:
    # The first workspace, whose agent token `connect` finds in the data directory.
    server, home = stage.server, stage.scratch / "home"
    folder = home / "project"
    folder.mkdir(parents=True)
    stage.add_skills(server, stage.count(100))
    for number in range(_MEMORIES):
        lesson = {"skillId": "skill-0", "content": f"After you deploy service {number}, wait {number} seconds."}
        server.client.send("mutation($input: RememberInput!) { remember(input: $input) { id } }", input=lesson)
    server.wait_for_index()
    environment = server.environment | {"HOME": str(home)}
    # It would lead `connect` to the user's own settings.
    environment.pop("CLAUDE_CONFIG_DIR", None)

    def run(*command: str, **payload: object) -> tuple[float, bytes]:
        given, began = json.dumps(payload).encode(), time.perf_counter()
        done = subprocess.run(command, input=given, env=environment, cwd=folder, capture_output=True, check=True)
        return (time.perf_counter() - began) * 1000, done.stdout

    run(_COMMAND, "connect", "claude-code")
    call = {"hook_event_name": "PostToolUse", "cwd": str(folder), "tool_name": "Skill"}
    bare, idle, hinted = [], [], []
    for round in range(stage.count(60)):
        bare.append(run(sys.executable, "-c", "pass")[0])
        idle.append(run(_COMMAND, "hook", "claude-code", **call)[0])
        use = {"skill": "skill-0", "args": f"deploy service {round % _MEMORIES}"}
        ids = {"session_id": f"session-{round}", "tool_use_id": f"call-{round}"}
        took, answer = run(_COMMAND, "hook", "claude-code", **call, **ids, tool_input=use)
        check(b"unverified" in answer, f"the hook gave no hint, but {answer!r}")
        hinted.append(took)
    floor = "`python -c pass`", statistics.median(bare)
    return [
        Row("the hook that adds hints, as a whole process", statistics.median(hinted), *floor, within=5),
        Row("the same hook with nothing to ask", statistics.median(idle), *floor),
    ]
