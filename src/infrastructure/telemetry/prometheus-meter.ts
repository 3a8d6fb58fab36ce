import { setTimeout as sleep } from 'node:timers/promises';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Labels, LabelValues, Meter, Sample } from '../../application/telemetry.js';

/** A gauge gives up before Prometheus's scrape does, so that a hung database cannot hide the other metrics. */
const GAUGE_DEADLINE_MS = 4000;

type Options = { name: string; help: string; labelNames: string[]; buckets?: number[]; registers?: Registry[] };

export class PrometheusMeter implements Meter {
  private readonly registry = new Registry();
  private readonly reads = new Map<string, (() => Promise<Sample[]>)[]>();
  readonly contentType = this.registry.contentType;

  constructor() {
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
  }

  counter<Values extends LabelValues>(name: string, help: string, labels: Values) {
    const counter = this.once(Counter<string>, { name, help, labelNames: Object.keys(labels) });
    // A series that starts at 1 hides its first event from increase().
    for (const series of everySeries(labels)) counter.inc(series, 0);
    return (series: Labels<Values>, by = 1) => counter.inc(series, by);
  }

  histogram<Values extends LabelValues>(name: string, help: string, labels: Values, buckets: number[]) {
    const histogram = this.once(Histogram<string>, { name, help, labelNames: Object.keys(labels), buckets });
    for (const series of everySeries(labels)) histogram.zero(series);
    return (series: Labels<Values>, value: number) => histogram.observe(series, value);
  }

  gauge(name: string, help: string, labelNames: string[], read: () => Promise<Sample[]>): void {
    const reads = this.reads.get(name) ?? [];
    this.reads.set(name, reads);
    if (reads.push(read) > 1) return;
    new Gauge<string>({
      name,
      help,
      labelNames,
      registers: [this.registry],
      async collect() {
        const deadline = sleep(GAUGE_DEADLINE_MS, [], { ref: false });
        const samples = await Promise.all(reads.map((each) => Promise.race([each().catch(() => []), deadline])));
        this.reset();
        // A reset leaves a gauge with no labels at 0, which would read as good news.
        if (labelNames.length === 0) this.remove();
        for (const { labels = {}, value } of samples.flat()) this.set(labels, value);
      },
    });
  }

  scrape(): Promise<string> {
    return this.registry.metrics();
  }

  /** Each chain declares the same metrics, with label values of its own. */
  private once<Metric>(Kind: new (options: Options) => Metric, options: Options): Metric {
    const known = this.registry.getSingleMetric(options.name) as Metric | undefined;
    return known ?? new Kind({ ...options, registers: [this.registry] });
  }
}

function everySeries(labels: LabelValues): Record<string, string>[] {
  return Object.entries(labels).reduce<Record<string, string>[]>(
    (series, [name, values]) => series.flatMap((partial) => values.map((value) => ({ ...partial, [name]: value }))),
    [{}],
  );
}
