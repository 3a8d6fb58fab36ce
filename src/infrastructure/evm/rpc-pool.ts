import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import { messageOf, Misconfigured, Unavailable } from '../../application/errors.js';
import type { LogFields, Logger } from '../../application/runtime.js';
import type { Meter } from '../../application/telemetry.js';
import { backoff } from '../../domain/waiting.js';
import { HttpClient } from '../http-client.js';
import { systemClock } from '../system-clock.js';
import type { Priority } from './pacer.js';
import { RPC_RESULTS, RpcEndpoint } from './rpc-endpoint.js';
import {
  EndpointDown,
  isThrottled,
  isUnsupported,
  revertOf,
  type RpcCall,
  RpcRefusal,
  THROTTLE_STEPS,
} from './rpc-error.js';
import { count } from './rpc-schemas.js';

const MAX_RPC_REPLY_BYTES = 64 * 1024 * 1024;
const LONGEST_THROTTLE_STEP_MS = 250;

export interface RpcPoolOptions {
  chainId: number;
  /** The endpoints' URLs are listed in failover order. */
  urls: string[];
  /** Our signed calls are broadcast to these endpoints in place of `urls`. They get no other request. */
  privateUrls?: string[];
  timeoutMs: number;
  intervalMs: number;
  /** Each endpoint gets at most this many calls a second. If no rate is set, one is learned from refusals. */
  ratePerSecond?: number;
  /** The pool's calls have this priority when an endpoint is at its rate limit. The default is `relay`. */
  priority?: Priority;
  /** The chain's name tells endpoints apart in logs when there are several chains. */
  name?: string;
  meter?: Meter;
}

/** A node is a single endpoint, for work whose answers must agree with each other. */
export type RpcNode = Pick<MonitoredEndpoint, 'batch'>;

/**
 * Pools a chain's endpoints. A call goes to the first healthy one, and to the next if that fails. An endpoint is unused
 * while it is down, on the wrong chain or behind the others. It is asked last while its queue is long, or after it has
 * refused what another endpoint then did. Only calls start the probes of health, so an idle pool asks nothing.
 */
export class RpcPool {
  readonly chainId: number;
  readonly intervalMs: number;
  /** Private endpoints are never probed or read from: Flashbots Protect answers some reads wrongly on purpose. */
  readonly privateEndpoints: Pick<RpcEndpoint, 'call'>[];
  private readonly http: HttpClient;
  private readonly endpoints: MonitoredEndpoint[];

  constructor(options: RpcPoolOptions, log: Logger) {
    const { chainId, urls, privateUrls = [], timeoutMs, intervalMs, ratePerSecond, priority, name, meter } = options;
    this.chainId = chainId;
    this.intervalMs = intervalMs;
    this.http = new HttpClient({ timeoutMs, maxReplyBytes: MAX_RPC_REPLY_BYTES });
    const health = { chainId, intervalMs, compareHeads: urls.length > 1, log };
    const labels = { chain_id: [String(chainId)], endpoint: urls.map((_url, at) => `${at + 1}`), result: RPC_RESULTS };
    const help = 'JSON-RPC calls, by endpoint in failover order and by result';
    const count = meter?.counter('xrelay_rpc_requests_total', help, labels);
    const endpointAt = (url: string, kind: string, label: string, index: number) =>
      new RpcEndpoint(`${kind} endpoint ${index + 1}${name ? ` of ${name}` : ''}`, url, this.http, {
        priority,
        ratePerSecond,
        count: (result) => count?.({ chain_id: String(chainId), endpoint: `${label}${index + 1}`, result }),
      });
    this.endpoints = urls.map((url, index) => new MonitoredEndpoint(endpointAt(url, 'RPC', '', index), health));
    this.privateEndpoints = privateUrls.map((url, index) => endpointAt(url, 'Private', 'private ', index));
  }

  /** Makes a call, and waits out a short rate limit. `skip` starts at a later endpoint, for a second opinion. */
  async call<Result>(method: string, params: unknown[], schema: z.ZodType<Result>, skip = 0): Promise<Result> {
    for (const steps of THROTTLE_STEPS) {
      try {
        return await this.failOver(method, (endpoint) => endpoint.call(method, params, schema), skip);
      } catch (error) {
        if (!isThrottled(error)) throw error;
        await sleep(steps * Math.min(this.intervalMs, LONGEST_THROTTLE_STEP_MS));
      }
    }
    return this.failOver(method, (endpoint) => endpoint.call(method, params, schema), skip);
  }

  /** Tries a call that the caller can do without, on one endpoint. Its failure is not held against that endpoint. */
  async tryCall<Result>(method: string, params: unknown[], schema: z.ZodType<Result>): Promise<Result> {
    const [first] = await this.usable();
    if (!first) throw this.outage();
    return first.endpoint.call(method, params, schema);
  }

