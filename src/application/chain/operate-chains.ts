import type { Range } from '../../domain/chain/coverage.js';
import { Conflict, NotFound } from '../errors.js';
import { type FollowerContext, historyLoop, tipLoop } from './context.js';

type OperatedChain = Pick<
  FollowerContext,
  'chainId' | 'name' | 'startBlock' | 'streams' | 'unitOfWork' | 'clock' | 'log'
>;

/** Lets an operator rewind a followed chain, or have its blocks read again. */
export class OperateChains {
  constructor(private readonly chains: OperatedChain[]) {}

  /** Accepts a reorg below finality: everything after a block moves to history, and is read again. */
  async rewind(chainId: number, toBlock: number, from: string): Promise<void> {
    const chain = this.find(chainId);
    await chain.unitOfWork.run(async (tx) => {
      const cursor = (await tx.progress.read())?.cursor;
      // A chain that was rewound before may be rewound again while not halted, in case that rewind was too shallow.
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
    chain.log.warn({ chainId, toBlock }, `Admin: rewind of ${chain.name} to block ${toBlock}`);
  }

  /** Marks blocks as unread and returns them. Reading again adds events that a node left out, and removes none. */
  async reread(chainId: number, blocks: Partial<Range>, from: string): Promise<Range> {
    const chain = this.find(chainId);
    const range = await chain.unitOfWork.run(async (tx) => {
      const cursor = (await tx.progress.read())?.cursor;
      if (!cursor) throw new Conflict('Cannot read again: nothing has been read yet');
      const [first, last] = [chain.startBlock ?? cursor.firstBlock, cursor.tip.number];
      const range = { from: Math.max(blocks.from ?? first, first), to: Math.min(blocks.to ?? last, last) };
      if (range.from > range.to) throw new Conflict(`Cannot read again: only blocks ${first} to ${last} are followed`);
      await tx.progress.uncover(chain.streams.keys, range);
      const detail = `blocks ${range.from} to ${range.to}`;
      await tx.adminLog.record({ at: chain.clock.now(), action: 'reread', target: `chain ${chainId}`, detail, from });
      tx.wakeups.wake(historyLoop(chainId));
      return range;
    });
    chain.log.warn({ chainId, ...range }, `Admin: reading blocks ${range.from} to ${range.to} of ${chain.name} again`);
    return range;
  }

  private find(chainId: number): OperatedChain {
    const chain = this.chains.find((followed) => followed.chainId === chainId);
    if (!chain) throw new NotFound('Chain not found');
    return chain;
  }
}
