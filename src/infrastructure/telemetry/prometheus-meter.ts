import { setTimeout as sleep } from 'node:timers/promises';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Labels, LabelValues, Meter, Sample } from '../../application/telemetry.js';

/** Under Prometheus's default scrape timeout: a database that hangs must not hide the other metrics. */
const GAUGE_DEADLINE_MS = 4000;

export class PrometheusMeter implements Meter {
  private readonly registry = new Registry();
  readonly contentType = this.registry.contentType;

  constructor() {
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
  }

  counter<Values extends LabelValues>(name: string, help: string, labels: Values) {
    const counter = new Counter<string>({ name, help, labelNames: Object.keys(labels), registers: [this.registry] });
    // A series that starts at 1 hides its first event from increase().
    for (const series of everySeries(labels)) counter.inc(series, 0);
    return (series: Labels<Values>, by = 1) => counter.inc(series, by);
  }

  histogram<Values extends LabelValues>(name: string, help: string, labels: Values, buckets: number[]) {
    const histogram = new Histogram<string>({
      name,
      help,
      labelNames: Object.keys(labels),
      buckets,
      registers: [this.registry],
    });
    for (const series of everySeries(labels)) histogram.zero(series);
    return (series: Labels<Values>, value: number) => histogram.observe(series, value);
  }

  gauge(name: string, help: string, labelNames: string[], read: () => Promise<Sample[]>): void {
    new Gauge<string>({
      name,
      help,
      labelNames,
      registers: [this.registry],
      async collect() {
        const samples = await Promise.race([read().catch(() => []), sleep(GAUGE_DEADLINE_MS, [], { ref: false })]);
        this.reset();
        // A reset leaves a gauge with no labels at 0, which would read as good news.
        if (labelNames.length === 0) this.remove();
        for (const { labels = {}, value } of samples) this.set(labels, value);
      },
    });
  }

  scrape(): Promise<string> {
    return this.registry.metrics();
  }
}

function everySeries(labels: LabelValues): Record<string, string>[] {
  return Object.entries(labels).reduce<Record<string, string>[]>(
    (series, [name, values]) => series.flatMap((partial) => values.map((value) => ({ ...partial, [name]: value }))),
    [{}],
  );
}
