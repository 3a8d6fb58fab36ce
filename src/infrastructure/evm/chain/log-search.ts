import type { z } from 'zod';
import { Inconsistent } from '../../../application/chain/block-source.js';
import { matches, type LogFilter } from '../../../domain/chain/blocks.js';
import { widthOf, type Range } from '../../../domain/chain/ranges.js';
import { ZERO_ADDRESS, ZERO_WORD, type Hex } from '../../../domain/hex.js';
import { LearnedLimit } from '../learned-limit.js';
import { EndpointDown, RpcRefusal } from '../rpc-error.js';
import type { RpcNode } from '../rpc-pool.js';
import { toQuantity } from '../rpc-schemas.js';
import { block, blockCall, foundLogs, take, type foundLog } from './block-schemas.js';

/** A block that has wanted logs, or may have. */
export interface Lead {
  number: number;
  hash: Hex;
  transactions: Set<Hex>;
  /** Every receipt of the block must be looked at. */
  whole: boolean;
  /** Of the whole block, where its header was read. */
  transactionCount?: number;
}

/** A range that holds more is split, which bounds memory. */
const MAX_LOGS_BYTES = 16 * 1024 * 1024;

const MAX_REFUSED_IN_A_ROW = 8;
const NOTHING: LogFilter = { address: ZERO_ADDRESS, topics: [ZERO_WORD] };

/** `eth_getLogs` on one endpoint, in ranges as wide as its provider turns out to take. */
export class LogSearch {
  private readonly limit = new LearnedLimit(Infinity);

  constructor(private readonly node: RpcNode) {}

  /** Adds to `leads`, by block number. Returns the last block searched, which is short of the end once `enough` logs are seen. */
  async search(range: Range, filters: LogFilter[], leads: Map<number, Lead>, enough = Infinity): Promise<number> {
    const limitBefore = this.limit.value;
    let { from } = range;
    for (let seen = 0, refusedInARow = 0; from <= range.to && seen < enough;) {
      const part = { from, to: Math.min(range.to, from + this.limit.value - 1) };
      const { last, logs } = await this.ask(part, filters);
      if (!(logs instanceof RpcRefusal)) {
        const found = take(foundLogs, logs, 'list of logs');
        for (const log of found) note(leads, part, filters, log);
        seen += found.length;
        refusedInARow = 0;
        this.limit.taken(widthOf(part));
      } else if (widthOf(part) > 1) {
        // Providers word their limits in dozens of ways, so any refusal is taken for one.
        this.limit.refused(widthOf(part));
        continue;
      } else {
        const { hash, transactionCount } = last;
        const isSuspicious = ++refusedInARow > MAX_REFUSED_IN_A_ROW;
        if (transactionCount === 0 || (isSuspicious && (await this.ask(part, [NOTHING])).logs instanceof RpcRefusal)) {
          // It refuses what can have no logs at all, so size was not the cause.
          this.limit.value = limitBefore;
          throw logs;
        }
        leads.set(from, { number: from, hash, transactions: new Set(), whole: true, transactionCount });
      }
      from = part.to + 1;
    }
    return from - 1;
  }

  /** A node cuts a range that ends past its head without a word, so it must show the last block in the same request. */
  private async ask(part: Range, filters: LogFilter[]) {
    const query = {
      fromBlock: toQuantity(part.from),
      toBlock: toQuantity(part.to),
      address: [...new Set(filters.map(({ address }) => address))],
      topics: [[...new Set(filters.flatMap(({ topics }) => topics))]],
    };
    try {
      const [last, logs] = await this.node.batch([
        blockCall(part.to),
        { method: 'eth_getLogs', params: [query], maxReplyBytes: MAX_LOGS_BYTES },
      ]);
      return { last: take(block, last, 'block').header, logs };
    } catch (error) {
      // Some providers let a wide range time out.
      if (error instanceof EndpointDown && !error.throttled && widthOf(part) > 1) this.limit.refused(widthOf(part));
      throw error;
    }
  }
}

function note(leads: Map<number, Lead>, range: Range, filters: LogFilter[], log: z.infer<typeof foundLog>): void {
  const { blockNumber: number, blockHash: hash } = log;
  if (log.removed || number < range.from || number > range.to || !filters.some((filter) => matches(filter, log)))
    return;
  const lead = leads.get(number) ?? { number, hash, transactions: new Set(), whole: false };
  if (lead.hash !== hash) throw new Inconsistent('logs came from two branches');
  leads.set(number, lead);
  lead.transactions.add(log.transactionHash);
}
