"""Metrics: as they stand, over time, and between versions."""

from datetime import datetime
from typing import Any

import strawberry

from app.api.graphql import types
from app.api.graphql.reader import Wrapper
from app.api.graphql.types.common import about, described
from app.domain.signals import comparison, metrics, series, statistics
from app.domain.signals.judged import JudgedRuns
from app.domain.signals.metrics import Metric, Trend
from projections.metrics import Resolution


@strawberry.type(description="A figure with its 95% interval. Each is null while the sample is too small to give it.")
class Estimate:
    value: float | None
    low: float | None
    high: float | None
    sample_size: int = about("What the figure is over: runs, steps, postconditions, items of evidence or cases.")

    @staticmethod
    def of(estimate: statistics.Estimate) -> "Estimate":
        return Estimate(**vars(estimate))


@strawberry.type
class MetricEstimate(Estimate):
    metric: Metric


def _figure(metric: Metric, description: str) -> Any:
    def resolve(root: Any) -> float | None:
        value: metrics.Metrics = root.value
        return value.estimate(metric).value

    return strawberry.field(resolver=resolve, description=description)


@strawberry.type(description="The runs that the judge model has read, and that have no other verdict but a label.")
class JudgedMetrics:
    executions: int = about("Those for which it cannot tell included.")
    succeeded: int
    failed: int
    success_rate: Estimate = about("By the judge's word alone.")
    labels: int = about("People's verdicts from the labelling queue, without those that cannot tell.")
    agreement: Estimate = about("With the labels, over the runs for which both could tell.")
    labels_needed: int = about("How many more it takes until every version's judged runs are in the success rate.")
    is_corrected: bool = about("The success rate includes judged runs, corrected for the judge's errors.")

    @staticmethod
    def of(whole: metrics.Metrics) -> "JudgedMetrics":
        runs = JudgedRuns.of(whole.totals)
        return JudgedMetrics(
            executions=round(runs.judged.samples),
            succeeded=round(runs.judged.part),
            failed=round(runs.judged.whole - runs.judged.part),
            success_rate=Estimate.of(statistics.share(runs.judged.part, runs.judged.whole)),
            labels=round(runs.labels.samples),
            agreement=Estimate.of(statistics.share(runs.agreed.part, runs.agreed.whole)),
            labels_needed=sum(one.labels_needed for one in whole.judged_by_version),
            is_corrected=bool(whole.checked),
        )


@strawberry.type(description="Signals from finished runs. A figure is null while its sample is empty.")
class Metrics(Wrapper[metrics.Metrics]):
    executions: int
    succeeded: int
    failed: int
    without_verdict: int = about("Unknown, abandoned and model-judged runs. They are in neither count above.")
    own_word: int = about("How many of the verdicts are the agent's own word.")
    steps: int
    tool_errors: int
    success_rate = _figure(Metric.SUCCESS_RATE, "succeeded / (succeeded + failed), unless `judged.isCorrected`.")
    failure_rate = _figure(Metric.FAILURE_RATE, "1 - successRate")
    tool_error_rate = _figure(Metric.TOOL_ERROR_RATE, "toolErrors / steps")
    mean_cost_usd = _figure(Metric.MEAN_COST_USD, "Over the runs whose cost is known.")
    mean_duration_ms = _figure(Metric.MEAN_DURATION_MS, "Over the runs whose duration is known.")
    mean_steps = _figure(Metric.MEAN_STEPS, "The mean length of a trajectory.")
    retry_rate = _figure(Metric.RETRY_RATE, "Steps that were retries, over all steps.")
    postcondition_failure_rate = _figure(Metric.POSTCONDITION_FAILURE_RATE, "Failed, over those that were checked.")
    evidence_completeness = _figure(Metric.EVIDENCE_COMPLETENESS, "Attached, over what the contract required.")
    evaluation_pass_rate = _figure(Metric.EVALUATION_PASS_RATE, "Eval cases that passed, over those that ran.")
    knowledge_reuse_rate = _figure(Metric.KNOWLEDGE_REUSE_RATE, "Runs that used knowledge, over all runs.")

    @strawberry.field
    def judged(self) -> JudgedMetrics:
        return JudgedMetrics.of(self.value)

    @described("One metric with its interval and sample size.")
    def estimate(self, metric: Metric) -> Estimate:
        return Estimate.of(self.value.estimate(metric))

    @described("All eleven, with their intervals and sample sizes.")
    def estimates(self) -> list[MetricEstimate]:
        return [MetricEstimate(metric=metric, **vars(self.value.estimate(metric))) for metric in Metric]


@strawberry.type(description="The runs that ended in one period.")
class MetricPoint(Wrapper[series.Point]):
    start: datetime
    versions: list[str] = about("The versions that ran in it.")

    @strawberry.field
    def metrics(self) -> Metrics:
        return self.reader.wrap(self.value.metrics)


@strawberry.type
class MetricSeries(Wrapper[series.Series]):
    resolution: Resolution

    @described("Periods of UTC in a row, oldest first. One with no runs is there too.")
    def points(self) -> list[MetricPoint]:
        return list(map(self.reader.wrap, self.value.points))

    @described("The versions published in these periods, oldest first: a chart's markers.")
    def published(self) -> list[types.SkillVersion]:
        return list(map(self.reader.wrap, self.value.published))


@strawberry.type(description="One figure in two versions.")
class Shift:
    before: Estimate
    after: Estimate
    difference: Estimate = about("After minus before.")
    trend: Trend = about("It rose or fell only if the difference's interval leaves out zero.")

    @staticmethod
    def parts(shift: metrics.Shift) -> dict[str, Any]:
        estimates = {name: getattr(shift, name) for name in ("before", "after", "difference")}
        return {"trend": shift.trend, **{name: Estimate.of(value) for name, value in estimates.items()}}


@strawberry.type
class MetricShift(Shift):
    metric: Metric


@strawberry.type(description="Two versions' runs. They may have met different tasks, so this is no experiment.")
class VersionComparison(Wrapper[comparison.VersionComparison]):
    base_version: str
    version: str
    trend: Trend = about("Of the success rate.")
    summary: str

    @strawberry.field
    def before(self) -> Metrics:
        return self.reader.wrap(self.value.before)

    @strawberry.field
    def after(self) -> Metrics:
        return self.reader.wrap(self.value.after)

    @described("All eleven metrics.")
    def shifts(self) -> list[MetricShift]:
        return [MetricShift(metric=metric, **Shift.parts(self.value.shift(metric))) for metric in Metric]
