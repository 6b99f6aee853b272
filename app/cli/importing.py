"""`skill import`: reads a source from this machine, and uploads its packages."""

import base64
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from typing import Annotated

import typer

from app.cli.client import Client, Data
from app.cli.options import AsJson
from app.cli.output import counted, note, print_json, progress, say
from app.errors import InvalidInput, LimitExceeded, Refusal
from app.packages.sources import Found, scan
from app.packages.sources.scanning import KEPT_AS_SUPPORTING
from app.packages.sources.web import is_web_url, without_secrets
from app.remote import batches
from app.settings import Settings
from app.threads import in_daemon_thread

commands = typer.Typer()

_IMPORT = """mutation($packages: [PackageInput!]!) {
  importSkills(input: {packages: $packages}) { id version status warnings error { message } } }"""
_SKIPPED: Data = {"id": None, "version": None, "status": "skipped", "warnings": [], "error": None}
_LISTED_IN_FULL = 20
_SOURCE_TOKEN = "LIVING_SKILLS_SOURCE_TOKEN"
_SUFFIX_WARNING = "Another skill has the id"


@commands.command("import")
def import_skills(
    locations: Annotated[
        list[str],
        typer.Argument(
            metavar="LOCATION…",
            help="A folder tree; a zip, .skill or tar file, or its URL; a Git URL; a site with a well-known index.",
        ),
    ],
    ref: Annotated[str | None, typer.Option(help="A Git branch, tag or commit. URL#REF does the same.")] = None,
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
    tokens = {client.url: client.token} | _source_token(locations)

    def found() -> Iterator[Found]:
        for location in locations:
            try:
                yield from scan(
                    location, settings, source=source, include_supporting=include_supporting, ref=ref, tokens=tokens
                )
            except Refusal as refusal:
                if len(locations) == 1:
                    raise
                yield Found(without_secrets(location), "", "", "", error=refusal)

    with progress() as bar:
        results = list(bar.track(upload(client, found(), settings.max_batch_size), description="Importing"))
    if as_json:
        print_json({"skills": results})
    else:
        _print_report(results, verbose or len(results) <= _LISTED_IN_FULL)
    raise typer.Exit(any(result["status"] == "failed" for result in results))


def _source_token(locations: list[str]) -> dict[str, str]:
    token, urls = os.environ.get(_SOURCE_TOKEN, "").strip(), list(filter(is_web_url, locations))
    if not (token and urls):
        return {}
    if len(urls) > 1 or not (token.isascii() and token.isprintable()):
        raise InvalidInput(f"{_SOURCE_TOKEN} holds one token, for one URL. Import the URLs one at a time.")
    return {urls[0]: token}


def upload(client: Client, skills: Iterable[Found], batch_size: int = 100) -> Iterator[Data]:
    """In order. The next batch is read and sent while the server stores the one before it."""
    under_way: Future[list[Data]] | None = None
    claimed: set[str | None] = set()
    for batch in batches(skills, package_size, batch_size):
        before, claimed_before = under_way, claimed
        claimed = {found.claimed_id for found in batch if found.package}
        # Of two packages that claim one id, the first must get it.
        if before and claimed & claimed_before:
            before.result()
        under_way = in_daemon_thread(partial(_upload_batch, client, batch))
        yield from before.result() if before else ()
    yield from under_way.result() if under_way else ()


def _upload_batch(client: Client, batch: list[Found]) -> list[Data]:
    readable = [found for found in batch if found.package]
    try:
        answers = client.send(_IMPORT, packages=list(map(package_input, readable)))["importSkills"]
    except LimitExceeded as refusal:
        answers = [_failed(refusal)] * len(readable)
    remaining = iter(answers)
    return [
        {
            "path": found.shown_path,
            "id": answer["id"],
            "version": answer["version"],
            "status": answer["status"].lower(),
            "warnings": [*found.warnings, *answer["warnings"]],
            "error": answer["error"] and answer["error"]["message"],
        }
        for found in batch
        for answer in [next(remaining) if found.package else _failed(found.error) if found.error else _SKIPPED]
    ]


def _failed(refusal: Refusal) -> Data:
    return {
        "id": None,
        "version": None,
        "status": "failed",
        "warnings": [],
        "error": {"message": refusal.message},
    }


def package_size(found: Found) -> int:
    return sum(len(file.content) for file in found.package.files.values()) if found.package else 0


def package_input(found: Found) -> Data:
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
    with_unshown = 0
    for result in results:
        if result["error"]:
            say(f"failed     {result['path']}: {result['error']}", "red")
        elif result["status"] == "skipped":
            say(f"skipped    {result['path']}: {' '.join(result['warnings'])}", "yellow")
        else:
            shown = [text for text in result["warnings"] if in_full or text.startswith(_SUFFIX_WARNING)]
            with_unshown += len(shown) < len(result["warnings"])
            if in_full or shown:
                say(
                    f"{result['status']:<10} {result['id']} {result['version']}"
                    + ("" if in_full else f"  {result['path']}")
                )
            for warning in shown:
                say(f"           {warning}", "yellow")
    statuses = Counter(result["status"] for result in results)
    summary = f"{counted(len(results), 'skill')}: " + ", ".join(f"{n:,} {status}" for status, n in statuses.items())
    if kept := sum(text.endswith(KEPT_AS_SUPPORTING) for result in results for text in result["warnings"]):
        summary += f". {kept:,} more SKILL.md kept as supporting files, which --include-supporting imports as skills"
    say(summary + ".")
    if with_unshown:
        note(f"{with_unshown:,} of them have warnings, which --verbose lists.")
