"""The `living-skills` command."""

import os
import sys


def main() -> None:
    # `app` is a common name: ours must win over one in the working directory or on PYTHONPATH.
    sys.path.insert(0, os.path.dirname(__file__))  # noqa: PTH120
    # An agent waits for its hooks, so they skip the other commands' imports, and even pathlib.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from app.connect.hooks import run_hook

        run_hook(sys.argv[2:])
    from app.loading import loading

    with loading():
        from app.cli.main import run

    run()


if __name__ == "__main__":
    main()