  /** Runs `work` on one endpoint after another until it succeeds, starting `skip` places on. */
  onOne<Result>(work: (node: RpcNode) => Promise<Result>, skip = 0): Promise<Result> {
    return this.failOver('batches', work, skip);
  }

  private async failOver<Result>(
    kind: string,
    work: (endpoint: MonitoredEndpoint) => Promise<Result>,
    skip: number,
  ): Promise<Result> {
    const usable = await this.usable();
    const lastResorts = usable.length > 1 ? usable.filter((endpoint) => endpoint.isLastResort(kind)) : [];
    const preferred = usable.filter((endpoint) => !lastResorts.includes(endpoint));
    const start = skip % (preferred.length || 1);
    const failures = new Map<MonitoredEndpoint, unknown>();
    for (const endpoint of [...preferred.slice(start), ...preferred.slice(0, start), ...lastResorts]) {
      try {
        const result = await work(endpoint);
        for (const [refuser, error] of failures)
          if (error instanceof RpcRefusal || isThrottled(error)) refuser.demote(kind);
        return result;
      } catch (error) {
        // A revert is the chain's answer. Any other error may be this node's alone.
        if (error instanceof RpcRefusal && revertOf(error.body)) throw error;
        failures.set(endpoint, error);
      }
    }
    // A caller may take a refusal for a fact about the chain, so one is thrown only if every endpoint refused.
    const errors = [...failures.values()];
    throw (
      errors.findLast((error) => error instanceof EndpointDown) ??
      errors.findLast((error) => !(error instanceof RpcRefusal)) ??
      errors.findLast((error) => error instanceof RpcRefusal && !isUnsupported(error.body)) ??
      errors.at(-1)
    );
  }

  /** Makes the same call on every healthy endpoint. */
  async callAll<Result>(method: string, params: unknown[], schema: z.ZodType<Result>): Promise<Promise<Result>[]> {
    return (await this.usable()).map((endpoint) => endpoint.call(method, params, schema));
  }

  /** Throws Misconfigured if every endpoint is on another chain. An endpoint that is only down throws nothing. */
  async verify(): Promise<void> {
    await Promise.all(this.endpoints.map((endpoint) => endpoint.probe()));
    const outage = this.outage();
    if (outage instanceof Misconfigured) throw outage;
  }

  close(): Promise<void> {
    return this.http.close();
  }

  private async usable(): Promise<MonitoredEndpoint[]> {
    for (const endpoint of this.endpoints) endpoint.probeIfDue();
    if (!this.endpoints.some(({ healthy }) => healthy)) await this.firstRecovery();
    const healthy = this.endpoints.filter((endpoint) => endpoint.healthy);
    if (healthy.length === 0) throw this.outage();
    const expected = Math.max(...healthy.map((endpoint) => endpoint.expectedOfOthers));
    return healthy.filter((endpoint) => !endpoint.isBehind(expected));
  }

  /** Resolves when one endpoint has passed a probe, or all have failed it. */
  private firstRecovery(): Promise<void> {
    return new Promise((resolve) => {
      const probes = this.endpoints.map(async (endpoint) => {
        await endpoint.probe();
        if (endpoint.healthy) resolve();
      });
      void Promise.all(probes).then(() => resolve());
    });
  }

  private outage(): Unavailable {
    const problems = this.endpoints.map(({ problem }) => problem);
    const message = problems.flatMap((problem) => problem?.message ?? []).join('; ');
    const isMisconfigured = problems.every((problem) => problem instanceof Misconfigured);
    return isMisconfigured ? new Misconfigured(message) : new Unavailable(message);
  }
}

const CHAIN_ID_TRUSTED_MS = 60_000;
/** Honest nodes differ by a block or two at any instant. */
const LAG_TOLERANCE = 2;

/** Comparing heads may use up this share of an endpoint's rate. */
const PROBE_SHARE = 0.05;
/** An endpoint is asked last if its rate limit would make a call wait longer than this. */
const BUSY_MS = 500;
const DEMOTED_INTERVALS = 10;

interface HealthOptions extends Pick<RpcPoolOptions, 'chainId' | 'intervalMs'> {
  /** Heads are compared only among several endpoints, because a lone one has nothing to lag behind. */
  compareHeads: boolean;
  log: Logger;
}

/** Tracks whether an endpoint is healthy. After any failure, the endpoint must prove its chain id again. */
class MonitoredEndpoint {
  healthy = false;
  problem: Unavailable | null = null;
  head = 0;
  /** This endpoint reached this block number long enough ago that every healthy endpoint should have it too. */
  expectedOfOthers = 0;

