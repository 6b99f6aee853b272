"""`skill branch`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from app.cli.client import Data
from app.cli.options import AsJson, connect, found
from app.cli.output import note, print_json, printable, say
from app.cli.reviewing import DETAILS, ProposalId, evidence_lines
from app.errors import Conflict
from app.limits import Limits
from projections.events import excerpt

commands = typer.Typer()

_SUBJECT_LENGTH = 72
_OBSTACLES = {
    "DRAFT": "is a draft, with no change yet. Supply one with `skill edit --draft`",
    "STALE": "is stale. `proposal show` lists its conflicts",
    "REJECTED": "was rejected",
}


@commands.command()
def branch(
    id: ProposalId,
    repo: Annotated[Path, typer.Option(help="A local clone.")] = Path(),
    name: Annotated[str | None, typer.Option("--branch", help="skill/SKILL-PROPOSAL unless given.")] = None,
    start: Annotated[str, typer.Option("--from", metavar="COMMIT", help="Where the branch starts.")] = "HEAD",
    path: Annotated[
        str | None, typer.Option(help="The skill's folder, from the clone's root. Found by itself unless given.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a proposal as a commit on a new branch. Your work tree and current branch stay as they are."""
    from app.delivery.branching import Change, write_branch
    from app.delivery.candidates import FILES, package_of

    packages = f"{FILES} base {{ digest {FILES} }} skill {{ origin {{ path }} }}"
    query = f"query($id: ID!) {{ proposal(id: $id) {{ {DETAILS} {packages} }} }}"
    proposal = found(connect().send(query, id=id)["proposal"], "proposal", id)
    if obstacle := _OBSTACLES.get(proposal["state"]):
        raise Conflict(f"This proposal {obstacle}.")
    base, origin, limits = proposal["base"], (proposal["skill"] or {}).get("origin"), Limits()
    change = Change(
        skill=proposal["skillId"],
        base=base and package_of(base["files"], base["digest"], limits),
        candidate=package_of(proposal["files"], proposal["candidateDigest"], limits),
        imported_from=origin and origin["path"],
        message=_message(proposal),
    )
    usual = f"skill/{change.skill}-{proposal['id'].removeprefix('prop_')[:8]}"
    written = write_branch(repo, change, name or usual, start, path)
    if as_json:
        print_json(asdict(written))
        return
    for warning in written.warnings:
        note(warning, "yellow")
    say(f"Branch {written.branch} {'holds' if written.created else 'already holds'} the change to {written.path}.")
    note("Push it for review. Once it is merged, `living-skills skill import` marks the proposal as applied.")


def _message(proposal: Data) -> str:
    title = f"{proposal['skillId']} {proposal['candidateVersion']}: {proposal['problem'] or 'a proposed change'}"
    trailers = {
        "Living-Skills-Proposal": proposal["id"],
        "Living-Skills-Candidate": proposal["candidateDigest"],
        "Proposed-by": proposal["proposedBy"]["name"],
    }
    paragraphs = [
        excerpt(title, _SUBJECT_LENGTH),
        proposal["problem"] and f"Problem: {proposal['problem'].strip()}",
        proposal["expectedEffect"] and f"Expected effect: {proposal['expectedEffect'].strip()}",
        "\n".join(evidence_lines(proposal)),
        "\n".join(f"{key}: {value}" for key, value in trailers.items()),
    ]
    return printable("\n\n".join(filter(None, paragraphs))) + "\n"
