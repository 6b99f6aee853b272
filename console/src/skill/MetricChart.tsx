import {
  SkillMetricSeriesDocument,
  type Metric,
  type Resolution,
  type SkillMetricSeriesQuery,
} from "@living-skills/frontend-contract";
import { Bar, CartesianGrid, ComposedChart, Line, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";

import { useData } from "../data/reading";
import { Loaded } from "../parts";
import { isRate, METRICS, support } from "./metrics";
import { useSkillPlace } from "./place";

type Series = NonNullable<SkillMetricSeriesQuery["skill"]>;

const PERIOD_MS = { HOUR: 3_600_000, DAY: 86_400_000 };
const AXIS = { tick: { fill: "var(--muted)", fontSize: 12 }, tickLine: false, axisLine: false };

/** By period, the versions that begin in it: when published, or at their first run if that is earlier. */
function markers({ metricSeries: { points, resolution }, versions }: Series): Map<number, string[]> {
  const marks = new Map<number, string[]>();
  const first = Date.parse(points[0]?.start ?? "");
  for (const { version, publishedAt } of [...versions.nodes].reverse()) {
    const published = Math.floor((Date.parse(publishedAt) - first) / PERIOD_MS[resolution]);
    const ran = points.findIndex((point) => point.versions.includes(version));
    const period = ran < 0 ? published : Math.min(published, ran);
    if (period >= 0 && period < points.length) marks.set(period, [...(marks.get(period) ?? []), version]);
  }
  return marks;
}

interface Props {
  metric: Metric;
  resolution?: Resolution;
  version?: string;
  capability?: string;
}

export default function MetricChart({ resolution = "DAY", ...chosen }: Props) {
  const { id, asOf } = useSkillPlace();
  const query = useData(SkillMetricSeriesDocument, { id, asOf, resolution, ...chosen });
  return (
    <div className="metric-chart">
      <Loaded query={query}>{({ skill }) => skill && <Chart series={skill} metric={chosen.metric} />}</Loaded>
    </div>
  );
}

function Chart({ series, metric }: { series: Series; metric: Metric }) {
  const measure = METRICS[metric];
  const { points, resolution } = series.metricSeries;
  const rows = points.map(({ start, versions, metrics: { estimate } }) => ({
    start,
    versions,
    estimate,
    value: estimate.value,
    interval: estimate.low == null || estimate.high == null ? null : [estimate.low, estimate.high],
  }));
  if (rows.every((row) => row.value == null)) return <p className="muted">Nothing has been measured yet.</p>;

  // Days are days of UTC, which a local date would shift.
  const when = (start: unknown) =>
    new Date(String(start)).toLocaleString(undefined, {
      month: "short",
      day: "numeric",
      ...(resolution === "DAY" ? { timeZone: "UTC" } : { hour: "numeric" }),
    });
  return (
    <figure>
      <ComposedChart
        responsive
        width="100%"
        height={210}
        data={rows}
        margin={{ top: 28, right: 8 }}
        aria-label={`${measure.label} over time`}
      >
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis dataKey="start" tickFormatter={when} minTickGap={28} tickMargin={8} {...AXIS} />
        <YAxis
          width="auto"
          tickFormatter={(value: number) => measure.show(value)}
          {...(isRate(measure) && { domain: [0, 1], ticks: [0, 0.5, 1] })}
          {...AXIS}
        />
        <Bar
          dataKey="interval"
          fill="var(--accent)"
          fillOpacity={0.14}
          radius={5}
          maxBarSize={10}
          isAnimationActive={false}
        />
        <Line
          dataKey="value"
          stroke="var(--accent)"
          strokeWidth={2}
          dot={{ r: 3, fill: "var(--accent)" }}
          connectNulls
          isAnimationActive={false}
        />
        {[...markers(series)].map(([period, versions]) => (
          <ReferenceLine
            key={period}
            x={rows[period]?.start}
            position="start"
            ifOverflow="visible"
            stroke="var(--muted)"
            strokeDasharray="3 3"
            label={{
              value: versions.length > 2 ? `${versions[0]}…${versions.at(-1)}` : versions.join(", "),
              position: "top",
              offset: 13,
              className: "version-marker",
              fill: "var(--text)",
            }}
          />
        ))}
        <Tooltip
          cursor={{ stroke: "var(--line-strong)" }}
          isAnimationActive={false}
          content={({ label }) => {
            const row = rows.find(({ start }) => start === label);
            return (
              row && (
                <div className="chart-tip">
                  <small>{[when(row.start), ...row.versions].join(" · ")}</small>
                  <strong>{measure.show(row.value)}</strong>
                  <small>{support(measure, row.estimate)}</small>
                </div>
              )
            );
          }}
        />
      </ComposedChart>
      <figcaption>
        <small>
          By {resolution === "DAY" ? "day" : "hour"}, with 95% intervals. A dashed line marks a new version.
        </small>
      </figcaption>
    </figure>
  );
}
