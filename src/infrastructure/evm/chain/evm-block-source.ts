import { Inconsistent, type BlockSource, type Segment } from '../../../application/chain/block-source.js';
import type { Logger } from '../../../application/runtime.js';
import { isLinked, type ChainTransaction, type Header, type LogFilter } from '../../../domain/chain/blocks.js';
import { bloomTest } from '../../../domain/chain/bloom.js';
import type { Finality } from '../../../domain/chain/finality.js';
import { holesIn, numbersIn, type Range } from '../../../domain/chain/ranges.js';
import type { RpcNode, RpcPool } from '../rpc-pool.js';
import { block, blockCall, take } from './block-schemas.js';
import type { HeadFeed } from './head-feed.js';
import { LogSearch, type Lead } from './log-search.js';
import { isMissing, WHOLE_BLOCK_FROM, type Expected } from './read-receipts.js';
import { readTransactions } from './read-transactions.js';

/** For a node that has no `finalized` tag. */
const FALLBACK_DEPTH = 256;
const OLD_CHAIN_BLOCKS = 10_000;
/** A segment ends with the block in which it passes this many transactions. */
const SEGMENT_TRANSACTIONS = 750;
/** How much is asked for at once, where a transaction weighs one. */
const [READ_WEIGHT, BLOCK_WEIGHT] = [100, 5];
const MAX_GAPS_ASKED_SINGLY = 4;
/** A range that was sized for empty history can run into busy, so its logs are not all held at once. */
const LOGS_HELD = 20_000;

export class EvmBlockSource implements BlockSource {
  private readonly searches = new Map<RpcNode, LogSearch>();
  private hasFinalized = false;
  private warned = false;

  constructor(
    private readonly rpc: RpcPool,
    private readonly finality: Finality,
    private readonly feed: HeadFeed | null,
    private readonly log: Logger,
  ) {}

  head(fresh: boolean): Promise<Header> {
    const ask = async () => (await this.rpc.call('eth_getBlockByNumber', ['latest', false], block)).header;
    return this.feed?.head(ask, fresh) ?? ask();
  }

  async final(head: Header) {
    const below = (depth: number) => ({ number: Math.max(0, head.number - depth) });
    if (this.finality !== 'finalized') return below(this.finality);
    const [answer] = await this.rpc.onOne((node) =>
      node.batch([{ method: 'eth_getBlockByNumber', params: ['finalized', false] }]),
    );
    const tagged = isMissing(answer) ? null : take(block, answer, 'block');
    // A tag that never leaves the genesis block is as good as none.
    const found = tagged?.header.number === 0 && head.number > OLD_CHAIN_BLOCKS ? null : tagged;
    this.hasFinalized ||= found !== null;
    if (found) return found.header;
    if (this.hasFinalized) return { number: 0 };
    if (!this.warned)
      this.log.warn(`Chain ${this.rpc.chainId} has no finalized block: using a depth of ${FALLBACK_DEPTH}`);
    this.warned = true;
    return below(FALLBACK_DEPTH);
  }

  async headers(range: Range): Promise<Header[]> {
    if (range.from > range.to) return [];
    const calls = numbersIn(range).map((number) => blockCall(number));
    return this.rpc.onOne(async (node) => {
      const headers = (await node.batch(calls)).map((result) => take(block, result, 'block').header);
      if (headers[0]?.number !== range.from || !isLinked(headers))
        throw new Inconsistent('blocks came from two branches');
      return headers;
    });
  }

  /** Each block whose bloom or logs speak of a wanted event has all its receipts read, so neither can hide one. */
  async readBlocks(headers: Header[], filters: LogFilter[]): Promise<Segment> {
    const range = { from: headers[0]?.number ?? 0, to: headers.at(-1)?.number ?? -1 };
    const found = new Map<number, Lead>();
    if (filters.length > 0) await this.search(range, filters, found);
    // Some chains leave every bloom empty, and there the only other witness is a second answer.
    const isUnwitnessed = ({ number, bloom, transactionCount }: Header) =>
      transactionCount > 0 && /^0x0*$/.test(bloom) && !found.has(number);
    if (filters.length > 0 && headers.some(isUnwitnessed)) await this.search(range, filters, found, 1);
    const mayHold = bloomTest(filters);
    const leads = headers.flatMap(({ number, hash, bloom, transactionCount }) => {
      const lead = found.get(number);
      if (lead && lead.hash !== hash) throw new Inconsistent('logs came from another branch than their block');
      const isSuspect = transactionCount > 0 && mayHold(bloom);
      // Some chains set every bit, whatever the block holds.
      const hasLogs = isSuspect && !/^0xf*$/.test(bloom);
      return lead || isSuspect
        ? { transactions: new Set<never>(), ...lead, number, hash, whole: true, transactionCount, hasLogs }
        : [];
    });
    return this.firstSegment(range, leads, filters);
  }

  async *readHistory(range: Range, filters: LogFilter[]): AsyncIterable<Segment> {
    for (let { from } = range; from <= range.to;) {
      const { to, leads } = await this.firstLeads({ from, to: range.to }, filters);
      while (from <= to) {
        const segment = await this.firstSegment({ from, to }, leads, filters);
        yield segment;
        from = segment.range.to + 1;
      }
    }
  }

  /** No header is read for a block without logs, so the word that it has none is had twice, from two endpoints if there are. */
  private async firstLeads(wanted: Range, filters: LogFilter[]): Promise<{ to: number; leads: Lead[] }> {
    const found = new Map<number, Lead>();
    const to = await this.rpc.onOne((node) => this.searchOn(node).search(wanted, filters, found, LOGS_HELD));
    const range = { from: wanted.from, to };
    const gaps = holesIn(
      range,
      [...found.keys()].map((number) => ({ from: number, to: number })),
    );
    for (const gap of gaps.length > MAX_GAPS_ASKED_SINGLY ? [range] : gaps) await this.search(gap, filters, found, 1);
    // An endpoint that failed part of the way may have gone further than the one that answered.
    const leads = [...found.values()].filter(({ number }) => number <= to);
    return { to, leads: leads.sort((a, b) => a.number - b.number) };
  }

  private async search(range: Range, filters: LogFilter[], leads: Map<number, Lead>, skip = 0): Promise<void> {
    await this.rpc.onOne((node) => this.searchOn(node).search(range, filters, leads), skip);
  }

  private searchOn(node: RpcNode): LogSearch {
    const search = this.searches.get(node) ?? new LogSearch(node);
    this.searches.set(node, search);
    return search;
  }

  /** Takes the leads that it reads out of the list. */
  private async firstSegment(range: Range, leads: (Lead & Expected)[], filters: LogFilter[]): Promise<Segment> {
    let transactions: ChainTransaction[] = [];
    while (leads.length > 0 && transactions.length < SEGMENT_TRANSACTIONS) {
      const some = leads.splice(0, leadsInOneRead(leads));
      transactions = transactions.concat(await this.rpc.onOne((node) => readTransactions(node, some, filters)));
    }
    return { range: { from: range.from, to: leads[0] ? leads[0].number - 1 : range.to }, transactions };
  }
}

function leadsInOneRead(leads: Lead[]): number {
  let weight = 0;
  const over = leads.findIndex(({ whole, transactions: { size } }) => {
    weight += whole || size >= WHOLE_BLOCK_FROM ? Math.max(BLOCK_WEIGHT, size / 4) : size;
    return weight > READ_WEIGHT;
  });
  return over === -1 ? leads.length : Math.max(1, over);
}
