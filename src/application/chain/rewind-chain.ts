import { Conflict, NotFound } from '../errors.js';
import { tipLoop, type FollowerContext } from './context.js';

/** An operator's answer to a reorg below finality: everything after a block moves to history, and is read again. */
export class RewindChain {
  constructor(private readonly chains: FollowerContext[]) {}

  async run(chainId: number, toBlock: number, from: string): Promise<void> {
    const chain = this.chains.find((followed) => followed.chainId === chainId);
    if (!chain) throw new NotFound('Chain not found');
    await chain.unitOfWork.run(async (tx) => {
      const cursor = (await tx.progress.read())?.cursor;
      // One rewind may have been too shallow.
      if (!cursor || (!cursor.halted && cursor.rewinds === 0))
        throw new Conflict('Cannot rewind: the chain is not halted');
      if (toBlock >= cursor.finalNumber) {
        throw new Conflict(`Cannot rewind: toBlock must be below ${cursor.finalNumber}, the final block`);
      }
      await tx.progress.requestRewind(toBlock);
      const detail = `to block ${toBlock}`;
      await tx.adminLog.record({ at: chain.clock.now(), action: 'rewind', target: `chain ${chainId}`, detail, from });
      tx.wakeups.wake(tipLoop(chainId));
    });
    chain.log.warn(`Admin: rewind of ${chain.name} to block ${toBlock}`);
  }
}
