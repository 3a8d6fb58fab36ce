import type { z } from 'zod';
import { type BlockSource, Inconsistent, type Segment } from '../../../application/chain/block-source.js';
import type { Logger } from '../../../application/runtime.js';
import { BlockCadence } from '../../../domain/chain/block-cadence.js';
import { bloomTest, type Header, isLinked, type LogFilter } from '../../../domain/chain/blocks.js';
import { holesIn, numbersIn, type Range } from '../../../domain/chain/coverage.js';
import type { Finality } from '../../../domain/chain/cursor.js';
import { systemClock } from '../../system-clock.js';
import { RpcRefusal } from '../rpc-error.js';
import type { RpcNode, RpcPool } from '../rpc-pool.js';
import { block, blockCall, take } from './block-schemas.js';
import type { HeadFeed } from './head-feed.js';
import { LogSearch } from './log-search.js';
import {
  BloomUnexplained,
  type CandidateBlock,
  type Candidates,
  readTransactions,
  WHOLE_BLOCK_FROM,
} from './read-transactions.js';
import { ReceiptWitness } from './receipt-witness.js';

/** A block counts as final at this depth when the node has no `finalized` tag. */
const FALLBACK_DEPTH = 256;
const FINAL_EVERY_BLOCKS = 4;
const TIMER_SLACK_MS = 5;
const OLD_CHAIN_BLOCKS = 10_000;
/** A segment, the run of blocks that is read in one go, ends at the block that takes it past this many transactions. */
const SEGMENT_TRANSACTIONS = 750;
/** One read of receipts is limited by weight. A transaction weighs 1, and a whole block at least BLOCK_WEIGHT. */
const [READ_WEIGHT, BLOCK_WEIGHT] = [100, 5];
const MAX_GAPS_ASKED_SINGLY = 4;
/** A log search stops at this many logs to bound memory, as a range sized for empty blocks may reach busy ones. */
const LOGS_HELD = 20_000;

/** Blooms are distrusted after they disagree with the receipts this often, as they may describe other blocks. */
const BLOOM_DOUBTS = 3;
const INVALID_PARAMS = -32602;
const BLOOMS_DISTRUSTED_MS = 600_000;
/** These are the ways in which nodes say that they do not know the `finalized` tag. */
const NO_SUCH_TAG =
  /finali[sz]ed|block ?(tag|number|param)|(invalid|unknown) (block|param|argument)|hex string|not found/i;

/**
 * Reads a chain over JSON-RPC without trusting any single answer. `eth_getLogs` only points to candidate blocks. The
 * events come from those blocks' receipts, which are checked against the block's hash. That a block has no wanted log
 * is confirmed by its bloom at the tip, and in history by a second search and a proof that the node has not pruned it.
 */
export class EvmBlockSource implements BlockSource {
  private readonly searches = new Map<RpcNode, LogSearch>();
  private readonly witnesses = new Map<RpcNode, ReceiptWitness>();
  private bloomDoubts = 0;
  private bloomsDistrustedUntil = 0;
  /** This counter makes each read of history start on the next endpoint, to spread the load. */
  private turn = 0;
  private hasFinalized = false;
  private warned = false;
  private readonly cadence: BlockCadence;
  private polled: Header | null = null;
  private lastFinal: { askedAtBlock: number; block: Awaited<ReturnType<BlockSource['final']>> } | null = null;

  constructor(
    private readonly rpc: RpcPool,
    private readonly finality: Finality,
    private readonly feed: HeadFeed | null,
    private readonly log: Logger,
    pollIntervalMs = 0,
  ) {
    this.cadence = new BlockCadence(pollIntervalMs);
  }

  async head(fresh: boolean): Promise<Header> {
    const ask = async () => (await this.rpc.call('eth_getBlockByNumber', ['latest', false], block)).header;
    if (this.feed) return this.feed.head(ask, fresh);
    if (!fresh && this.polled && this.nextBlockInMs() !== null) return this.polled;
    const askedAt = performance.now();
    this.polled = await ask();
    this.cadence.note(this.polled.number, askedAt);
    return this.polled;
  }

