"""Improvements: searches for a better skill, and what they found."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import strawberry

from app.api.graphql import types
from app.api.graphql.reader import Reader, Wrapper
from app.api.graphql.types.common import Actor, about, described
from app.api.graphql.types.examples import Example
from app.domain.improvement import costs, reports
from app.domain.improvement.plan import Plan
from app.domain.improvement.queries import behind_proposals
from projections import examples
from projections import improvements as stored
from projections.documents import Document
from projections.evaluations import Evaluation
from projections.executions import Execution
from projections.improvements import EditKind, ImprovementKind, ImprovementPhase, ImprovementState
from projections.knowledge import Knowledge
from projections.proposals import Proposal

_LISTED = 200


async def _visible(reader: Reader, kind: type[Document], ids: Sequence[str]) -> list[Any]:
    found: list[Any] = await asyncio.gather(*(reader.load(kind, id) for id in ids[:_LISTED]))
    return [one for one in found if one]


@strawberry.type(description="Two texts on the same examples.")
class ExampleComparison(Wrapper[stored.PairedCounts]):
    examples: int
    base: int = about("Passes with the current version. In a MEASUREMENT, with no skill.")
    candidate: int | None = about(
        "Passes with the change, or null if there was none. In a MEASUREMENT, with the skill."
    )
    not_checked: int = about("Examples that crashed, or could not be checked, on either side.")
    p_value: float | None = about("Of McNemar's exact test, one-sided.")
    threshold: float | None = about("What `pValue` must not exceed. It falls with each use of the same examples.")
    is_significant: bool

    @strawberry.field
    def won_count(self) -> int:
        return len(self.value.won)

    @strawberry.field
    def lost_count(self) -> int:
        return len(self.value.lost)

    @described(f"The first {_LISTED} that pass only with the change. Empty for an agent or a reader.")
    async def won(self) -> list[Example]:
        return await _visible(self.reader, examples.Example, self.value.won if self.reader.caller.is_person else ())

    @described(f"The first {_LISTED} that no longer pass. Empty for an agent or a reader.")
    async def lost(self) -> list[Example]:
        return await _visible(self.reader, examples.Example, self.value.lost if self.reader.caller.is_person else ())


@strawberry.type(description="Passes on validation examples, with an edit and without it.")
class EditWorth(Wrapper[stored.Worth]):
    examples: int
    passed_with: int
    passed_without: int


@dataclass(frozen=True)
class NumberedEdit:
    improvement: stored.Improvement
    number: int

    @property
    def kept(self) -> stored.KeptEdit:
        return self.improvement.edits[self.number]


@strawberry.type(description="One edit of a skill's instructions, and the evidence behind it.")
class ImprovementEdit(Wrapper[NumberedEdit]):
    @strawberry.field
    def improvement_id(self) -> strawberry.ID:
        return strawberry.ID(self.value.improvement.id)

    @strawberry.field
    def kind(self) -> EditKind:
        return self.value.kept.kind

    @described("The lines that hold it. Null once it is erased.")
    def text(self) -> str | None:
        return None if self.value.improvement.erased else self.value.improvement.texts[self.value.number]

    @described("Null if it is untested.")
    def worth(self) -> EditWorth | None:
        return self.reader.wrap(self.value.kept.worth)

    @described("It quotes an example or a run. Published, those words can be neither erased nor kept to a project.")
    def copies_example(self) -> bool:
        return self.value.kept.copies

    @described("The training examples that it was written from.")
    async def examples(self) -> list[Example]:
        return await _visible(self.reader, examples.Example, self.value.kept.examples)

    @strawberry.field
    async def executions(self) -> list[types.Execution]:
        return await _visible(self.reader, Execution, self.value.kept.executions)

    @strawberry.field
    async def knowledge(self) -> list[types.Knowledge]:
        return await _visible(self.reader, Knowledge, self.value.kept.knowledge)


@strawberry.type(description="A search for a change that makes a skill better. It publishes nothing.")
class Improvement(Wrapper[stored.Improvement]):
    id: strawberry.ID
    skill_id: strawberry.ID
    kind: ImprovementKind
    state: ImprovementState
    phase: ImprovementPhase = about("The one that it is in, or ended in.")
    project: str | None = about("Of the examples and runs that it read. Only tokens with this project see it.")
    base_version: str
    budget: int = about("The most runs of examples that it may pay for.")
    runner: str | None
    writer: str | None = about("The learning model.")
    requested_by: Actor
    started_at: datetime
    finished_at: datetime | None
    tokens_added: int | None = about("An estimate, at four bytes a token.")

    @strawberry.field
    def summary(self) -> str:
        return reports.summary_of(self.value)

    @described("The runs of examples that it has paid for. A result that was known already is not counted.")
    async def runs(self) -> int:
        paid = await self.reader.get(stored.ImprovementRuns, self.value.id)
        return paid.runs if paid else 0

    @described("The search chose its candidate by these, so they flatter it.")
    def validation(self) -> ExampleComparison | None:
        return self.reader.wrap(self.value.validation)

    @strawberry.field
    def held_out(self) -> ExampleComparison | None:
        return self.reader.wrap(self.value.held_out)

    @described("Those of its candidate, whether or not that was proposed.")
    def edits(self) -> list[ImprovementEdit]:
        return [self.reader.wrap(NumberedEdit(self.value, number)) for number in range(len(self.value.edits))]

    @strawberry.field
    async def proposal(self) -> types.Proposal | None:
        return await self.reader.load(Proposal, self.value.proposal_id)

    @described("Of the skill's eval cases, which are run once a gain is shown.")
    async def evaluation(self) -> types.Evaluation | None:
        return await self.reader.load(Evaluation, self.value.evaluation_id)


@strawberry.type(description="What `improveSkill` would do, and what it would cost at most.")
class ImprovementPlan:
    kind: ImprovementKind
    summary: str
    runner: str | None
    writer: str | None
    train: int = about("How many examples of each part it would use.")
    validation: int
    held_out: int
    most_runs: int
    most_questions: int = about("To the learning model.")
    most_cost_usd: float | None = about("Null if a price is not known. The spending limit may stop it far sooner.")

    @classmethod
    def of(cls, plan: Plan, cost: costs.Cost) -> "ImprovementPlan":
        return cls(
            kind=plan.kind,
            summary=costs.in_words(plan, cost),
            runner=plan.runner,
            writer=plan.writer,
            train=len(plan.train),
            validation=len(plan.validation),
            held_out=len(plan.held_out),
            most_runs=cost.runs,
            most_questions=cost.questions,
            most_cost_usd=cost.usd,
        )


@strawberry.type
class ProposalImprovement:
    value: strawberry.Private[Proposal]
    reader: strawberry.Private[Reader]

    @described("The search that found it. Its figures are of the base that it had then.")
    async def improvement(self) -> Improvement | None:
        return self.reader.wrap(await self.reader.batched(behind_proposals, self.value.id))