  private failingSince: number | null = null;
  private chainIdAt = 0;
  private headAt = 0;
  private lags = false;
  private nextProbeAt = 0;
  private probing: Promise<void> | null = null;
  private readonly demotedUntil = new Map<string, number>();

  constructor(
    readonly endpoint: RpcEndpoint,
    private readonly options: HealthOptions,
  ) {}

  call<Result>(method: string, params: unknown[], schema: z.ZodType<Result>): Promise<Result> {
    return this.watch(() => this.endpoint.call(method, params, schema));
  }

  batch(calls: RpcCall[]): Promise<unknown[]> {
    return this.watch(() => this.endpoint.batch(calls));
  }

  /** A rate-limited endpoint is seldom asked for its height, so its lag is judged only from a fresh answer. */
  isBehind(expected: number): boolean {
    const isFresh = this.endpoint.rate === Infinity || systemClock.now() - this.headAt <= this.options.intervalMs;
    return (this.lags = this.head < expected && (isFresh || this.lags));
  }

  /** Notes that another endpoint did a kind of work that this one refused. */
  demote(work: string): void {
    this.demotedUntil.set(work, systemClock.now() + DEMOTED_INTERVALS * this.options.intervalMs);
  }

  /** Says whether to ask this endpoint last, because it is busy or has lately refused this kind of work. */
  isLastResort(work: string): boolean {
    return this.endpoint.delayMs > BUSY_MS || systemClock.now() < (this.demotedUntil.get(work) ?? 0);
  }

  private async watch<Result>(request: () => Promise<Result>): Promise<Result> {
    const startedAt = systemClock.now();
    try {
      const result = await request();
      // Only a real call ends an outage, because a node can pass probes and still fail the calls that matter.
      if (this.healthy && this.failingSince !== null) {
        this.failingSince = null;
        this.options.log.info(this.logFields, `${this.endpoint.alias} is well again`);
      }
      return result;
    } catch (error) {
      if (error instanceof EndpointDown && !error.throttled) {
        this.fail(error);
        // An endpoint that passes probes and hangs on real calls must take only a small share of the callers' time.
        this.nextProbeAt += 5 * (systemClock.now() - startedAt);
      }
      throw error;
    }
  }

  probeIfDue(): void {
    if (systemClock.now() >= this.nextProbeAt) void this.probe();
  }

  probe(): Promise<void> {
    return (this.probing ??= this.check().finally(() => (this.probing = null)));
  }

  private async check(): Promise<void> {
    const { chainId, compareHeads, intervalMs } = this.options;
    const probeEveryMs = Math.max(intervalMs, 1000 / (PROBE_SHARE * this.endpoint.rate));
    // All endpoints fall due on the same ticks. On a fast chain, the one that was asked a second earlier would seem to lag.
    const lastTick = Math.floor(systemClock.now() / intervalMs) * intervalMs;
    try {
      if (!this.healthy || systemClock.now() - this.chainIdAt >= CHAIN_ID_TRUSTED_MS) {
        const actual = await this.endpoint.call('eth_chainId', [], count);
        if (actual !== chainId) {
          const problem = `${this.endpoint.alias} is on the wrong chain: chain id ${actual}, expected ${chainId}`;
          return this.fail(new Misconfigured(problem));
        }
        this.chainIdAt = systemClock.now();
      }
      if (compareHeads) {
        const head = await this.endpoint.call('eth_blockNumber', [], count);
        this.expectedOfOthers = Math.max(head - LAG_TOLERANCE, Math.min(this.head, head));
        this.head = head;
        this.headAt = systemClock.now();
      }
      this.healthy = true;
      this.problem = null;
      this.nextProbeAt = compareHeads ? lastTick + probeEveryMs : systemClock.now() + CHAIN_ID_TRUSTED_MS;
    } catch (error) {
      if (isThrottled(error) && this.healthy) this.nextProbeAt = systemClock.now() + probeEveryMs;
      else this.fail(new EndpointDown(messageOf(error)));
    }
  }

  private get logFields(): LogFields {
    return { chainId: this.options.chainId, endpoint: this.endpoint.alias };
  }

  private fail(problem: Unavailable): void {
    const now = systemClock.now();
    const isNews = this.failingSince === null || (this.problem !== null && this.problem.name !== problem.name);
    if (isNews) this.options.log.warn({ ...this.logFields, err: problem }, `Not using an endpoint: ${problem.message}`);
    this.failingSince ??= now;
    this.healthy = false;
    this.problem = problem;
    this.nextProbeAt = now + backoff(now - this.failingSince, this.options.intervalMs);
  }
}
