import { applyVerdict, isReleased, judgeBlock, type Slot } from '../../domain/sending/slot.js';
import { canonicalHashAt, type Head } from './chain.js';
import type { TendWalletPorts } from './tend-wallet.js';

/** Follows the blocks that hold our nonces until they are final, and returns the verdicts that changed any slot. */
export async function watchBlocks(
  context: TendWalletPorts,
  head: Head,
  { asksFinality }: { asksFinality: boolean },
): Promise<string[]> {
  const { chain, policy, log } = context;
  const blocks = await context.slots.watchedBlocks();
  if (blocks.length === 0) return [];
  const finalNumber = asksFinality ? await chain.finalNumber(head.number) : null;

  const verdicts: string[] = [];
  for (const block of blocks) {
    // Marking a block final cannot be undone, so its hash is read afresh, after the final height was read.
    const fresh = finalNumber !== null && block.number <= finalNumber;
    const canonicalHash = await (fresh ? chain.blockHash(block.number, { fresh }) : canonicalHashAt(chain, block));
    const verdict = judgeBlock(block, { canonicalHash, headNumber: head.number, finalNumber }, policy.confirmations);
    if (!verdict) continue;

    const slots = (await context.slots.inBlock(block)).flatMap((slot): Slot | [] => applyVerdict(slot, verdict) ?? []);
    if (slots.length === 0) continue;
    await context.slots.advance(slots);
    verdicts.push(verdict);
    const fields = { blockNumber: block.number, transactions: slots.length, outcome: verdict };
    if (verdict === 'reorged') {
      context.metrics.reorged();
      log.warn(fields, 'A block was reorged out, and its transactions are back in flight');
    } else log.debug(fields, 'A block with our transactions has advanced');
    for (const { nonce, address: wallet, intent } of slots.filter(isReleased)) {
      if (intent) log.warn({ wallet, nonce, intent: intent.key }, "Another transaction is final at an intent's nonce");
    }
  }
  return verdicts;
}
