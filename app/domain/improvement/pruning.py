"""Each edit must earn its place: the candidate is measured without it, and loses it unless it then does worse."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from app.domain.improvement.edits import TextEdit
from app.domain.improvement.grading import nearest
from app.domain.improvement.rules import passes
from app.domain.improvement.search import Edits, Measuring
from projections.examples import Example
from projections.improvements import Worth


@dataclass(kw_only=True)
class Pruning:
    edits: Edits
    train: Sequence[Example]
    validation: Sequence[Example]
    measuring: Measuring
    _worth: dict[TextEdit, Worth] = field(default_factory=dict)

    async def kept(self) -> dict[TextEdit, Worth]:
        """Where the budget is short, an edit is weighed on part of the examples. A removal is checked on all."""
        size = max(1, (self.measuring.runs_left - len(self.validation)) // (len(self.edits) or 1))
        while self.edits:
            before = self.edits
            for edit in before:
                self._worth[edit] = await self._weigh([edit], self._concerning(edit)[:size])
            idle = [edit for edit in before if self._worth[edit].gain <= 0]
            await self._drop(sorted(idle, key=lambda edit: (self._worth[edit].gain, -len(edit.text))))
            # The figures of those that stay are of the longer candidate, until they are weighed again.
            if self.edits == before or self.measuring.runs_left < len(self.edits) * min(size, len(self.validation)):
                break
        return {edit: self._worth[edit] for edit in self.edits}

    async def _drop(self, idle: Sequence[TextEdit]) -> None:
        """All at once, or else by halves: of two edits that say the same, each seems idle and one is needed."""
        if not idle or self.measuring.runs_left < len(self.validation):
            return
        worth = await self._weigh(idle, self.validation)
        if worth.gain <= 0:
            self.edits = self._without(idle)
        elif len(idle) == 1:
            self._worth[idle[0]] = worth
        else:
            await self._drop(idle[: len(idle) // 2])
            await self._drop(idle[len(idle) // 2 :])

    async def _weigh(self, edits: Sequence[TextEdit], examples: Sequence[Example]) -> Worth:
        having = await self.measuring.measure(self.edits, examples)
        lacking = await self.measuring.measure(self._without(edits), examples)
        return Worth(examples=len(examples), passed_with=passes(having), passed_without=passes(lacking))

    def _concerning(self, edit: TextEdit) -> list[Example]:
        """The validation examples, with those first that the edit is likeliest to change."""
        close = nearest([one for one in self.train if one.id in edit.example_ids], self.validation)
        return sorted(close, key=lambda one: bool(edit.label) and one.expected != edit.label)

    def _without(self, edits: Sequence[TextEdit]) -> Edits:
        return tuple(edit for edit in self.edits if edit not in edits)
