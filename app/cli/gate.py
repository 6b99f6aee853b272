"""`skill check`: the gate for a repository's CI. It publishes nothing."""

from collections.abc import Iterator
from typing import Annotated

import typer

from app.cli.checking import validation_report
from app.cli.client import Client, Data
from app.cli.evaluating import run_evaluation
from app.cli.evaluation_report import escaped, markdown
from app.cli.importing import package_input, package_size
from app.cli.options import AsJson
from app.cli.output import counted, print_json
from app.errors import InvalidInput, LimitExceeded
from app.packages.sources import Found, scan
from app.remote import batches
from app.settings import Settings

commands = typer.Typer()

_PREVIEW = """query($packages: [PackageInput!]!) {
  previewPackages(packages: $packages) { status skillId baseVersion hasCases error { message } } }"""
_UNREADABLE: Data = {"status": "FAILED", "skillId": None, "baseVersion": None, "hasCases": False, "error": None}
_FINDINGS_SHOWN = 20


@commands.command()
def check(
    paths: Annotated[list[str], typer.Argument(metavar="PATH…", help="A skill's folder, or a tree of them.")],
    source: Annotated[str | None, typer.Option(help="Names the source, as it did at import.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Enforce the Agent Skills specification.")] = False,
    as_json: AsJson = False,
) -> None:
    """Validate the skills that changed, and evaluate each against its published version.

    Prints a Markdown report, and exits 1 if a change is blocked. Nothing is published.
    """
    settings = Settings.load()
    client = Client.connect(settings)
    skills = (found for path in paths for found in scan(path, settings, source=source) if found.package or found.error)
    results = []
    for batch in batches(skills, package_size, settings.max_batch_size):
        packages = [package_input(found) for found in batch if found.package]
        previews = iter(client.send(_PREVIEW, packages=packages)["previewPackages"])
        for found in batch:
            results.append(_checked(client, found, next(previews) if found.package else _UNREADABLE, settings, strict))
    is_blocked = any(result["blockers"] for result in results)
    if as_json:
        print_json({"blocked": is_blocked, "skills": results})
    else:
        print("\n".join(_report(results)))
    raise typer.Exit(is_blocked)


def _checked(client: Client, found: Found, preview: Data, settings: Settings, strict: bool) -> Data:
    result: Data = {
        "path": found.shown_path,
        "id": preview["skillId"],
        "status": {"CREATED": "new", "UNCHANGED": "unchanged"}.get(preview["status"], "changed"),
        "baseVersion": preview["baseVersion"],
        "findings": [],
        "evaluation": None,
        "blockers": [],
    }
    if preview["status"] == "UNCHANGED":
        return result
    validation = validation_report(found, found.package, settings, strict)
    result["findings"] = [finding for finding in validation["findings"] if finding["severity"] != "advice"]
    if not validation["valid"]:
        result["blockers"].append("The package has errors, so it was not evaluated. Mend them.")
        return result
    if preview["error"]:
        result["blockers"].append(preview["error"]["message"])
    if preview["hasCases"]:
        try:
            evaluation = result["evaluation"] = run_evaluation(client, package=package_input(found))
        except (InvalidInput, LimitExceeded) as refusal:
            result["blockers"].append(f"It was not evaluated. {refusal.message}")
        else:
            cancelled = ["The evaluation was cancelled. Check again."] if evaluation["state"] == "CANCELLED" else []
            result["blockers"] += [*evaluation["blockers"], *cancelled]
    return result


def _report(results: list[Data]) -> Iterator[str]:
    changed = sorted((one for one in results if one["status"] != "unchanged"), key=lambda one: not one["blockers"])
    blocked = sum(bool(result["blockers"]) for result in results)
    yield f"# Skill check: {'blocked' if blocked else 'nothing blocks'}\n"
    yield f"{counted(len(results), 'skill')}: {len(changed):,} new or changed, {blocked:,} blocked."
    for result in changed:
        against = f"against {result['baseVersion']}" if result["baseVersion"] else result["status"]
        yield f"\n## {escaped(result['id'] or result['path'])}, {against}{': blocked' if result['blockers'] else ''}\n"
        yield from (f"> **Blocked.** {escaped(blocker)}\n" for blocker in result["blockers"])
        findings = result["findings"]
        for finding in findings[:_FINDINGS_SHOWN]:
            place = finding["file"] + (f":{finding['line']}" if finding["line"] else "")
            yield f"- {finding['severity']}: " + escaped(f"{place}: {finding['message']} {finding['remedy']}")
        if len(findings) > _FINDINGS_SHOWN:
            yield f"- And {len(findings) - _FINDINGS_SHOWN:,} more, which `skill validate` lists."
        if findings:
            yield ""
        if result["evaluation"]:
            yield from markdown(result["evaluation"])
        elif not result["blockers"]:
            yield "Not evaluated: it has no eval cases."
