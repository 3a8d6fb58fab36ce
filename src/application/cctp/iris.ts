import type { BurnTx } from '../../domain/cctp/job.js';
import type { FeeRates } from '../../domain/cctp/quote.js';
import type { Attested } from '../../domain/cctp/transfer.js';
import type { Hex } from '../../domain/hex.js';

export type IrisFailure =
  | { kind: 'rate_limited'; retryAfterMs: number | null }
  /** `status` is null unless the fault was an HTTP status. */
  | { kind: 'error'; status: number | null; detail: string };

export type IrisMessages =
  { kind: 'not_found' } | { kind: 'found'; complete: Attested[]; pending: { delayReason: string | null }[] };

/** Circle's attestation service. Each call is one request, and none throws. */
export interface Iris {
  messages(burn: BurnTx): Promise<IrisMessages | IrisFailure>;
  /** For transfers to Ethereum. */
  fees(sourceDomain: number): Promise<{ kind: 'fees'; rates: FeeRates } | IrisFailure>;
  reattest(nonce: Hex): Promise<{ kind: 'accepted' | 'refused' } | IrisFailure>;
}
