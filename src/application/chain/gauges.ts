import { Recent } from '../recent.js';
import type { Clock } from '../runtime.js';
import type { Meter } from '../telemetry.js';
import type { ChainStatus, ReadChains } from './read-chains.js';

/** These come from the database, so every replica reports the same: aggregate them with max. */
export function publishFollowerGauges(meter: Meter, clock: Clock, chains: ReadChains): void {
  const statuses = new Recent(clock, 0, () => chains.statuses());
  const gauge = (name: string, help: string, valueOf: (status: ChainStatus) => number | null) =>
    meter.gauge(name, help, ['chain_id', 'chain'], async () =>
      (await statuses.get(null)).flatMap((status) => {
        const value = valueOf(status);
        return value === null ? [] : { labels: { chain_id: String(status.chainId), chain: status.name }, value };
      }),
    );
  const secondsSince = (ms: number) => Math.max(0, clock.now() - ms) / 1000;
  const startedAt = clock.now();

  gauge('indexer_tip_lag_blocks', "Blocks between the node's head and the indexed tip", ({ lagBlocks }) => lagBlocks);
  gauge(
    'indexer_projection_lag_seconds',
    'How far the index may be behind the chain',
    ({ cursor, lagBlocks }) => cursor && secondsSince(lagBlocks === 0 ? cursor.seenAt : cursor.tip.time * 1000),
  );
  gauge(
    'xrelay_chain_tip_age_seconds',
    'The age of the newest indexed block',
    ({ cursor }) => cursor && secondsSince(cursor.tip.time * 1000),
  );
  gauge('xrelay_chain_unseen_seconds', 'Since a pass over the chain last succeeded', ({ cursor }) =>
    secondsSince(cursor?.seenAt ?? startedAt),
  );
  gauge('xrelay_chain_halted', 'Whether a reorg below finality has halted the chain', ({ cursor }) =>
    Number(Boolean(cursor?.halted)),
  );
  gauge(
    'xrelay_chain_history_blocks_left',
    'Blocks that have yet to be read',
    ({ history }) => history?.blocksLeft ?? null,
  );
}
