"""Turning failures into edits. The learning model gets one small question at a time, so that a weak one can answer.

Nothing here is given a validation or held-out example.
"""

from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from pydantic import BaseModel, Field

from app.domain.improvement.edits import LONGEST, SkillFile, TextEdit, joined
from app.domain.improvement.grading import Graded, Labels, nearest
from app.domain.improvement.search import Edits
from app.infra.llm.prompt_files import load_prompt, shortened, untrusted
from projections.examples import Example
from projections.improvements import EditKind
from projections.knowledge import Knowledge

MOST_QUESTIONS = 40
# In characters. A prompt that is too long for the model is cut to a half, a quarter and so on.
ROOM = 48_000
_MOST_EDITS = 24
_LABELS_A_ROUND = 12
_RULES_A_ROUND = 4
_WORKED_EXAMPLES = 3
_SHOWN_OF_A_LABEL = 12
_CONTRASTED = 3
# A round can be rejected by chance, so a label's description gets a second try.
_DESCRIPTION_TRIES = 2
# In characters. A longer one is sent back, since it has nearly always copied the tasks.
_LONGEST_DESCRIPTION = 200
# A small model heeds the end of its prompt best.
_DESCRIBE = (
    "What do all the tasks of the last list ask about? Say it in your own words, in one phrase of at most 20 words. "
    'Answer as {"description": "…"}.'
)


class LabelDescription(BaseModel):
    description: str = Field(min_length=1, max_length=_LONGEST_DESCRIPTION)


class PassageEdit(BaseModel):
    text: str
    replaces: str | None = None
    after: str | None = None
    notes: list[int] | None = None


@dataclass(frozen=True)
class Question:
    instructions: str
    # From the room that there is for it.
    prompt: Callable[[int], str]
    answer: type[LabelDescription] | type[PassageEdit]


# None if the model gave nothing of use, or has been asked enough.
Ask = Callable[[Question], Awaitable[LabelDescription | PassageEdit | None]]


