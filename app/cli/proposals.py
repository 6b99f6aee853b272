"""`skill …`: the commands that decide on proposals."""

from typing import Annotated

import typer

from app.cli.options import AsJson, Limit, connect
from app.cli.output import print_json, print_table, say
from projections.proposals import ProposalState

commands = typer.Typer()
proposal_commands = typer.Typer(help="List, read and approve proposals.", no_args_is_help=True)

ProposalId = Annotated[str, typer.Argument(metavar="PROPOSAL", help="The id that `skill proposals` shows.")]

_FIELDS = "id state problem expectedEffect candidateVersion skill { id } base { version } published { version }"


@commands.command()
def proposals(
    skill: Annotated[str | None, typer.Argument(help="Only this skill's.")] = None,
    state: Annotated[ProposalState | None, typer.Option(case_sensitive=False)] = None,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """List proposals, newest first."""
    query = f"""query($skill: ID, $state: ProposalState, $first: Int, $after: String) {{
      proposals(skillId: $skill, state: $state, first: $first, after: $after) {{
        nodes {{ {_FIELDS} }} pageInfo {{ hasNextPage endCursor }} }} }}"""
    listed = connect().nodes(query, ["proposals"], limit, skill=skill, state=state and state.name) or []
    if as_json:
        print_json({"proposals": listed})
        return
    rows = (
        (
            p["id"],
            p["state"].lower(),
            p["skill"]["id"],
            f"{p['base']['version']} → {p['candidateVersion']}",
            p["problem"],
        )
        for p in listed
    )
    print_table(("ID", "STATE", "SKILL", "VERSION", "PROBLEM"), rows, "No proposals.")


@commands.command()
def apply(
    id: ProposalId,
    override_reason: Annotated[str | None, typer.Option(help="Recorded with the decision.")] = None,
    as_json: AsJson = False,
) -> None:
    """Approve a proposal, and publish it as a new version."""
    query = f"mutation($id: ID!, $why: String) {{ applyProposal(id: $id, overrideReason: $why) {{ {_FIELDS} }} }}"
    proposal = connect().send(query, id=id, why=override_reason)["applyProposal"]
    if as_json:
        print_json(proposal)
    else:
        say(f"Published {proposal['skill']['id']} {proposal['published']['version']}.")


@commands.command()
def reject(id: ProposalId, reason: Annotated[str, typer.Option(help="Why.")], as_json: AsJson = False) -> None:
    """Reject a proposal."""
    query = f"mutation($id: ID!, $reason: String!) {{ rejectProposal(id: $id, reason: $reason) {{ {_FIELDS} }} }}"
    proposal = connect().send(query, id=id, reason=reason)["rejectProposal"]
    if as_json:
        print_json(proposal)
    else:
        say(f"Rejected the change to {proposal['skill']['id']}.")
