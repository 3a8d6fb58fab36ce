import { z } from 'zod';
import { Inconsistent } from '../../../application/chain/block-source.js';
import { type LogFilter, matches } from '../../../domain/chain/blocks.js';
import { type Range, widthOf } from '../../../domain/chain/coverage.js';
import { ZERO_ADDRESS, ZERO_WORD } from '../../../domain/hex.js';
import { systemClock } from '../../system-clock.js';
import { LearnedLimit } from '../learned-limit.js';
import { EndpointDown, type RpcCall, RpcRefusal } from '../rpc-error.js';
import type { RpcNode } from '../rpc-pool.js';
import { toQuantity } from '../rpc-schemas.js';
import { block, blockCall, type FoundLog, foundLogs, take } from './block-schemas.js';
import { askBlockReceipts, type CandidateBlock, type Candidates } from './read-transactions.js';
import type { Companion } from './receipt-witness.js';

/** A range whose logs take more bytes than this is split, which bounds memory. */
const MAX_LOGS_BYTES = 16 * 1024 * 1024;

const MAX_REFUSED_IN_A_ROW = 8;
const NOTHING: LogFilter = { address: ZERO_ADDRESS, topics: [ZERO_WORD] };

/** A node is assumed to search this many blocks without silently skipping any, until it shows otherwise. */
const ASSUMED_REACH = 100;
const LOOK_FOR_LOG_EVERY_MS = 10_000;
const BLOCKS_LOOKED_IN = 16;

interface SearchOptions {
  /** The search may stop short once it has seen this many logs. */
  enough?: number;
  /** A thorough search checks that no answer was cut short. At the tip, blooms and receipts check that instead. */
  thorough?: boolean;
  companion?: Companion;
}

const receiptsWithLogs = z.array(z.object({ logs: foundLogs }));

/**
 * Asks one endpoint for `eth_getLogs`, in ranges as wide as its provider turns out to take.
 *
 * Most providers refuse what is too much for them, but some cut the answer short without a word. A thorough search
 * allows for both ways of doing that:
 *
 * - The node may stop after so many logs. So after an answer that is among its largest, the blocks from the first log
 *   back and from the last log on are asked for again.
 * - The node may stop after so many blocks. So an answer counts only for as many blocks as it has been seen to search.
 */
export class LogSearch {
  private readonly limit = new LearnedLimit(Infinity);
  private mostLogs = 0;
  private shownReach = 1;
  private assumedReach = ASSUMED_REACH;
  private lookedForLogAt = -Infinity;
  private newestLog: FoundLog | null = null;

  constructor(private readonly node: RpcNode) {}

  private get reach(): number {
    return Math.max(this.shownReach, this.assumedReach);
  }

  /** Adds the blocks that have wanted logs to `into`, and returns the last block that it searched. */
  async search(range: Range, filters: LogFilter[], into: Candidates, options: SearchOptions = {}): Promise<number> {
    const { enough = Infinity, thorough = false } = options;
    const limitBefore = this.limit.value;
    let { from } = range;
    let isReachTested = false;
    for (let seen = 0, refusedInARow = 0; from <= range.to && seen < enough;) {
      const widest = Math.min(this.limit.value, isReachTested ? 4 * this.reach : Infinity);
      const part = { from, to: Math.min(range.to, from + widest - 1) };
      const { last, logs } = await this.ask(part, filters, options.companion);
      if (!(logs instanceof RpcRefusal)) {
        const all = take(foundLogs, logs, 'list of logs');
        const found = all.filter((log) => isWanted(log, part, filters));
        for (const log of found) candidateOf(into, log).transactions.add(log.transactionHash);
        seen += found.length;
        refusedInARow = 0;
        this.limit.taken(widthOf(part));
        if (thorough) {
          const filled = await this.recheckEdges(part, all, filters, into);
          if (!isReachTested && filled === part.to && widthOf(part) > this.shownReach) {
            isReachTested = !(await this.testReach(part));
          }
          part.to = Math.min(filled, from + this.reach - 1);
        }
      } else if (widthOf(part) > 1) {
        // Providers word their limits in dozens of ways, so any refusal is taken to mean that the range was too wide.
        this.limit.refused(widthOf(part));
        continue;
      } else {
        const { hash, transactionCount } = last;
        const isSuspicious = ++refusedInARow > MAX_REFUSED_IN_A_ROW;
        if (transactionCount === 0 || (isSuspicious && (await this.ask(part, [NOTHING])).logs instanceof RpcRefusal)) {
          // The node refuses a query that can have no logs at all, so the range's size was not the cause.
          this.limit.value = limitBefore;
          throw logs;
        }
        into.set(from, { number: from, hash, transactions: new Set(), whole: true, transactionCount });
      }
      from = part.to + 1;
    }
    return from - 1;
  }

