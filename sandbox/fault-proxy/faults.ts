import type { Call, Reply } from './rpc.js';

export interface HttpAnswer {
  status: number;
  body?: string;
  headers?: Record<string, string>;
}

/**
 * What the caller gets in place of the node's reply. Only `lose-reply` lets the call reach the node.
 *
 * - `hang`: nothing, until the caller gives up or the fault is cleared.
 * - `reset`: the connection is reset.
 * - `lose-reply`: the node acts on the call, then the connection is reset.
 * - `swallow`: a raw transaction's hash. It matches no other call.
 *
 * In a batch, an answer that is not a JSON-RPC reply takes the whole response; the other calls still run.
 */
type Answer = Reply | { http: HttpAnswer } | 'hang' | 'reset' | 'lose-reply' | 'swallow';

export interface Fault {
  /** Default: every method. */
  method?: string | string[];
  when?: (call: Call) => boolean;
  /** Default: until cleared. */
  times?: number;
  /** Default: the node's own reply. */
  answer?: Answer;
  /** Awaited first. The call goes on even if this kills the caller: add `answer: 'reset'` to stop it. */
  before?: (call: Call) => unknown;
  /** Awaited when the node has replied and the caller has not heard yet. */
  after?: (call: Call, reply: Reply) => unknown;
}

export interface FaultHandle {
  /** How many calls it has matched. */
  readonly hits: number;
  /** Resolves when it first matches. */
  readonly hit: Promise<void>;
  clear(): void;
}

export class ActiveFault implements FaultHandle {
  hits = 0;
  private isCleared = false;
  private announceHit!: () => void;
  private announceCleared!: () => void;
  readonly hit = new Promise<void>((resolve) => (this.announceHit = resolve));
  readonly cleared = new Promise<void>((resolve) => (this.announceCleared = resolve));

  constructor(readonly fault: Fault) {}

  /** Counts a hit if the fault applies to the call. */
  take(call: Call): boolean {
    const { method = call.method, when, times = Infinity, answer } = this.fault;
    if (this.isCleared || this.hits >= times || ![method].flat().includes(call.method)) return false;
    if (answer === 'swallow' && call.method !== 'eth_sendRawTransaction') return false;
    if (when && !when(call)) return false;
    this.hits++;
    this.announceHit();
    return true;
  }

  clear(): void {
    this.isCleared = true;
    this.announceCleared();
  }
}
