"""Instruction review: suggests lines for the agent's instructions, each resting on what a person said to it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from app.domain.knowledge.similarity import compare, read
from app.domain.learning.consolidation import line_kinds
from app.domain.learning.consolidation.arrangement import is_fit_heading
from app.domain.learning.consolidation.edits import with_text
from app.domain.learning.consolidation.lossless import keys_of, quoted
from app.domain.learning.consolidation.units import REDACTION_MARK, all_units, units_of
from app.domain.learning.files import prepare_file_write, read_files
from app.domain.learning.journals import CitedTurn, recent_turns
from app.domain.learning.plan import Nature, PassPlan, Skipped, Suggestion, Work
from app.domain.llm.calls import chosen_model
from app.domain.llm.structured_output import ask
from app.infra.llm.prompt_files import load_prompt, shortened, untrusted
from living_skills.agent_files import INSTRUCTION_FILES
from living_skills.enums import EntryKind
from living_skills.secrets import find_secrets
from projections.knowledge import LinkKind
from projections.spending import Purpose

MOST_LINES = 5
_LONGEST_LINE, _SHORTEST_QUOTE = 300, 12
# The share of a line's terms that must occur in the person's quoted words.
_GROUNDED_SHARE = 0.5
_TURN_SHOWN, _FILE_SHOWN = 3000, 20_000


class Quote(BaseModel):
    turn: str
    words: str


class Line(BaseModel):
    file: str
    heading: str
    instruction: str
    quotes: list[Quote]


class InstructionReview(BaseModel):
    suggestions: list[Line]


@dataclass(frozen=True)
class _Grounded:
    heading: str
    text: str
    refs: Sequence[str]


class _EditDropped(Exception):
    pass


async def run(work: Work) -> PassPlan:
    caller = work.caller
    chosen_model(caller, Purpose.LEARNING)
    files = await read_files(caller.view, work.agent, INSTRUCTION_FILES)
    if not files:
        raise Skipped(f"{work.agent} has shipped no instruction file. Run `living-skills learn watch` beside it.")
    turns = {turn.ref: turn for turn in await recent_turns(caller, work.agent)}
    if not any(_persons_words(turn) for turn in turns.values()):
        raise Skipped(f"No person speaks in the recent journals of {work.agent}, so nothing could ground a change.")

    await work.check_daily_cap()
    prompt = "\n\n".join(
        [
            *(untrusted(f"file {path}", shortened(text, _FILE_SHOWN)) for path, text in files.items()),
            *(untrusted(f"turn {ref}", shortened(turn.text, _TURN_SHOWN)) for ref, turn in turns.items()),
        ]
    )
    instructions = load_prompt(__file__, "instructions", most=MOST_LINES)
    answer = await ask(caller, Purpose.LEARNING, instructions, prompt, InstructionReview, agent=work.agent)

    notes = [f"Turns read: {len(turns)}."]
    after, added = dict(files), defaultdict(list)
    for number, line in enumerate(answer.suggestions[:MOST_LINES], 1):
        try:
            one = _grounded(line, turns)
            after[line.file] = _with_line(after, line.file, one)
            added[line.file].append(one)
        except _EditDropped as why:
            # By number, so that the report holds no words from a journal that may be erased.
            notes.append(f"Dropped the model's suggestion {number}: {why}.")
    suggestions = []
    # One for each file, since accepting a second would find the file changed.
    for path, lines in added.items():
        clashes = [clash for line in lines for clash in _clashes(files, line.text)]
        suggestions.append(
            Suggestion(
                nature=Nature.CONFLICT if clashes else Nature.INSTRUCTIONS,
                title=f"Add to {path} what the agent was told",
                reason="\n".join(["A person said so in the cited turns. No line is changed or removed.", *clashes]),
                files=[await prepare_file_write(caller, path, files[path], after[path])],
                evidence=[ref for line in lines for ref in line.refs],
            )
        )
    return PassPlan(suggestions=suggestions, notes=notes)


def _persons_words(turn: CitedTurn) -> str:
    """Only a person's words ground an instruction. A tool's output may have been written by anyone."""
    return _normalized(" ".join(entry.text for entry in turn.entries if entry.kind is EntryKind.PERSON))


def _grounded(line: Line, turns: Mapping[str, CitedTurn]) -> _Grounded:
    text, heading = " ".join(line.instruction.split()).removeprefix("- "), line.heading.strip("# ")
    is_plain = 0 < len(text) <= _LONGEST_LINE and text.isprintable() and "<!--" not in text
    if not (is_plain and is_fit_heading(heading)) or find_secrets(text) or REDACTION_MARK in text:
        raise _EditDropped("it is not one plain line under a plain heading")
    found = [
        quote
        for quote in line.quotes
        if quote.turn in turns
        and len(_normalized(quote.words)) >= _SHORTEST_QUOTE
        and _normalized(quote.words) in _persons_words(turns[quote.turn])
    ]
    if not found:
        raise _EditDropped("it quotes nothing that a person said in the cited turns")
    terms, said = line_kinds.terms(text), "\n".join(quote.words for quote in found)
    if not terms or len(terms & line_kinds.terms(said)) < _GROUNDED_SHARE * len(terms):
        raise _EditDropped("the quoted words are about something else")
    whole = " ".join(_persons_words(turns[quote.turn]) for quote in found)
    literals = [
        word.strip("`.,;:()\"'") for word in _normalized(text).split() if any(c.isdigit() or c in "/@|$" for c in word)
    ]
    if any(literal not in whole for literal in literals):
        raise _EditDropped("it has a number, path or address that the person did not give")
    if all(_contradicts(text, quote.words) for quote in found):
        raise _EditDropped("it says the opposite of the quoted words")
    return _Grounded(heading, text, list(dict.fromkeys(quote.turn for quote in found)))


def _with_line(files: Mapping[str, str], path: str, line: _Grounded) -> str:
    if path not in files:
        raise _EditDropped("it is for no instruction file that the agent has")
    headings = {unit.headings[-1] for unit in units_of(path, files[path]) if unit.level}
    if line.heading not in {*headings, *line_kinds.PLAIN_HEADINGS} or read(line.heading).is_negated:
        raise _EditDropped("its heading could limit or reverse it")
    before, key = keys_of(files), line_kinds.spelled_alike(line.text)
    if key in before:
        raise _EditDropped("the instructions say it already")
    text = with_text(path, files[path], line.heading, f"- {line.text}")
    before[key] += 1
    if keys_of({**files, path: text}) != before:
        raise _EditDropped("it would not stand as a line of its own there")
    return text


def _clashes(files: Mapping[str, str], text: str) -> list[str]:
    units = (unit for unit in all_units(files) if _contradicts(text, unit.key))
    return [f"It may contradict {quoted(unit)} in {unit.path}." for unit in units]


def _contradicts(one: str, other: str) -> bool:
    found = compare(read(one), read(other))
    return found is not None and found.kind is LinkKind.CONTRADICTION


def _normalized(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())
