import { blocksLeft, widthOf } from '../../domain/chain/coverage.js';
import { type Cursor, type Reorg, stallOf } from '../../domain/chain/cursor.js';
import { type Diagnosis, fail, ok, warn } from '../diagnosis.js';
import type { Page } from '../listing.js';
import type { Clock } from '../runtime.js';
import type { Meter } from '../telemetry.js';
import { TtlCache } from '../ttl-cache.js';
import type { FollowerContext } from './context.js';

export interface ChainStatus {
  chainId: number;
  name: string;
  lanes: string[];
  /** The cursor, like the fields after it, is null until a node has answered once. */
  cursor: Cursor | null;
  /** Why the chain stands still, if it does and is not halted. */
  stalled: string | null;
  lagBlocks: number | null;
  history: {
    fromBlock: number;
    blocksLeft: number;
    done: number;
    secondsLeft: number | null;
    problem: string | null;
  } | null;
}

export interface ReorgLog {
  /** Lists the recorded reorgs, newest first. */
  list(filter: { chainId?: number; cursor?: string; limit: number }): Promise<Page<Reorg>>;
}

type Followed = Pick<FollowerContext, 'chainId' | 'name' | 'startBlock' | 'streams' | 'progress' | 'clock'>;

/** Reports each chain's status from the database alone, so any replica can answer for every chain. */
export class ReadChains {
  constructor(
    private readonly chains: Followed[],
    readonly reorgs: ReorgLog,
  ) {}

  statuses(): Promise<ChainStatus[]> {
    return Promise.all(this.chains.map(statusOf));
  }
}

async function statusOf({ chainId, name, startBlock, streams, progress, clock }: Followed): Promise<ChainStatus> {
  const known = { chainId, name, lanes: streams.lanes };
  const stored = await progress.read();
  if (!stored) return { ...known, cursor: null, stalled: null, lagBlocks: null, history: null };
  const { cursor, coverage, blocksPerSecond } = stored;
  const wanted = { from: startBlock ?? cursor.firstBlock, to: cursor.tip.number };
  const left = blocksLeft(coverage, streams.keys, wanted);
  const problem = left === 0 ? null : stored.historyProblem;
  return {
    ...known,
    cursor,
    stalled: stallOf(cursor, clock.now()),
    lagBlocks: Math.max(0, cursor.headNumber - cursor.tip.number),
    history: {
      fromBlock: wanted.from,
      blocksLeft: left,
      done: left === 0 ? 1 : 1 - left / widthOf(wanted),
      secondsLeft: left === 0 ? 0 : blocksPerSecond && !problem ? Math.ceil(left / blocksPerSecond) : null,
      problem,
    },
  };
}

type Reading = (status: ChainStatus) => number | null;

/** The follower's gauges come from the database, so every replica reports the same: aggregate them with max. */
export function publishFollowerGauges(meter: Meter, clock: Clock, chains: ReadChains): void {
  const statuses = new TtlCache(clock, 0, () => chains.statuses());
  const gauge = (name: string, help: string, valueOf: Reading) =>
    meter.gauge(name, help, ['chain_id', 'chain'], async () =>
      (await statuses.get(null)).flatMap((status) => {
        const value = valueOf(status);
        return value === null ? [] : { labels: { chain_id: String(status.chainId), chain: status.name }, value };
      }),
    );
  const secondsSince = (ms: number) => Math.max(0, clock.now() - ms) / 1000;
  const startedAt = clock.now();
  const tipAge: Reading = ({ cursor }) => cursor && secondsSince(cursor.tip.time * 1000);
  const indexLag: Reading = ({ cursor, lagBlocks }) =>
    cursor && secondsSince(lagBlocks === 0 ? cursor.seenAt : cursor.tip.time * 1000);
  const unseenFor: Reading = ({ cursor }) => secondsSince(cursor?.seenAt ?? startedAt);
  const isHalted: Reading = ({ cursor }) => Number(Boolean(cursor?.halted));
  const isBlocked: Reading = ({ history }) => Number(Boolean(history?.problem));
  const unread: Reading = ({ history }) => history?.blocksLeft ?? null;

  gauge('indexer_tip_lag_blocks', "Blocks between the node's head and the indexed tip", ({ lagBlocks }) => lagBlocks);
  gauge('indexer_projection_lag_seconds', 'How far the index may be behind the chain', indexLag);
  gauge('xrelay_chain_tip_age_seconds', 'The age of the newest indexed block', tipAge);
  gauge('xrelay_chain_unseen_seconds', 'Since a pass over the chain last succeeded', unseenFor);
  gauge('xrelay_chain_halted', 'Whether a reorg below finality has halted the chain', isHalted);
  gauge('xrelay_chain_history_blocked', 'Whether the endpoints cannot give some of the history', isBlocked);
  gauge('xrelay_chain_history_blocks_left', 'Blocks that have yet to be read', unread);
}

const LAG_BLOCKS = 128;

export function diagnoseChain(name: string, chainId: number, cursor: Cursor | null, now: number): Diagnosis {
  const subject = `Follower of ${name}`;
  if (!cursor) return ok(subject, 'has not started yet');
  if (cursor.halted) {
    const remedy = `If the node is wrong, replace it. If it is right, POST /admin/chains/${chainId}/rewind with a toBlock from before the fork.`;
    return fail(subject, `halted: ${cursor.halted}`, remedy);
  }
  const stall = stallOf(cursor, now);
  if (stall) return warn(subject, stall, 'If the service is running, check its log and the endpoints.');
  const lag = cursor.headNumber - cursor.tip.number;
  if (lag <= LAG_BLOCKS) return ok(subject, `at block ${cursor.tip.number}`);
  return warn(subject, `${lag} blocks behind its node`, 'Look for errors in the log, and add a faster endpoint.');
}

export function diagnoseHistory(name: string, problem: string | null): Diagnosis[] {
  const remedy = `Add an endpoint that can give those blocks to chains.${name}.rpc. Raising startBlock gives them up.`;
  return problem === null ? [] : [fail(`History of ${name}`, problem, remedy)];
}
