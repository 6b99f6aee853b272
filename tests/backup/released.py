"""Backups made by released versions, which every later one must restore. Once released, one never changes.

To make this release's: `python -m tests.backup.released NAME`.
"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path

from app.store.ledger import LEDGER
from app.store.store import Store
from app.store.writer import Command, Decision
from projections.events import Actor, Role
from projections.spending import Charge, ModelCallReserved, ModelCallSettled
from tests.backup.support import ERASE, LARGE_STEP, fetch
from tests.harness import Server, Workspace

FOLDER = Path(__file__).parent / "releases"
QUESTIONS = [
    "{ skills(first: 50) { nodes { id description } } }",
    "{ executions(first: 100) { nodes { id result stepCount } } }",
    "{ proposals(first: 50) { nodes { id state candidateVersion } } }",
    "{ knowledgeItems(first: 100) { nodes { id state content } } }",
]


async def spend(mongo_url):
    """The demo calls no model."""
    call = {"call": "1", "day": "2026-01-31", "for_workspace": "default", "purpose": "judge", "model": "made-up"}
    call["reserved"] = Charge(tokens=100)

    async def decide(_):
        return Decision([ModelCallReserved(**call), ModelCallSettled(**call, charged=Charge(tokens=60))])

    async with Store.open(mongo_url) as store:
        system = Actor(name="system", role=Role.ADMIN)
        await store.workspace(LEDGER).commit(Command(actor=system, source="system", decide=decide))


def make(name):
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "data", "--demo") as server:
        asyncio.run(spend(server.mongo_url))
        other = Workspace(server)
        other.operator.add_skill()
        other.agent.record(steps=[LARGE_STEP])
        other.admin(ERASE, kind="EXECUTION", id=other.agent.record(steps=[{"tool": "run", "output": "private"}]))
        other.admin(ERASE, kind="KNOWLEDGE", id=other.agent.remember("Something private.")["id"])
        other.admin(ERASE, kind="PROPOSAL", id=other.operator.propose()["id"])
        for verb in ("confirm", "challenge", "invalidate"):
            other.operator.judge(verb, other.agent.remember(f"Something to {verb}.")["id"])
        FOLDER.mkdir(exist_ok=True)
        answers = {question: server.admin(question) for question in QUESTIONS}
        fetch(server.admin, FOLDER / f"{name}.backup")
        (FOLDER / f"{name}.json").write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    make(sys.argv[1])
