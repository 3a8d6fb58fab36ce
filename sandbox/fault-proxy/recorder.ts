import type { Call, Reply } from './rpc.js';
import { decodeTransaction, type SignedTransaction } from './transaction.js';

export interface RecordedCall extends Call {
  /** Milliseconds since the epoch. */
  at: number;
}

/** What the node made of a transaction when it was offered, whatever the caller was told. */
export type Verdict = 'accepted' | 'held' | 'refused' | 'swallowed' | 'not-forwarded';

export interface Offer {
  at: number;
  verdict: Verdict;
  /** The node's words, when refused. */
  error?: string;
}

export type OfferedTransaction = SignedTransaction & Offer;

export class Recorder {
  calls: RecordedCall[] = [];
  counts: Record<string, number> = {};
  private offers = new Map<Call, Offer & { decoded?: SignedTransaction }>();

  constructor(private readonly countsOnly: boolean) {}

  record(call: Call): void {
    this.counts[call.method] = (this.counts[call.method] ?? 0) + 1;
    if (this.countsOnly) return;
    const at = Date.now();
    this.calls.push({ ...call, at });
    if (call.method === 'eth_sendRawTransaction') this.offers.set(call, { at, verdict: 'not-forwarded' });
  }

  setVerdict(call: Call, verdict: Verdict, error?: string): void {
    const offer = this.offers.get(call);
    if (offer) Object.assign(offer, { verdict, error });
  }

  recordReply(call: Call, reply: Reply): void {
    if ('error' in reply) this.setVerdict(call, 'refused', reply.error.message);
    else this.setVerdict(call, 'accepted');
  }

  /** Decoded on demand: recovering a sender takes milliseconds, which a benchmark should not pay. */
  transactions(): OfferedTransaction[] {
    return [...this.offers].flatMap(([call, offer]) => {
      offer.decoded ??= decodeTransaction(call.params[0]);
      const { decoded, ...outcome } = offer;
      return decoded ? [{ ...decoded, ...outcome }] : [];
    });
  }

  clear(): void {
    this.calls = [];
    this.counts = {};
    this.offers = new Map();
  }
}
