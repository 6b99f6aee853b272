"""How long an agent waits for its hints: the hook's whole process, beside a Python that does nothing.

Run as `python -m benchmarks.hooks [SKILLS]`.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.serving import running_server

_ROUNDS = 60
_MEMORIES = 50
_COMMAND = str(Path(sys.executable).with_name("living-skills"))


def main(skills: int) -> None:
    with running_server() as server, tempfile.TemporaryDirectory() as scratch:
        home, folder = Path(scratch), Path(scratch, "project")
        folder.mkdir()
        for number in range(skills):
            file = home / "library" / f"skill-{number}" / "SKILL.md"
            file.parent.mkdir(parents=True)
            file.write_text(f"---\nname: skill-{number}\ndescription: Deploys a service.\n---\nDeploy it.\n")
        server.cli("skill", "import", home / "library")
        for number in range(_MEMORIES):
            lesson = {"skillId": "skill-0", "content": f"After you deploy service {number}, wait {number} seconds."}
            server.client.send("mutation($input: RememberInput!) { remember(input: $input) { id } }", input=lesson)
        server.wait_for_index()
        environment = server.environment | {"HOME": scratch}
        # An installed package has its bytecode.
        environment.pop("PYTHONDONTWRITEBYTECODE", None)

        def run(*command: str, **payload: object) -> tuple[float, bytes]:
            began = time.perf_counter()
            given = json.dumps(payload).encode()
            done = subprocess.run(command, input=given, env=environment, cwd=folder, capture_output=True, check=True)
            return time.perf_counter() - began, done.stdout

        run(_COMMAND, "connect", "claude-code")
        call = {"hook_event_name": "PostToolUse", "cwd": str(folder), "tool_name": "Skill"}
        bare, idle, hinted = [], [], []
        for round in range(_ROUNDS):
            bare.append(run(sys.executable, "-c", "pass")[0])
            idle.append(run(_COMMAND, "hook", "claude-code", **call)[0])
            use = {"skill": "skill-0", "args": f"deploy service {round % _MEMORIES}"}
            ids = {"session_id": f"session-{round}", "tool_use_id": f"call-{round}"}
            seconds, answer = run(_COMMAND, "hook", "claude-code", **call, **ids, tool_input=use)
            assert b"unverified" in answer, answer
            hinted.append(seconds)
    print(f"Medians of {_ROUNDS} interleaved rounds, with {skills:,} skills and {_MEMORIES} memories:")
    for name, times in {"python -c pass": bare, "hook, no request": idle, "hook with hints": hinted}.items():
        median = statistics.median(times)
        print(f"{name:<18}{median * 1000:6.1f} ms {median / statistics.median(bare):5.1f}x")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
