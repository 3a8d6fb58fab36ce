import type { Fees } from '../../domain/sending/fees.js';
import type { Call } from '../../domain/sending/intent.js';
import type { Attempt } from '../../domain/sending/slot.js';
import type { ChainSnapshot } from './chain-snapshot.js';
import type { SenderContext } from './context.js';
import type { Signer } from './signer.js';

export interface Draft {
  kind: Attempt['kind'];
  nonce: number;
  call: Call;
  gasLimit: bigint;
  fees: Fees;
}

export async function signAttempt(
  { chain, clock }: SenderContext,
  snapshot: ChainSnapshot,
  signer: Signer,
  { kind, nonce, call: { to, data, accessList }, gasLimit, fees }: Draft,
): Promise<Attempt> {
  const legacy = (await snapshot.market()).baseFee === null;
  const signed = await signer.sign({ chainId: chain.chainId, nonce, to, data, accessList, gasLimit, legacy, ...fees });
  return { kind, gasLimit, ...fees, ...signed, signedAt: clock.now(), signedAtBlock: snapshot.head.number };
}
