"""The built wheel, away from the checkout, in a folder that has an `app/` of its own."""

import subprocess
import sys
import zipfile

from tests.harness import ROOT, Server, write_files


def test_the_wheel_serves_the_demo(tmp_path, data_dir):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "installed")
    project = write_files(tmp_path / "project", {"app/__init__.py": "raise SystemExit('the wrong app')"})
    launch = (
        f"import sys; sys.path.insert(1, {str(tmp_path / 'installed')!r}); import living_skills; living_skills.main()"
    )

    with Server(data_dir, "--demo", command=[sys.executable, "-c", launch], cwd=project) as server:
        assert server.admin('{ skill(id: "code-review") { current { version } } }') == {"current": {"version": "1.1.0"}}