@dataclass(kw_only=True)
class EditWriter:
    file: SkillFile
    train: Sequence[Example]
    labels: Labels
    knowledge: Sequence[Knowledge]
    # None where there is no learning model.
    ask: Ask | None
    # More edits than this could not each be weighed.
    most_edits: int
    _described: Counter[str] = field(default_factory=Counter)
    _rounds_from: Counter[Edits] = field(default_factory=Counter)

    async def revise(self, parent: Edits, runs: Sequence[Graded]) -> Edits:
        """Worked examples copy customers' words, so they get a turn only where written edits have not helped."""
        self._rounds_from[parent] += 1
        failures = [one for one in runs if one.passed is False]
        room = min(self.most_edits, _MOST_EDITS) - len(parent)
        new = [] if self._rounds_from[parent] % 3 == 0 else await self._written(parent, runs, failures, room)
        new = new or self._allowed(map(_worked_example, failures))[:_WORKED_EXAMPLES]
        return joined(parent, new[:room])

    async def _written(
        self, parent: Edits, runs: Sequence[Graded], failures: Sequence[Graded], room: int
    ) -> list[TextEdit]:
        form = [self._answer_form(runs)] if all(edit.kind is not EditKind.ANSWER_FORM for edit in parent) else []
        edits, has = self._allowed(form), {edit.label for edit in parent if edit.kind is EditKind.DESCRIPTION}
        if self.ask is None:
            return edits
        labels = [one for one in self._confused(failures) if one not in has]
        labels = [one for one in labels if self._described[one] < _DESCRIPTION_TRIES][:_LABELS_A_ROUND]
        self._described.update(labels)
        steps = [partial(self._describe, self.ask, label) for label in labels]
        for group in self._groups([one for one in failures if one.example.expected not in labels])[:_RULES_A_ROUND]:
            steps.append(partial(self._rule, self.ask, parent, group, [one for one in runs if one.passed]))
        for step in steps[: max(0, room - len(edits))]:
            edits += self._allowed([await step()])
        return edits

    def _allowed(self, edits: Iterator[TextEdit | None] | Sequence[TextEdit | None]) -> list[TextEdit]:
        return [edit for edit in edits if edit and self.file.allows(edit)]

    def _confused(self, failures: Sequence[Graded]) -> list[str]:
        """The labels that were missed or wrongly chosen, most often first."""
        named = (
            name for one in failures for name in (one.example.expected, self.labels.chosen(one.example, one.answer))
        )
        return [name for name, _ in Counter(named).most_common() if name and name in self.labels.names]

    def _groups(self, failures: Sequence[Graded]) -> list[list[Graded]]:
        """Failures that one edit may mend: those that expect one label, or else those with similar tasks."""
        if self.labels.names:
            by_label = defaultdict(list)
            for one in failures:
                by_label[one.example.expected].append(one)
            return sorted((group[:_CONTRASTED] for group in by_label.values()), key=len, reverse=True)
        groups, left = list[list[Graded]](), list(failures)
        while left:
            left = nearest(left[:1], left)
            groups, left = [*groups, left[:_CONTRASTED]], left[_CONTRASTED:]
        return groups

    def _answer_form(self, runs: Sequence[Graded]) -> TextEdit | None:
        vague = [one.example for one in runs if one.passed is False and len(self.labels.named_in(one.answer)) != 1]
        if not (self.labels.names and vague):
            return None
        text = f"Answer with exactly one of these, and nothing else: {', '.join(self.labels.names)}."
        if len(text) > LONGEST:
            text = "Answer with exactly one of the choices, as it is spelled, and nothing else."
        return _edit(EditKind.ANSWER_FORM, text, vague)

    async def _describe(self, ask: Ask, label: str) -> TextEdit | None:
        own = [one for one in self.train if one.expected == label][:_SHOWN_OF_A_LABEL]
        others = nearest(own, (one for one in self.train if one.expected != label))[:_CONTRASTED]

        def prompt(room: int) -> str:
            each = room // (2 * _SHOWN_OF_A_LABEL)
            blocks = {
                "the skill": shortened(self.file.instructions(), room // 4),
                "tasks of other answers": "\n".join(f"- {_line(one.task, each)} ({one.expected})" for one in others),
                f"tasks of the answer {label}": "\n".join(f"- {_line(one.task, each)}" for one in own),
            }
            return _quoted(blocks) + f"\n\n{_DESCRIBE}"

        answer = await ask(Question(load_prompt(__file__, "describe"), prompt, LabelDescription))
        if not isinstance(answer, LabelDescription):
            return None
        said, span = " ".join(answer.description.split()), self.file.after_listed(label)
        text = f": {said}" if span else f"- Answer `{label}` for: {said}"
        return replace(_edit(EditKind.DESCRIPTION, text, own), span=span, label=label)

    async def _rule(
        self, ask: Ask, parent: Edits, failures: Sequence[Graded], successes: Sequence[Graded]
    ) -> TextEdit | None:
        similar = nearest(failures, successes)[:_CONTRASTED]
        records = [[_record(one) for one in group] for group in (failures, similar)]
        edit = await contrasted(ask, self.file, parent, records[0], records[1], self.knowledge)
        behind = _edit(EditKind.RULE, "", [one.example for one in (*failures, *similar)])
        label = failures[0].example.expected if self.labels.names else None
        return edit and replace(edit, label=label, example_ids=behind.example_ids, execution_ids=behind.execution_ids)


async def contrasted(
    ask: Ask,
    file: SkillFile,
    parent: Edits,
    failures: Sequence[str],
    successes: Sequence[str],
    knowledge: Sequence[Knowledge],
) -> TextEdit | None:
    """One edit, from the records of some failures beside those of similar successes."""

    def prompt(room: int) -> str:
        each = room // 2 // (len(failures) + len(successes))
        notes = "\n".join(f"{number}. {item.content}" for number, item in enumerate(knowledge, 1))
        blocks = {"the skill": shortened(file.instructions(parent), room // 2), "notes": shortened(notes, room // 8)}
        blocks |= {f"success {number}": shortened(text, each) for number, text in enumerate(successes, 1)}
        blocks |= {f"failure {number}": shortened(text, each) for number, text in enumerate(failures, 1)}
        return _quoted(blocks) + "\n\nWrite one edit that would have prevented these failures."

    answer = await ask(Question(load_prompt(__file__, "edit"), prompt, PassageEdit))
    if not isinstance(answer, PassageEdit):
        return None
    text, span = "\n".join(answer.text.strip().splitlines()), file.find(answer.replaces or "")
    if not span and text and (after := file.find(answer.after or "")):
        text, span = f"\n{text}", file.end_of_line(after[1])
    used = tuple(item.id for number, item in enumerate(knowledge, 1) if number in (answer.notes or ()))
    return TextEdit(kind=EditKind.RULE, text=text, span=span, knowledge_ids=used)


def _worked_example(failure: Graded) -> TextEdit | None:
    example = failure.example
    if not example.expected:
        return None
    text = f'- Example: for "{_line(example.task)}", the answer is: {_line(example.expected)}'
    return replace(_edit(EditKind.WORKED_EXAMPLE, text, [example]), label=example.expected)


def _edit(kind: EditKind, text: str, examples: Sequence[Example]) -> TextEdit:
    runs = tuple(one.execution_id for one in examples if one.execution_id)
    return TextEdit(kind=kind, text=text, example_ids=tuple(one.id for one in examples), execution_ids=runs)


def _record(run: Graded) -> str:
    expected = [f"Expected: {run.example.expected}"] if run.example.expected else []
    faults = [f"Not met: {fault}" for fault in run.faults]
    return "\n".join([f"Task: {run.example.task}", f"Answer: {run.answer}", *expected, *faults])


def _quoted(blocks: dict[str, str]) -> str:
    return "\n\n".join(untrusted(label, text) for label, text in blocks.items() if text)


def _line(text: str, length: int = ROOM) -> str:
    return " ".join(shortened(text, length).split())
