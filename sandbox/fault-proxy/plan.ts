import type { Outcome } from './http-front.js';

/** What a hosted provider's plan and distance do to every request. */
export interface Plan {
  /** The round trip that is added to each request. */
  latencyMs?: number;
  /** The most calls that are answered in any second. Each call of a batch counts. */
  callsPerSecond?: number;
  /** What a call over that limit gets. Default: HTTP 429. */
  refusal?: Outcome;
}

export class Meter {
  refused = 0;
  private answeredAt: number[] = [];

  constructor(readonly plan: Plan = {}) {}

  /** For each call of a request, its refusal or null. An HTTP refusal takes the whole request. */
  admit(calls: number): (Outcome | null)[] {
    const { callsPerSecond = Infinity, refusal = { http: { status: 429, body: 'Too Many Requests' } } } = this.plan;
    if (callsPerSecond === Infinity) return Array<null>(calls).fill(null);
    const now = performance.now();
    this.answeredAt = this.answeredAt.filter((at) => now - at < 1000);
    const room = callsPerSecond - this.answeredAt.length;
    const admitted = calls <= room ? calls : 'error' in refusal ? room : 0;
    this.answeredAt.push(...Array<number>(admitted).fill(now));
    this.refused += calls - admitted;
    return Array.from({ length: calls }, (_, index) => (index < admitted ? null : refusal));
  }
}