  nextBlockInMs(): number | null {
    // A timer can fire a little early, and the pass that it starts must not find the block still to come.
    const quietMs = this.cadence.quietMs(performance.now());
    return quietMs > TIMER_SLACK_MS ? quietMs : null;
  }

  /** Finality moves seldom, and an older answer is a safe one, so a regular chain is asked only every few blocks. */
  async final(head: Header) {
    const { lastFinal } = this;
    const blocksSince = head.number - (lastFinal?.askedAtBlock ?? -Infinity);
    const isRecent =
      this.finality === 'finalized' && this.cadence.isRegular && blocksSince > 0 && blocksSince < FINAL_EVERY_BLOCKS;
    if (lastFinal && isRecent) return lastFinal.block;
    this.lastFinal = { askedAtBlock: head.number, block: await this.readFinal(head) };
    return this.lastFinal.block;
  }

  private async readFinal(head: Header) {
    const below = (depth: number) => ({ number: Math.max(0, head.number - depth) });
    if (this.finality !== 'finalized') return below(this.finality);
    const tagged = await this.finalizedBlock();
    // On an old chain, a `finalized` tag that still points at the genesis block is treated as missing.
    const found = tagged?.header.number === 0 && head.number > OLD_CHAIN_BLOCKS ? null : tagged;
    this.hasFinalized ||= found !== null;
    if (found) return found.header;
    if (this.hasFinalized) return { number: 0 };
    const { chainId } = this.rpc;
    if (!this.warned)
      this.log.warn({ chainId }, `Chain ${chainId} has no finalized block: using a depth of ${FALLBACK_DEPTH}`);
    this.warned = true;
    return below(FALLBACK_DEPTH);
  }

