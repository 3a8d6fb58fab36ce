import { setTimeout as sleep } from 'node:timers/promises';
import { keccak256 } from 'ethers';
import { type ChainView, throughView } from './chain-view.js';
import { ActiveFault, type Fault, type FaultHandle, type HttpAnswer } from './faults.js';
import { GethPool, type PoolSettings } from './geth-pool.js';
import { HttpFront, type Outcome } from './http-front.js';
import { Meter, type Plan } from './plan.js';
import { type OfferedTransaction, type RecordedCall, Recorder } from './recorder.js';
import { type Call, type Reply, Upstream } from './rpc.js';

export interface FaultProxyOptions {
  /** Default: a free one. */
  port?: number;
  /** Enforce geth's pool rules, which anvil lacks. */
  gethPool?: boolean;
  /** Keep no calls or transactions, so that memory stays flat in a long benchmark. */
  countsOnly?: boolean;
}

const BATCH_REFUSAL: HttpAnswer = {
  status: 200,
  body: JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: -32600, message: 'invalid request' } }),
};

export async function startFaultProxy(upstreamUrl: string, options: FaultProxyOptions = {}): Promise<FaultProxy> {
  const proxy = new FaultProxy(upstreamUrl, options);
  await proxy.up();
  return proxy;
}

/** A JSON-RPC proxy in front of anvil that records what it is asked and misbehaves on request. */
export class FaultProxy {
  private readonly upstream: Upstream;
  private readonly front: HttpFront;
  private readonly recorder: Recorder;
  private readonly pool: GethPool | undefined;
  private readonly callbackErrors: unknown[] = [];
  private faults: ActiveFault[] = [];
  private view: ChainView = {};
  private meter = new Meter();
  private batches = { max: Infinity, refusal: BATCH_REFUSAL };

  constructor(upstreamUrl: string, { port = 0, gethPool = false, countsOnly = false }: FaultProxyOptions) {
    this.upstream = new Upstream(upstreamUrl);
    this.front = new HttpFront(port, (calls) => this.answerByPlan(calls));
    this.recorder = new Recorder(countsOnly);
    this.pool = gethPool ? new GethPool(this.upstream) : undefined;
  }

  get url(): string {
    return `http://127.0.0.1:${this.front.port}`;
  }

  get calls(): readonly RecordedCall[] {
    return this.recorder.calls;
  }

  get counts(): Readonly<Record<string, number>> {
    return this.recorder.counts;
  }

  /** Every well-formed raw transaction that was offered, in order, repeats included. */
  get transactions(): OfferedTransaction[] {
    return this.recorder.transactions();
  }

  /** The number of calls of one method, or of all. */
  count(method?: string): number {
    if (method !== undefined) return this.counts[method] ?? 0;
    return Object.values(this.counts).reduce((sum, count) => sum + count, 0);
  }

  clearRecords(): void {
    this.recorder.clear();
  }

  /** A call meets at most one fault: the oldest that matches. */
  inject(fault: Fault): FaultHandle {
    const active = new ActiveFault(fault);
    this.faults.push(active);
    return active;
  }

  clearFaults(): void {
    for (const fault of this.faults.splice(0)) fault.clear();
  }

  /** Replaces the view; `{}` shows the chain as it is. */
  setView(view: ChainView): void {
    this.view = view;
  }

  /** Replaces the plan; `{}` answers everything at once. */
  setPlan(plan: Plan): void {
    this.meter = new Meter(plan);
  }

  /** How many calls the present plan has refused. They are not among `calls`. */
  get overLimit(): number {
    return this.meter.refused;
  }

  /** Refuses a request of more calls than this as a whole. */
  limitBatches(max: number, refusal = BATCH_REFUSAL): void {
    this.batches = { max, refusal };
  }

  /** Changes the given settings, and hands the node any held transaction that the miner now takes. */
  async setPool(settings: Partial<PoolSettings>): Promise<void> {
    if (!this.pool) throw new Error('setPool needs a proxy started with gethPool: true');
    await this.pool.configure(settings);
  }

  /** Drops every unmined transaction, held or in anvil. */
  async dropPooled(): Promise<void> {
    await this.pool?.dropHeld();
    await this.upstream.read('anvil_dropAllTransactions');
  }

  /** Closes every connection and refuses new ones. */
  down(): Promise<void> {
    return this.front.down();
  }

  up(): Promise<void> {
    return this.front.up();
  }

  /** Rejects if a fault's callback threw, which would otherwise pass for one more fault. */
  async close(): Promise<void> {
    await this.down();
    this.upstream.close();
    if (this.callbackErrors.length > 0) throw new AggregateError(this.callbackErrors, "A fault's callback threw");
  }

  private async answerByPlan(calls: Call[]): Promise<Outcome[]> {
    const { latencyMs } = this.meter.plan;
    if (latencyMs) await sleep(latencyMs / 2);
    const refusals = this.meter.admit(calls.length).filter((refusal) => refusal !== null);
    const admitted = calls.slice(0, calls.length - refusals.length);
    const outcomes = [...(await this.answerAll(admitted)), ...refusals];
    if (latencyMs) await sleep(latencyMs / 2);
    return outcomes;
  }

  private async answerAll(calls: Call[]): Promise<Outcome[]> {
    if (calls.length > this.batches.max) return [{ http: this.batches.refusal }];
    for (const call of calls) this.recorder.record(call);
    const faults = calls.map((call) => this.faults.find((fault) => fault.take(call)));
    const untouched = !this.pool && Object.keys(this.view).length === 0 && !faults.some(Boolean);
    if (untouched && calls.length > 1) return this.forwardBatch(calls);

    const outcomes: Outcome[] = [];
    for (const [index, call] of calls.entries()) {
      const fault = faults[index];
      outcomes.push(await (fault ? this.misbehave(call, fault) : this.forward(call)));
    }
    return outcomes;
  }

  private async misbehave(call: Call, { fault, cleared }: ActiveFault): Promise<Outcome> {
    const { answer, before, after } = fault;
    await this.runCallback(() => before?.(call));
    if (typeof answer === 'object') return answer;
    if (answer === 'hang') return { resetAfter: cleared };
    if (answer === 'reset') return { resetAfter: Promise.resolve() };
    if (answer === 'swallow') {
      this.recorder.setVerdict(call, 'swallowed');
      return { result: keccak256(String(call.params[0])) };
    }
    const reply = await this.forward(call);
    await this.runCallback(() => after?.(call, reply));
    return answer === 'lose-reply' ? { resetAfter: Promise.resolve() } : reply;
  }

  private async forward(call: Call): Promise<Reply> {
    const node = (seen: Call) => this.pool?.handle(seen) ?? this.upstream.send(seen);
    const reply = await throughView(this.view, this.upstream, node, call);
    if ('result' in reply && this.pool?.holds(reply.result)) this.recorder.setVerdict(call, 'held');
    else this.recorder.recordReply(call, reply);
    return reply;
  }

  private async forwardBatch(calls: Call[]): Promise<Reply[]> {
    const replies = await this.upstream.sendBatch(calls);
    calls.forEach((call, index) => replies[index] && this.recorder.recordReply(call, replies[index]));
    return replies;
  }

  private async runCallback(callback: () => unknown): Promise<void> {
    try {
      await callback();
    } catch (error) {
      this.callbackErrors.push(error);
    }
  }
}
