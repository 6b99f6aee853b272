"""The `living-skills` command."""

import sys
from pathlib import Path


def main() -> None:
    # `app` is a common name: ours must win over one in the working directory or on PYTHONPATH.
    sys.path.insert(0, str(Path(__file__).parent))
    from app.cli.main import run

    run()


if __name__ == "__main__":
    main()
