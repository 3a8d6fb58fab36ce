import { applyVerdict, judgeBlock } from '../../domain/sending/finality.js';
import { isReleased, type Slot } from '../../domain/sending/slot.js';
import { canonicalHashAt } from './canonical-hash.js';
import type { Head } from './chain.js';
import type { SenderContext } from './context.js';

/** Follows the blocks that hold our nonces until they are final. Returns whether any slot changed. */
export async function watchBlocks(context: SenderContext, head: Head): Promise<boolean> {
  const { chain, policy, log } = context;
  const blocks = await context.slots.watchedBlocks();
  if (blocks.length === 0) return false;
  const finalNumber = await chain.finalNumber(head.number);

  let changed = false;
  for (const block of blocks) {
    // Finality cannot be taken back, so it rests on a hash that was read after the final height.
    const fresh = finalNumber !== null && block.number <= finalNumber;
    const canonicalHash = await (fresh ? chain.blockHash(block.number, { fresh }) : canonicalHashAt(chain, block));
    const verdict = judgeBlock(block, { canonicalHash, headNumber: head.number, finalNumber }, policy.confirmations);
    if (!verdict) continue;

    const slots = (await context.slots.inBlock(block)).flatMap((slot): Slot | [] => applyVerdict(slot, verdict) ?? []);
    if (slots.length === 0) continue;
    await context.slots.advance(slots);
    changed = true;
    if (verdict === 'reorged') {
      context.metrics.reorged();
      log.warn(`Block ${block.number} was reorged out: ${slots.length} back in flight`);
    }
    for (const { nonce, address, intent } of slots.filter(isReleased)) {
      if (intent) log.warn(`Another transaction is final at nonce ${nonce} of ${address}, which ${intent.key} leaves`);
    }
  }
  return changed;
}
