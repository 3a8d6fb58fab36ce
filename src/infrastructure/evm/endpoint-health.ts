import type { z } from 'zod';
import { messageOf, Misconfigured, type Unavailable } from '../../application/errors.js';
import type { Logger } from '../../application/runtime.js';
import { backoff } from '../../domain/waiting.js';
import type { RpcEndpoint } from './rpc-endpoint.js';
import { EndpointDown, type RpcCall } from './rpc-error.js';
import { count } from './rpc-schemas.js';

const CHAIN_ID_TRUSTED_MS = 60_000;
/** Honest nodes differ by a block or two at any instant. */
const LAG_TOLERANCE = 2;

export interface HealthOptions {
  chainId: number;
  intervalMs: number;
  /** A lone endpoint has nothing to lag behind. */
  compareHeads: boolean;
  log: Logger;
}

/** An endpoint, and whether it may be used. After any failure it must prove its chain id again. */
export class MonitoredEndpoint {
  well = false;
  problem: Unavailable | null = null;
  head = 0;
  /** A height that every endpoint in good health has had time to reach. */
  expectedOfOthers = 0;

  private failingSince: number | null = null;
  private chainIdAt = 0;
  private nextProbeAt = 0;
  private probing: Promise<void> | null = null;

  constructor(
    private readonly endpoint: RpcEndpoint,
    private readonly options: HealthOptions,
  ) {}

  call<Result>(method: string, params: unknown[], schema: z.ZodType<Result>): Promise<Result> {
    return this.watch(() => this.endpoint.call(method, params, schema));
  }

  batch(calls: RpcCall[]): Promise<unknown[]> {
    return this.watch(() => this.endpoint.batch(calls));
  }

  private async watch<Result>(request: () => Promise<Result>): Promise<Result> {
    const startedAt = Date.now();
    try {
      const result = await request();
      // Not after a probe: a node can pass those and still fail the calls that matter.
      if (this.well && this.failingSince !== null) {
        this.failingSince = null;
        this.options.log.info(`${this.endpoint.alias} is well again`);
      }
      return result;
    } catch (error) {
      if (error instanceof EndpointDown) {
        this.fail(error);
        // One that passes probes and hangs on real calls must cost the others only a small share of their time.
        this.nextProbeAt += 5 * (Date.now() - startedAt);
      }
      throw error;
    }
  }

  probeIfDue(): void {
    if (Date.now() >= this.nextProbeAt) void this.probe();
  }

  probe(): Promise<void> {
    return (this.probing ??= this.check().finally(() => (this.probing = null)));
  }

  private async check(): Promise<void> {
    const { chainId, compareHeads, intervalMs } = this.options;
    try {
      if (!this.well || Date.now() - this.chainIdAt >= CHAIN_ID_TRUSTED_MS) {
        const actual = await this.endpoint.call('eth_chainId', [], count);
        if (actual !== chainId) {
          return this.fail(
            new Misconfigured(`${this.endpoint.alias} is on the wrong chain: chain id ${actual}, expected ${chainId}`),
          );
        }
        this.chainIdAt = Date.now();
      }
      if (compareHeads) {
        const head = await this.endpoint.call('eth_blockNumber', [], count);
        this.expectedOfOthers = Math.max(head - LAG_TOLERANCE, Math.min(this.head, head));
        this.head = head;
      }
      this.well = true;
      this.problem = null;
      this.nextProbeAt = Date.now() + (compareHeads ? intervalMs : CHAIN_ID_TRUSTED_MS);
    } catch (error) {
      this.fail(new EndpointDown(messageOf(error)));
    }
  }

  private fail(problem: Unavailable): void {
    const now = Date.now();
    const isNews = this.failingSince === null || (this.problem !== null && this.problem.name !== problem.name);
    if (isNews) this.options.log.warn(`Not using an endpoint: ${problem.message}`);
    this.failingSince ??= now;
    this.well = false;
    this.problem = problem;
    this.nextProbeAt = now + backoff(now - this.failingSince, this.options.intervalMs);
  }
}
