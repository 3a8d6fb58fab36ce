import { isConfirmed } from '../../domain/sending/finality.js';
import { minedAttempt, type Attempt, type Inclusion, type Slot } from '../../domain/sending/slot.js';
import { canonicalHashAt } from './canonical-hash.js';
import type { Head, MinedTransaction } from './chain.js';
import type { SenderContext } from './context.js';

/** Finds what used a slot's nonce. Null if there is nothing new: a missing receipt proves nothing. */
export async function observeSlot(context: SenderContext, head: Head, slot: Slot): Promise<Slot | null> {
  const includedBy = (inclusion: Inclusion): Slot => {
    const confirmed = isConfirmed(inclusion.blockNumber, head.number, context.policy.confirmations);
    return { ...slot, inclusion, stage: confirmed ? 'confirmed' : 'mined' };
  };

  const known = minedAttempt(slot);
  for (const attempt of known ? [known] : slot.attempts.toReversed()) {
    const mined = await canonicalReceipt(context, attempt);
    if (!mined) continue;
    const { inclusion, ...receipt } = mined;
    const revertData =
      !receipt.success && slot.intent && attempt.kind === 'call'
        ? await context.chain.revertDataAt(inclusion.blockNumber, slot.address, slot.intent, attempt.gasLimit)
        : null;
    return { ...includedBy(inclusion), receipt: { ...receipt, revertData } };
  }

  if (slot.inclusion) return null;
  const inclusion = await context.chain.findNonceUse(slot.address, slot.nonce, head.number);
  return inclusion && includedBy(inclusion);
}

/** A node can go on serving the receipt from a block that has been reorged out. */
async function canonicalReceipt({ chain }: SenderContext, attempt: Attempt): Promise<MinedTransaction | null> {
  const mined = await chain.receipt(attempt.hash);
  if (!mined) return null;
  const { blockNumber: number, blockHash: hash } = mined.inclusion;
  return (await canonicalHashAt(chain, { number, hash })) === hash ? mined : null;
}