  /** Searches again where a cap on the number of logs may have cut an answer, and returns the last complete block. */
  private async recheckEdges(part: Range, answer: FoundLog[], filters: LogFilter[], into: Candidates): Promise<number> {
    const logs = answer.filter(({ blockNumber }) => blockNumber >= part.from && blockNumber <= part.to);
    if (logs.length === 0) return part.to;
    const first = logs.reduce((a, b) => (b.blockNumber < a.blockNumber ? b : a)).blockNumber;
    const last = logs.reduce((a, b) => (b.blockNumber > a.blockNumber ? b : a));
    this.shownReach = Math.max(this.shownReach, last.blockNumber - part.from + 1);
    if (last.blockNumber > (this.newestLog?.blockNumber ?? -1)) this.newestLog = last;
    this.mostLogs = Math.max(this.mostLogs, answer.length);
    if (2 * answer.length < this.mostLogs) return part.to;

    const isOneBlock = first === last.blockNumber;
    // A log search cannot be narrower than one block, so all of that block's receipts are read instead.
    if (isOneBlock) candidateOf(into, last).whole = true;
    await this.search({ from: part.from, to: isOneBlock ? first - 1 : first }, filters, into, { thorough: true });
    return isOneBlock ? last.blockNumber : last.blockNumber - 1;
  }

  /** Tests how many blocks the node really searches, by asking for a known log at the end of ever narrower ranges. */
  private async testReach(part: Range): Promise<boolean> {
    if ((this.newestLog?.blockNumber ?? 0) < widthOf(part))
      this.newestLog = (await this.anyLog(part)) ?? this.newestLog;
    if (!this.newestLog) return false;
    const { address, topics, blockNumber } = this.newestLog;
    for (let width = Math.min(widthOf(part), blockNumber + 1); width > this.shownReach; width = Math.floor(width / 2)) {
      const logs = await this.logsOf({ from: blockNumber - width + 1, to: blockNumber }, { address, topics });
      if (!logs) break;
      if (logs.some((log) => log.blockNumber === blockNumber)) this.shownReach = width;
      else if (logs.length === 0) this.assumedReach = Math.min(this.assumedReach, Math.floor(width / 2));
    }
    return this.shownReach >= widthOf(part);
  }

  /** Finds a recent log of any contract, with which `testReach` can test a wide range of blocks before it. */
  private async anyLog({ from, to }: Range): Promise<FoundLog | undefined> {
    if (systemClock.now() - this.lookedForLogAt < LOOK_FOR_LOG_EVERY_MS) return undefined;
    this.lookedForLogAt = systemClock.now();
    const receipts = receiptsWithLogs.safeParse(await askBlockReceipts(this.node, 'latest')).data;
    const lastBlocks = { from: Math.max(from, to - BLOCKS_LOOKED_IN + 1), to };
    return receipts?.flatMap(({ logs }) => logs)[0] ?? (await this.logsOf(lastBlocks))?.[0];
  }

  private async logsOf(range: Range, filter: object = {}): Promise<FoundLog[] | undefined> {
    const [logs] = await this.node.batch([logsCall(range, filter)]);
    return foundLogs.safeParse(logs).data;
  }

  /** Asks for a range's logs and its last block together, as a node silently cuts a range that ends past its head. */
  private async ask(part: Range, filters: LogFilter[], companion?: Companion) {
    const address = [...new Set(filters.map(({ address }) => address))];
    const topics = [[...new Set(filters.flatMap(({ topics }) => topics))]];
    const calls = [blockCall(part.to), logsCall(part, { address, topics }), ...(companion ? [companion.call] : [])];
    try {
      const [last, logs, witnessed] = await this.node.batch(calls);
      companion?.check(witnessed);
      return { last: take(block, last, 'block').header, logs };
    } catch (error) {
      // Some providers let a wide range time out.
      if (error instanceof EndpointDown && !error.throttled && widthOf(part) > 1) this.limit.refused(widthOf(part));
      throw error;
    }
  }
}

function logsCall({ from, to }: Range, filter: object): RpcCall {
  const query = { fromBlock: toQuantity(from), toBlock: toQuantity(to), ...filter };
  return { method: 'eth_getLogs', params: [query], maxReplyBytes: MAX_LOGS_BYTES };
}

/** A node may ignore any part of a filter, so each log is checked against all of it. */
const isWanted = (log: FoundLog, { from, to }: Range, filters: LogFilter[]): boolean =>
  !log.removed && log.blockNumber >= from && log.blockNumber <= to && filters.some((filter) => matches(filter, log));

function candidateOf(candidates: Candidates, { blockNumber: number, blockHash: hash }: FoundLog): CandidateBlock {
  const candidate = candidates.get(number) ?? { number, hash, transactions: new Set(), whole: false };
  if (candidate.hash !== hash) throw new Inconsistent('logs came from two branches');
  candidates.set(number, candidate);
  return candidate;
}
