"""The built wheel, away from the checkout, in a folder that has an `app/` of its own."""

import subprocess
import sys
import zipfile

from tests.harness import ROOT, Server, write_files


def test_the_wheel_plays_the_demo_to_its_end_even_with_no_sandbox(tmp_path, data_dir):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "installed")
    project = write_files(tmp_path / "project", {"app/__init__.py": "raise SystemExit('the wrong app')"})
    launch = (
        f"import sys; sys.path.insert(1, {str(tmp_path / 'installed')!r}); import living_skills; living_skills.main()"
    )

    command = [sys.executable, "-c", launch]

    with Server(data_dir, "--demo", command=command, cwd=project, sandbox_wrapper="false") as server:
        current = server.admin('{ skill(id: "code-review") { current { version proposal { vetting } } } }')["current"]
        assert current == {"version": "1.1.0", "proposal": {"vetting": "OVERRIDDEN"}}
        assert all(words in server.log.read_text() for words in ("not a pass", "sandbox did not start", "left for you"))
    assert (tmp_path / "installed/app/cli/demo/examples/scripted-agent/agent.py").is_file()
