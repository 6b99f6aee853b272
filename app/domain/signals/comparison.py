"""One version against another, and what an applied proposal did."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from app.domain.provenance.graph import links
from app.domain.signals import statistics
from app.domain.signals.metrics import Metric, Metrics, Shift, Trend, metrics_of, shift_in
from app.domain.signals.patterns import Association, Pattern, PatternKind, features_in, patterns_in, total_of
from app.domain.signals.totals import tables_of, version_totals_with_verdicts
from app.infra.store.view import View
from projections.executions import Execution
from projections.graph import Relation
from projections.nodes import NodeKind, split_key, version_id
from projections.proposals import Proposal
from projections.signals import FeatureTable
from projections.skills import SkillVersion

_CITED_RUNS = 50
_CITED_PATTERNS = 5
_TRENDS = {Trend.ROSE: "rose", Trend.FELL: "fell", Trend.NO_CLEAR_CHANGE: "did not clearly change"}


@dataclass(frozen=True)
class VersionComparison:
    base_version: str
    version: str
    before: Metrics
    after: Metrics

    def shift(self, metric: Metric) -> Shift:
        return shift_in(metric, self.before, self.after)

    @property
    def trend(self) -> Trend:
        return self.shift(Metric.SUCCESS_RATE).trend

    @property
    def summary(self) -> str:
        counts = (
            f"{self.after.succeeded:,} of {self.after.judged:,} runs succeeded in {self.version}, against "
            f"{self.before.succeeded:,} of {self.before.judged:,} in {self.base_version}"
        )
        if self.before.checked or self.after.checked:
            counts += ", beside model-judged runs that count as labels correct them"
        if self.trend is Trend.TOO_EARLY:
            return f"Too early to say: {counts}."
        change = self.shift(Metric.SUCCESS_RATE).difference
        value, low, high = (f"{100 * (x or 0):+.0f}" for x in (change.value, change.low, change.high))
        return f"Success {_TRENDS[self.trend]}: {counts} ({value} points; 95% interval {low} to {high})."


@dataclass(frozen=True)
class PatternShift:
    """How common a pattern was in the base version, and how common it is since."""

    pattern: Pattern
    shift: Shift


@dataclass(frozen=True)
class Effect:
    comparison: VersionComparison
    patterns: list[PatternShift]


class Pair(NamedTuple):
    skill_id: str
    base: str
    version: str
    capability: str | None = None


async def compare(
    view: View, skill_id: str, base: str, version: str, capability: str | None = None
) -> VersionComparison:
    return (await compare_all(view, [Pair(skill_id, base, version, capability)]))[0]


async def compare_all(view: View, pairs: Sequence[Pair]) -> list[VersionComparison]:
    sides = await version_totals_with_verdicts(
        view, [(one.skill_id, side) for one in pairs for side in (one.base, one.version)]
    )
    return [
        VersionComparison(base, version, metrics_of(before, base, capability), metrics_of(after, version, capability))
        for (_, base, version, capability), before, after in zip(pairs, sides[::2], sides[1::2], strict=True)
    ]


async def effect_of(view: View, proposal: Proposal) -> Effect | None:
    """None until it is applied, and for a new skill."""
    skill_id, version = proposal.skill_id, proposal.published_version
    published = await view.get(SkillVersion, version_id(skill_id, version)) if version else None
    if published is None or (base := published.previous_version) is None:
        return None
    before, after = await tables_of(view, [(skill_id, base), (skill_id, published.version)])
    cited = await cited_patterns(view, proposal)
    return Effect(await compare(view, skill_id, base, published.version), [_shift(one, before, after) for one in cited])


async def cited_patterns(view: View, proposal: Proposal) -> list[Pattern]:
    """The patterns that it was drafted for, or else those that at least half of its cited runs have."""
    edges = await view.page(links(NodeKind.PROPOSAL.key(proposal.id), Relation.CITES), _CITED_RUNS)
    found = await view.get_many(Execution, [split_key(edge.target)[1] for edge in edges.items])
    runs = [run for run in found.values() if run.skill_id == proposal.skill_id]
    if not runs:
        return []
    wanted = [(proposal.skill_id, version) for version in {run.version for run in runs}]
    tables = [table for tables in await tables_of(view, wanted) for table in tables]
    if proposal.pattern_ids:
        counted = features_in(tables)
        return [counted[key] for key in proposal.pattern_ids if key in counted]
    shared = Counter(key for run in runs if run.measures for key in run.measures.traits)
    return [one for one in patterns_in(tables) if 2 * shared[one.key] >= len(runs) and _is_relevant(one)][
        :_CITED_PATTERNS
    ]


def _is_relevant(pattern: Pattern) -> bool:
    return pattern.kind is not PatternKind.TRAJECTORY or pattern.association in (Association.STRONG, Association.LIKELY)


def _shift(pattern: Pattern, before: Sequence[FeatureTable], after: Sequence[FeatureTable]) -> PatternShift:
    shares = [
        statistics.share(
            sum(count.outcomes.executions for table in tables for count in table.counts if count.key == pattern.key),
            total_of(tables).executions,
        )
        for tables in (before, after)
    ]
    return PatternShift(pattern, Shift(shares[0], shares[1], min(share.sample_size for share in shares)))
