import type { Meter } from '../telemetry.js';

export type FollowerMetrics = ReturnType<typeof followerMetrics>;

export function followerMetrics(meter: Meter, chainId: number, name: string) {
  const values = { chain_id: [String(chainId)], chain: [name] };
  const labels = { chain_id: String(chainId), chain: name };
  const reorgs = meter.counter('indexer_reorg_events_total', 'Reorgs that the follower has mended', values);
  const recovery = meter.histogram(
    'indexer_reorg_recovery_seconds',
    'From finding a reorg to the commit that mends it',
    values,
    [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60],
  );
  const undecodable = meter.counter('xrelay_undecodable_logs_total', 'Logs that a lane could not decode', values);
  return {
    reorged(seconds: number): void {
      reorgs(labels);
      recovery(labels, seconds);
    },
    undecodable: (logs: number) => undecodable(labels, logs),
  };
}
