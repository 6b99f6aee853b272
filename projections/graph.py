"""The edges of the provenance graph. Each points from a thing to what it came from or is about."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from projections.documents import Change, Document, compound_id, create, ensure, record
from projections.events import Event
from projections.executions import ExecutionFact, ExecutionFinished, ExecutionStarted, HintOffered
from projections.knowledge import (
    KnowledgeJudged,
    KnowledgeOutcome,
    KnowledgeProposed,
    KnowledgeRestated,
    KnowledgeUsed,
    ReuseEffect,
    ReuseFact,
)
from projections.nodes import NodeKind, capability_id, version_id
from projections.proposals import SkillApplied, SkillProposed, SkillRejected
from projections.skills import SkillPublished


class Relation(StrEnum):
    VERSION_OF = "version_of"
    FOLLOWS = "follows"
    RESTORES = "restores"
    PROVIDES = "provides"
    RESULTS_FROM = "results_from"
    PUBLISHED_BY = "published_by"
    RAN = "ran"
    EXERCISED = "exercised"
    PART_OF = "part_of"
    RUN_BY = "run_by"
    WAS_OFFERED = "was_offered"
    USED = "used"
    SUPPORTS = "supports"
    CONTRADICTS = "contradicts"
    ATTACHED = "attached"
    ABOUT = "about"
    LEARNED_FROM = "learned_from"
    REMEMBERED_BY = "remembered_by"
    JUDGED_BY = "judged_by"
    CHANGES = "changes"
    CITES = "cites"
    DRAWS_ON = "draws_on"
    PROPOSED_BY = "proposed_by"
    DECIDED_BY = "decided_by"


@record
class Edge(Document):
    collection = "edges"
    indexes = (("source", "relation", "_id"), ("target", "relation", "_id"))

    source: str
    relation: Relation
    target: str


Link = tuple[str, Relation, str]


def edge_id(source: str, relation: Relation, target: str) -> str:
    return compound_id(source, relation, target)


def project(event: Event) -> Iterator[Change[Any]]:
    # The same person may judge one item many times. Every other link is made once.
    change = ensure if isinstance(event.fact, KnowledgeJudged) else create
    # So that counts of edges keep to the projects that the caller may see. A run never leaves its project.
    project = event.fact.project if isinstance(event.fact, ExecutionFact | ReuseFact) else None
    for source, relation, target in _links(event):
        id = edge_id(source, relation, target)
        yield change(Edge(id=id, source=source, relation=relation, target=target, project=project))


def _links(event: Event) -> Iterator[Link]:
    fact = event.fact
    subject, actor = fact.subject(), NodeKind.ACTOR.key(event.actor.name)
    match fact:
        case SkillPublished():
            yield from _version_links(fact, actor)
        case ExecutionStarted():
            yield subject, Relation.RAN, _version(fact.skill, fact.version)
            yield subject, Relation.RUN_BY, actor
            if fact.parent:
                yield subject, Relation.PART_OF, fact.cause()
            if fact.capability:
                yield subject, Relation.EXERCISED, _capability(fact.skill, fact.capability)
        case HintOffered():
            yield subject, Relation.WAS_OFFERED, NodeKind.KNOWLEDGE.key(fact.knowledge)
        case KnowledgeUsed():
            yield fact.cause(), Relation.USED, subject
        case KnowledgeOutcome() if fact.effect is not ReuseEffect.NO_EFFECT:
            yield (
                fact.cause(),
                Relation.SUPPORTS if fact.effect is ReuseEffect.HELPED else Relation.CONTRADICTS,
                subject,
            )
        case ExecutionFinished():
            yield from ((subject, Relation.ATTACHED, evidence) for evidence in fact.evidence())
        case KnowledgeProposed():
            yield subject, Relation.REMEMBERED_BY, actor
            yield from ((subject, Relation.LEARNED_FROM, run) for run in fact.evidence())
            if fact.skill:
                yield subject, Relation.ABOUT, NodeKind.SKILL.key(fact.skill)
            if fact.skill and fact.capability:
                yield subject, Relation.ABOUT, _capability(fact.skill, fact.capability)
        case KnowledgeRestated():
            yield from ((subject, Relation.LEARNED_FROM, run) for run in fact.evidence())
        case KnowledgeJudged():
            yield subject, Relation.JUDGED_BY, actor
        case SkillProposed():
            yield subject, Relation.CHANGES, _version(fact.skill, fact.base_version)
            yield subject, Relation.PROPOSED_BY, actor
            yield from ((subject, Relation.CITES, NodeKind.EXECUTION.key(id)) for id in fact.executions)
            yield from ((subject, Relation.DRAWS_ON, NodeKind.KNOWLEDGE.key(id)) for id in fact.knowledge)
        case SkillApplied() | SkillRejected():
            yield subject, Relation.DECIDED_BY, actor


def _version_links(fact: SkillPublished, actor: str) -> Iterator[Link]:
    version = _version(fact.skill, fact.version)
    yield version, Relation.VERSION_OF, fact.subject()
    yield version, Relation.PUBLISHED_BY, actor
    for capability in fact.release.capabilities:
        yield version, Relation.PROVIDES, _capability(fact.skill, capability)
    if fact.previous and fact.becomes_current:
        yield version, Relation.FOLLOWS, _version(fact.skill, fact.previous)
    if fact.restores:
        yield version, Relation.RESTORES, _version(fact.skill, fact.restores)
    if fact.proposal:
        yield version, Relation.RESULTS_FROM, NodeKind.PROPOSAL.key(fact.proposal)


def _version(skill: str, version: str) -> str:
    return NodeKind.VERSION.key(version_id(skill, version))


def _capability(skill: str, capability: str) -> str:
    return NodeKind.CAPABILITY.key(capability_id(skill, capability))
