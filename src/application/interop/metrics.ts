import type { Meter } from '../telemetry.js';

export type InteropMetrics = ReturnType<typeof interopMetrics>;

export function interopMetrics(meter: Meter, chainIds: number[]) {
  const chains = { chain_id: chainIds.map(String) };
  return {
    sent: meter.counter('xrelay_interop_sent_total', 'Messages seen, by source chain', chains),
    ended: meter.counter('xrelay_interop_relays_total', 'Messages that ended, by result', {
      result: ['relayed', 'relayed_by_other', 'failed', 'cancelled', 'expired', 'skipped', 'orphaned'],
    }),
    latency: meter.histogram(
      'xrelay_interop_relay_seconds',
      'From the block that sent a message to our relay of it',
      {},
      [1, 2, 4, 6, 10, 20, 60, 300, 1800, 21_600],
    ),
    refund: meter.counter('xrelay_interop_refunds_total', 'Refunds that ended, by result', {
      result: ['claimed', 'tank_short', 'failed'],
    }),
    drip: meter.counter('xrelay_interop_drips_total', 'Drips that we ran, by result', {
      ...chains,
      result: ['ok', 'failed'],
    }),
  };
}
