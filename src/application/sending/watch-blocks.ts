import { applyVerdict, isReleased, judgeBlock, type Slot, type WatchedBlock } from '../../domain/sending/slot.js';
import { canonicalHashAt, type Head } from './chain.js';
import { senderLoop } from './intents.js';
import type { TendWalletPorts } from './tend-wallet.js';

const PATIENCE_MS = 500;

interface Scope {
  asksFinality: boolean;
  wants: (block: WatchedBlock) => boolean;
}

/**
 * Follows the blocks that hold our nonces until they are final. When many become final at once, or after a restart, a
 * round takes hundreds of calls. So the sender waits for a round only briefly, and a longer one goes on beside it.
 */
export class BlockWatch {
  private askedFinalityAt = -Infinity;
  private isStopping = false;
  private longRound: Promise<void> | null = null;

  constructor(
    private readonly ports: TendWalletPorts,
    private readonly onChange: () => void,
  ) {}

  /** Returns whether a block was reorged out. A long round wakes the sender instead. */
  async follow(head: Head): Promise<boolean> {
    const { chain, clock, log, policy, wakeups } = this.ports;
    // Meanwhile, new blocks must still get their confirmations.
    if (this.longRound) return this.round(head, { asksFinality: false, wants: ({ confirmed }) => !confirmed });
    // Finality is asked for at most twice in an interval, however fast blocks come.
    const asksFinality = clock.now() - this.askedFinalityAt >= policy.intervalMs / 2;
    if (asksFinality) this.askedFinalityAt = clock.now();
    const round = this.round(head, { asksFinality, wants: () => !this.isStopping });
    const hasReorged = await Promise.race([round, clock.sleep(PATIENCE_MS)]);
    if (hasReorged !== undefined) return hasReorged;
    this.longRound = round
      .then((reorged) => (reorged ? wakeups.wake(senderLoop(chain.chainId)) : undefined))
      .catch((error: unknown) => log.warn({ err: error }, 'Cannot follow the blocks that hold our transactions'))
      .finally(() => (this.longRound = null));
    return false;
  }

  /** Ends a long round after its present block. */
  async drain(): Promise<void> {
    this.isStopping = true;
    await this.longRound;
  }

  private async round(head: Head, scope: Scope): Promise<boolean> {
    const verdicts = await watchBlocks(this.ports, head, scope);
    if (verdicts.length > 0) this.onChange();
    return verdicts.includes('reorged');
  }
}

/** Judges each watched block once, and returns the verdicts that changed any slot. */
async function watchBlocks(context: TendWalletPorts, head: Head, { asksFinality, wants }: Scope): Promise<string[]> {
  const { chain, policy, log } = context;
  const blocks = await context.slots.watchedBlocks();
  if (blocks.length === 0) return [];
  const finalNumber = asksFinality ? await chain.finalNumber(head.number) : null;

  const verdicts: string[] = [];
  for (const block of blocks) {
    if (!wants(block)) continue;
    // Marking a block final cannot be undone, so its hash is read afresh, after the final height was read.
    const fresh = finalNumber !== null && block.number <= finalNumber;
    const canonicalHash = await (fresh
      ? chain.blockHash(block.number, { fresh, head })
      : canonicalHashAt(chain, block));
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
