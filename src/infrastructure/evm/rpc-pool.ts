import type { z } from 'zod';
import { Misconfigured, Unavailable } from '../../application/errors.js';
import type { Logger } from '../../application/runtime.js';
import type { Meter } from '../../application/telemetry.js';
import { HttpClient } from '../http-client.js';
import { MonitoredEndpoint } from './endpoint-health.js';
import { RPC_RESULTS, RpcEndpoint, type RpcResult } from './rpc-endpoint.js';
import { revertOf, RpcRefusal } from './rpc-error.js';

const MAX_RPC_REPLY_BYTES = 64 * 1024 * 1024;

export interface RpcPoolOptions {
  chainId: number;
  /** In failover order. */
  urls: string[];
  timeoutMs: number;
  intervalMs: number;
  /** For logs, where there is more than one chain. */
  name?: string;
  meter?: Meter;
}

/** One endpoint, for work whose answers must agree with each other. */
export type RpcNode = Pick<MonitoredEndpoint, 'batch'>;

/** One chain's endpoints. Calls go to the first that is well; an idle pool makes no call at all. */
export class RpcPool {
  readonly chainId: number;
  private readonly http: HttpClient;
  private readonly endpoints: MonitoredEndpoint[];

  constructor({ chainId, urls, timeoutMs, intervalMs, name, meter }: RpcPoolOptions, log: Logger) {
    this.chainId = chainId;
    this.http = new HttpClient({ timeoutMs, maxReplyBytes: MAX_RPC_REPLY_BYTES });
    const health = { chainId, intervalMs, compareHeads: urls.length > 1, log };
    const count = meter?.counter(
      'xrelay_rpc_requests_total',
      'JSON-RPC calls, by endpoint in failover order and by result',
      {
        chain_id: [String(chainId)],
        endpoint: urls.map((_url, index) => String(index + 1)),
        result: RPC_RESULTS,
      },
    );
    this.endpoints = urls.map((url, index) => {
      const counted = (result: RpcResult) =>
        count?.({ chain_id: String(chainId), endpoint: String(index + 1), result });
      return new MonitoredEndpoint(
        new RpcEndpoint(`RPC endpoint ${index + 1}${name ? ` of ${name}` : ''}`, url, this.http, counted),
        health,
      );
    });
  }

  async call<Result>(method: string, params: unknown[], schema: z.ZodType<Result>): Promise<Result> {
    let failure: unknown;
    for (const endpoint of await this.usable()) {
      try {
        return await endpoint.call(method, params, schema);
      } catch (error) {
        // A revert is the chain's answer. Any other error may be this node's alone.
        if (error instanceof RpcRefusal && revertOf(error.body)) throw error;
        failure = error;
      }
    }
    throw failure;
  }

  /** Runs `work` on one endpoint after another until it succeeds. `skip` starts further on, for a second opinion. */
  async onOne<Result>(work: (node: RpcNode) => Promise<Result>, skip = 0): Promise<Result> {
    const usable = await this.usable();
    let failure: unknown;
    for (const endpoint of [...usable.slice(skip), ...usable.slice(0, skip)]) {
      try {
        return await work(endpoint);
      } catch (error) {
        failure = error;
      }
    }
    throw failure;
  }

  /** The same call on every endpoint that is well. */
  async callAll<Result>(method: string, params: unknown[], schema: z.ZodType<Result>): Promise<Promise<Result>[]> {
    return (await this.usable()).map((endpoint) => endpoint.call(method, params, schema));
  }

  /** Throws Misconfigured if every endpoint is on another chain. One that is down is no fault here. */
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
    if (!this.endpoints.some(({ well }) => well)) await this.firstRecovery();
    const well = this.endpoints.filter((endpoint) => endpoint.well);
    if (well.length === 0) throw this.outage();
    const expected = Math.max(...well.map((endpoint) => endpoint.expectedOfOthers));
    return well.filter(({ head }) => head >= expected);
  }

  /** Resolves when one endpoint has passed a probe, or all have failed it. */
  private firstRecovery(): Promise<void> {
    return new Promise((resolve) => {
      const probes = this.endpoints.map(async (endpoint) => {
        await endpoint.probe();
        if (endpoint.well) resolve();
      });
      void Promise.all(probes).then(() => resolve());
    });
  }

  private outage(): Unavailable {
    const problems = this.endpoints.map(({ problem }) => problem);
    const message = problems.flatMap((problem) => problem?.message ?? []).join('; ');
    return problems.every((problem) => problem instanceof Misconfigured)
      ? new Misconfigured(message)
      : new Unavailable(message);
  }
}
