"""Each test here lists a history, calls a rule, and expects events, no change or a refusal.

The history is folded by the product's own folds, so no server and no database is needed.
"""

from datetime import UTC, datetime, timedelta

from living_skills.enums import Role
from living_skills.packages.contract import Contract
from projections.catalog import fold
from projections.events import Actor, Event
from projections.executions import ExecutionStarted
from projections.knowledge import KnowledgeProposed, Statement
from projections.skills import Release, SkillPublished

START = datetime(2026, 3, 10, 12, tzinfo=UTC)
MINUTE = timedelta(minutes=1)

# For a fact that everyone in the workspace may see.
SHARED = {"project": None, "owner": None}

AGENT = Actor(name="coder", role=Role.AGENT)
OTHER_AGENT = Actor(name="ci", role=Role.AGENT)
ANA = Actor(name="ana", role=Role.OPERATOR)
BEN = Actor(name="ben", role=Role.OPERATOR)


class History:
    """A workspace's log. The first event is recorded at START, and each other a minute after the one before."""

    def __init__(self, *facts):
        self.events = []
        self.then(*facts)

    def then(self, *facts, by=AGENT):
        for fact in facts:
            before = len(self.events)
            at = START + before * MINUTE
            self.events.append(
                Event(workspace="acme", position=before + 1, recorded_at=at, actor=by, source="test", fact=fact)
            )
        return self

    def all(self, kind):
        return list(fold(kind, self.events).values())

    def the(self, kind):
        [only] = self.all(kind)
        return only

    # A rule that looks documents up by id takes the history itself as its `state`.
    async def get(self, kind, id):
        return fold(kind, self.events).get(id)

    async def get_many(self, kind, ids):
        found = fold(kind, self.events)
        return {id: found[id] for id in ids if id in found}


def types(facts):
    return [fact.type for fact in facts]


def published(version="1.0.0", *, skill="deploy", previous=None, **terms):
    contract = Contract.model_validate(terms)
    release = Release(
        digest=f"{skill}-{version}",
        name=skill,
        description="",
        legacy=False,
        capabilities=[capability.id for capability in contract.capabilities],
        contract=contract.model_dump(mode="json"),
        header={},
        warnings=(),
    )
    return SkillPublished(skill=skill, version=version, previous=previous, release=release)


def started(id="run", *, skill="deploy", **more):
    return ExecutionStarted(
        execution=id, skill=skill, version="1.0.0", digest="d", version_basis="stated", **SHARED | more
    )


def remembered(id="tip", *, tools=(), **more):
    statement = Statement(text="Migrate before you deploy.", context={}, fingerprint=id, tools=tools)
    return KnowledgeProposed(knowledge=id, skill="deploy", content=statement, **SHARED | more)