  /** Reads the `finalized` block, or gives null if no endpoint knows that tag. Any other error is thrown. */
  private async finalizedBlock(): Promise<z.infer<typeof block> | null> {
    const tally = { lacking: 0, down: 0 };
    try {
      return await this.rpc.onOne(async (node) => {
        tally.down += 1;
        const [answer] = await node.batch([{ method: 'eth_getBlockByNumber', params: ['finalized', false] }]);
        tally.down -= 1;
        const isUnknown =
          answer instanceof RpcRefusal && (answer.body.code === INVALID_PARAMS || NO_SUCH_TAG.test(answer.words));
        if (answer === null || isUnknown) tally.lacking += 1;
        return take(block, answer, 'block');
      });
    } catch (error) {
      // Once the `finalized` tag has been seen, going without it only delays finality by one pass.
      if (this.hasFinalized || (tally.lacking > 0 && tally.down === 0)) return null;
      throw error;
    }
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

  /** Reads all the receipts of each block in which either the bloom or a log search suggests a wanted event. */
  async readBlocks(headers: Header[], filters: LogFilter[]): Promise<Segment> {
    const range = { from: headers[0]?.number ?? 0, to: headers.at(-1)?.number ?? -1 };
    const found: Candidates = new Map();
    if (filters.length > 0) await this.search(range, filters, found);
    // Some chains' blooms are empty or describe earlier blocks, so a second log search checks the first instead.
    const trustsBlooms = systemClock.now() >= this.bloomsDistrustedUntil;
    const isUnwitnessed = ({ number, bloom, transactionCount }: Header) =>
      transactionCount > 0 && (!trustsBlooms || /^0x0*$/.test(bloom)) && !found.has(number);
    if (filters.length > 0 && headers.some(isUnwitnessed)) await this.search(range, filters, found, 1);
    const mayHold = bloomTest(filters);
    const candidates = headers.flatMap(({ number, hash, bloom, transactionCount }) => {
      const candidate = found.get(number);
      if (candidate && candidate.hash !== hash)
        throw new Inconsistent('logs came from another branch than their block');
      const isSuspect = transactionCount > 0 && mayHold(bloom);
      // A bloom with every bit set proves nothing, because some chains give one whatever the block holds.
      const hasLogs = trustsBlooms && isSuspect && !/^0xf*$/.test(bloom);
      return candidate || isSuspect
        ? { transactions: new Set<never>(), ...candidate, number, hash, whole: true, transactionCount, hasLogs }
        : [];
    });
    try {
      const segment = await this.firstSegment(range, candidates, filters);
      this.bloomDoubts = 0;
      return segment;
    } catch (error) {
      if (error instanceof BloomUnexplained && ++this.bloomDoubts >= BLOOM_DOUBTS) {
        this.bloomsDistrustedUntil = systemClock.now() + BLOOMS_DISTRUSTED_MS;
        this.log.debug({ chainId: this.rpc.chainId }, 'Blooms disagree with receipts, so logs are searched twice');
      }
      throw error;
    }
  }

  async *readHistory(range: Range, filters: LogFilter[]): AsyncIterable<Segment> {
    for (let { from } = range; from <= range.to;) {
      const turn = this.turn++;
      const { to, candidates } = await this.firstCandidates({ from, to: range.to }, filters, turn);
      while (from <= to) {
        const segment = await this.firstSegment({ from, to }, candidates, filters, turn);
        yield segment;
        from = segment.range.to + 1;
      }
    }
  }

  /** Finds a range's first blocks with logs. Blocks that seem empty are searched again, on another endpoint if any. */
  private async firstCandidates(wanted: Range, filters: LogFilter[], turn: number) {
    const found: Candidates = new Map();
    const to = await this.rpc.onOne(async (node) => {
      const witness = this.witnesses.get(node) ?? new ReceiptWitness(node);
      this.witnesses.set(node, witness);
      await witness.prove(wanted);
      const options = { enough: LOGS_HELD, thorough: true, companion: witness.companion };
      return this.searchOn(node).search(wanted, filters, found, options);
    }, turn);
    const range = { from: wanted.from, to };
    const withLogs = [...found.keys()].map((number) => ({ from: number, to: number }));
    const gaps = holesIn(range, withLogs);
    for (const gap of gaps.length > MAX_GAPS_ASKED_SINGLY ? [range] : gaps)
      await this.search(gap, filters, found, turn + 1);
    // An endpoint that failed part of the way may have gone further than the one that answered.
    const candidates = [...found.values()].filter(({ number }) => number <= to);
    return { to, candidates: candidates.sort((a, b) => a.number - b.number) };
  }

  private async search(range: Range, filters: LogFilter[], candidates: Candidates, skip = 0): Promise<void> {
    await this.rpc.onOne((node) => this.searchOn(node).search(range, filters, candidates), skip);
  }

  private searchOn(node: RpcNode): LogSearch {
    const search = this.searches.get(node) ?? new LogSearch(node);
    this.searches.set(node, search);
    return search;
  }

  /** Reads one segment's worth of candidate blocks, and removes them from the list. */
  private async firstSegment(range: Range, unread: CandidateBlock[], filters: LogFilter[], turn = 0): Promise<Segment> {
    let transactions: Segment['transactions'] = [];
    while (unread.length > 0 && transactions.length < SEGMENT_TRANSACTIONS) {
      const some = unread.splice(0, candidatesInOneRead(unread));
      transactions = transactions.concat(await this.rpc.onOne((node) => readTransactions(node, some, filters), turn));
    }
    return { range: { from: range.from, to: unread[0] ? unread[0].number - 1 : range.to }, transactions };
  }
}

function candidatesInOneRead(candidates: CandidateBlock[]): number {
  let weight = 0;
  const over = candidates.findIndex(({ whole, transactions: { size } }) => {
    weight += whole || size >= WHOLE_BLOCK_FROM ? Math.max(BLOCK_WEIGHT, size / 4) : size;
    return weight > READ_WEIGHT;
  });
  return over === -1 ? candidates.length : Math.max(1, over);
}
