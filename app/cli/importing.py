"""`skill import`: reads a source on this machine, and uploads its packages."""

import base64
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Annotated

import typer

from app.cli.client import Client, Data
from app.cli.options import AsJson, batches
from app.cli.output import counted, note, print_json, progress, say
from app.errors import LimitExceeded, Refusal
from app.packages.sources import Found, scan
from app.settings import Settings

commands = typer.Typer()

_IMPORT = """mutation($packages: [PackageInput!]!) {
  importSkills(input: {packages: $packages}) { id version status warnings error { message } } }"""
_LISTED_IN_FULL = 20


@commands.command("import")
def import_skills(
    paths: Annotated[list[str], typer.Argument(metavar="PATH…", help="A folder tree, or a zip, .skill or tar file.")],
    source: Annotated[
        str | None, typer.Option(help='Names the source. The Git remote, or "local", unless given.')
    ] = None,
    include_supporting: Annotated[
        bool,
        typer.Option("--include-supporting", help="Also import a SKILL.md under a skill's assets/ or the like."),
    ] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="List every skill and warning.")] = False,
    as_json: AsJson = False,
) -> None:
    """Import every skill found. Bytes that were published before change nothing."""
    settings = Settings.load()
    client = Client.connect(settings)
    found = chain.from_iterable(
        scan(path, settings, source=source, include_supporting=include_supporting) for path in paths
    )
    with progress() as bar:
        results = list(bar.track(upload(client, found, settings.max_batch_size), description="Importing"))
    if as_json:
        print_json({"skills": results})
    else:
        _print_report(results, verbose or len(results) <= _LISTED_IN_FULL)
    raise typer.Exit(any(result["status"] == "failed" for result in results))


def upload(client: Client, skills: Iterable[Found], batch_size: int = 100) -> Iterator[Data]:
    for batch in batches(skills, _size, batch_size):
        readable = [found for found in batch if found.package]
        try:
            answers = client.send(_IMPORT, packages=list(map(_package_input, readable)))["importSkills"]
        except LimitExceeded as refusal:
            answers = [_failed(refusal)] * len(readable)
        remaining = iter(answers)
        for found in batch:
            answer = _failed(found.error) if found.error else next(remaining)
            yield {
                "path": found.shown_path,
                "id": answer["id"],
                "version": answer["version"],
                "status": answer["status"].lower(),
                "warnings": [*found.warnings, *answer["warnings"]],
                "error": answer["error"] and answer["error"]["message"],
            }


def _failed(refusal: Refusal) -> Data:
    return {
        "id": None,
        "version": None,
        "status": "failed",
        "warnings": [],
        "error": {"message": refusal.message},
    }


def _size(found: Found) -> int:
    return sum(len(file.content) for file in found.package.files.values()) if found.package else 0


def _package_input(found: Found) -> Data:
    files = found.package.files.values() if found.package else ()
    return {
        "source": found.source,
        "path": found.path,
        "folder": found.folder,
        "commit": found.commit,
        "twins": found.twins,
        "files": [
            {
                "path": file.path,
                "content": base64.b64encode(file.content).decode(),
                "executable": file.executable,
            }
            for file in files
        ],
    }


def _print_report(results: list[Data], in_full: bool) -> None:
    for result in results:
        if result["error"]:
            say(f"failed     {result['path']}: {result['error']}", "red")
        elif in_full:
            say(f"{result['status']:<10} {result['id']} {result['version']}")
            for warning in result["warnings"]:
                say(f"           {warning}", "yellow")
    statuses = Counter(result["status"] for result in results)
    say(f"{counted(len(results), 'skill')}: " + ", ".join(f"{n:,} {status}" for status, n in statuses.items()) + ".")
    if not in_full and (warned := sum(bool(result["warnings"]) for result in results)):
        note(f"{warned:,} of them have warnings, which --verbose lists.")
