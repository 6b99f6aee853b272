"""`ingest`: turns transcripts into executions."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import typer

from app.cli.client import Client, Data
from app.cli.options import AsJson, batches, found
from app.cli.output import counted, note, print_json, progress, say
from app.errors import InvalidInput, Refusal
from app.jsonvalues import measure
from app.limits import Limits
from app.settings import Settings
from app.transcripts.chat import conversations, read_conversation
from app.transcripts.records import BadLine, read_records

commands = typer.Typer()

_SKILL = "query($id: ID!) { skill(id: $id) { current { version } } }"
_RECORD = """mutation($inputs: [RecordExecutionInput!]!) {
  recordExecutions(inputs: $inputs) { duplicate error { code message } } }"""


@dataclass
class Counts:
    executions: int = 0
    steps: int = 0
    duplicates: int = 0
    skipped: int = 0

    def skip(self, place: str, reason: str) -> None:
        self.skipped += 1
        note(f"{place}: skipped. {reason}", "yellow")


@commands.command()
def ingest(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH…", help="Chat JSON or JSONL files, or folders of them.")],
    skill: Annotated[str, typer.Option(help="The skill that these conversations ran.")],
    version: Annotated[str | None, typer.Option(help="Its version. The current one unless given.")] = None,
    project: str | None = None,
    as_json: AsJson = False,
) -> None:
    """Record each conversation as a run. Ingesting again adds nothing, and a bad line stops nothing."""
    settings = Settings.load()
    client = Client.connect(settings, "agent")
    current = found(client.send(_SKILL, id=skill)["skill"], "skill", skill)["current"]["version"]
    common = {"skillId": skill, "version": version or current, "project": project}
    counts = Counts()
    runs = (run for file in _files(paths) for run in _runs(file, settings, counts))
    with progress() as bar:
        tracked = bar.track(runs, description="Ingesting")
        for batch in batches(tracked, lambda run: len(json.dumps(run[1])), settings.max_batch_size):
            answers = client.send(_RECORD, inputs=[run | common for _, run in batch])["recordExecutions"]
            for (place, run), answer in zip(batch, answers, strict=True):
                if answer["error"]:
                    counts.skip(place, answer["error"]["message"])
                elif answer["duplicate"]:
                    counts.duplicates += 1
                else:
                    counts.executions += 1
                    counts.steps += len(run["steps"])
    if as_json:
        print_json(asdict(counts))
    else:
        added = f"{counted(counts.executions, 'execution')} with {counted(counts.steps, 'step')} added"
        say(f"{added}, {counts.duplicates:,} already there, {counts.skipped:,} skipped.")
    raise typer.Exit(bool(counts.skipped) and not (counts.executions or counts.duplicates))


def _files(paths: list[Path]) -> list[Path]:
    if missing := next((path for path in paths if not path.exists()), None):
        raise InvalidInput(f"{missing} does not exist. Check the path.")
    return [
        file
        for path in paths
        for file in (sorted(f for f in path.rglob("*") if f.suffix in (".json", ".jsonl")) if path.is_dir() else [path])
    ]


def _runs(file: Path, limits: Limits, counts: Counts) -> Iterator[tuple[str, Data]]:
    for record in read_records(file, limits):
        place = f"{file}:{record.line}"
        if isinstance(record, BadLine):
            counts.skip(place, record.reason)
            continue
        for conversation in conversations(record.value):
            try:
                run = read_conversation(conversation, limits)
                for step in run.steps:
                    measure(step.input, "a tool call's arguments", limits)
            except Refusal as refusal:
                counts.skip(place, refusal.message)
                continue
            yield (
                place,
                {
                    "externalId": run.external_id,
                    "task": run.task,
                    "result": run.result.name,
                    "outputs": run.outputs,
                    "steps": list(map(vars, run.steps)),
                },
            )
