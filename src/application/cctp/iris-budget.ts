import { expiryOf, type Grant } from '../../domain/cctp/rate-window.js';
import type { CctpContext } from './context.js';
import type { IrisFailure } from './iris.js';

/** Keeps requests inside Iris's limit, because one request too many blocks all of them for minutes. */
export class IrisBudget {
  private grants: Grant[] = [];
  private blockedUntil = 0;

  constructor(private readonly context: Pick<CctpContext, 'clock' | 'log' | 'polling' | 'cooldown' | 'metrics'>) {}

  async isCoolingDown(): Promise<boolean> {
    const now = this.context.clock.now();
    return now < this.blockedUntil || (await this.context.cooldown.current(now)) !== null;
  }

  /** How many requests may start now. */
  room(): number {
    const now = this.context.clock.now();
    this.grants = this.grants.filter((grant) => expiryOf(grant) > now);
    return now < this.blockedUntil ? 0 : Math.max(0, this.context.polling.requestsPerSecond - this.grants.length);
  }

  msUntilRoom(): number {
    const soonest = this.grants.reduce((earliest, grant) => Math.min(earliest, expiryOf(grant)), Infinity);
    return this.room() > 0 ? 0 : Math.max(1, soonest - this.context.clock.now());
  }

  async spend<Answer extends { kind: string }>(
    request: () => Promise<Answer | IrisFailure>,
  ): Promise<Answer | IrisFailure> {
    const { clock } = this.context;
    const grant: Grant = { startedAt: clock.now(), endedAt: null };
    this.grants.push(grant);
    const answer = await request();
    grant.endedAt = clock.now();
    const result = (['not_found', 'rate_limited', 'error'] as const).find((kind) => kind === answer.kind) ?? 'ok';
    this.context.metrics.iris({ result });
    if ('retryAfterMs' in answer) await this.coolDown(answer.retryAfterMs ?? this.context.polling.cooldownMs);
    return answer;
  }

  private async coolDown(ms: number): Promise<void> {
    const now = this.context.clock.now();
    // Requests that were on their way all get the same answer.
    if (now >= this.blockedUntil) this.context.log.warn(`Rate limited by Circle API, backing off ${ms / 1000}s`);
    this.blockedUntil = Math.max(this.blockedUntil, now + ms);
    await this.context.cooldown.extend({ since: now, until: this.blockedUntil });
  }
}
