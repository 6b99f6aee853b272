"""The real server, with one stand-in for every pass: it hands back whatever plan the scripted model states.

No real pass would make the careless plans that the rules around the passes must withstand.
"""

import sys
from pathlib import Path

from pydantic import BaseModel

sys.path.insert(0, str(Path(__file__).parents[2]))

from app.cli.main import run
from app.learning import running
from app.learning.files import prepare_file_write, read_files
from app.learning.plan import Nature, Plan, Suggestion
from app.library.writing import prepare_write
from app.models.asking import ask
from app.packages.package import Package, PackageFile
from projections.spending import Purpose


class Wish(BaseModel):
    nature: Nature
    title: str
    files: dict[str, str]
    # Each skill's SKILL.md. None removes it.
    skills: dict[str, str | None]
    evidence: list[str]


class Wishes(BaseModel):
    wishes: list[Wish]


async def obey(work):
    caller = work.caller
    files = await read_files(caller.view, work.agent, ["AGENTS.md", "MEMORY.md", "SOUL.md"])
    await work.begin_deep_run()
    answer = await ask(caller, Purpose.LEARNING, "State a plan.", work.pass_id, Wishes, agent=work.agent)
    suggestions = []
    for wish in answer.wishes:
        written = [await prepare_file_write(caller, path, files.get(path), text) for path, text in wish.files.items()]
        skills = [await prepare_write(caller, work.agent, name, package(text)) for name, text in wish.skills.items()]
        said = {"nature": wish.nature, "title": wish.title, "reason": "It was wished.", "evidence": wish.evidence}
        suggestions.append(Suggestion(**said, files=written, skills=skills))
        if wish.nature is Nature.TIDYING:
            files |= wish.files
    return Plan(suggestions=suggestions)


def package(text):
    return text and Package.restore([PackageFile("SKILL.md", text.encode(), False)])


running._PASSES.update(dict.fromkeys(running._PASSES, obey))
run()
