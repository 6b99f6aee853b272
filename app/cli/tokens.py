"""`token …`"""

from typing import Annotated

import typer

from app.cli.options import AsJson, connect, group
from app.cli.output import local_time, note, print_json, print_table, say
from projections.events import Role

commands = group("Issue and revoke tokens. These take an admin token.")

_FIELDS = "id name role projects createdAt revokedAt"


@commands.command()
def create(
    name: Annotated[str, typer.Argument(help="The agent or person, as the log will name them.")],
    role: Annotated[Role, typer.Option(case_sensitive=False)] = Role.AGENT,
    project: Annotated[list[str] | None, typer.Option(help="Limit it to this project. Repeatable.")] = None,
    as_json: AsJson = False,
) -> None:
    """Issue a token and print it. It cannot be shown again."""
    issued = connect().send(
        f"mutation($input: CreateTokenInput!) {{ createToken(input: $input) {{ secret token {{ {_FIELDS} }} }} }}",
        input={"name": name, "role": role.name, "projects": project or None},
    )["createToken"]
    if as_json:
        print_json({**issued["token"], "token": issued["secret"]})
    else:
        note(f"Token {issued['token']['id']} for {name} ({role}). Keep it now: it is not stored.")
        say(issued["secret"])


@commands.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List the workspace's tokens."""
    query = f"""query($first: Int, $after: String) {{
      tokens(first: $first, after: $after) {{ nodes {{ {_FIELDS} }} pageInfo {{ hasNextPage endCursor }} }} }}"""
    tokens = connect().nodes(query, ["tokens"]) or []
    if as_json:
        print_json({"tokens": tokens})
        return
    rows = (
        (
            t["id"],
            t["name"],
            t["role"].lower(),
            local_time(t["revokedAt"]),
            ", ".join(t["projects"] or ["all"]),
        )
        for t in tokens
    )
    print_table(("ID", "NAME", "ROLE", "REVOKED", "PROJECTS"), rows, "No tokens.")


@commands.command()
def revoke(id: Annotated[str, typer.Argument(help="The id that `token list` shows.")], as_json: AsJson = False) -> None:
    """Revoke a token, and end its subscriptions."""
    token = connect().send(f"mutation($id: ID!) {{ revokeToken(id: $id) {{ {_FIELDS} }} }}", id=id)["revokeToken"]
    if as_json:
        print_json(token)
    else:
        say(f"Revoked the token of {token['name']}.")
