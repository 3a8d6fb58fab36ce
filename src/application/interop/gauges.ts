import { INTEROP_WAITS } from '../../domain/interop/message.js';
import { Recent } from '../recent.js';
import type { Meter } from '../telemetry.js';
import type { InteropContext } from './context.js';
import type { MessageIndex } from './message-index.js';

/** These come from the database or a chain, so every replica reports the same: aggregate them with max. */
export function publishInteropGauges(meter: Meter, { clock, chains }: InteropContext, index: MessageIndex): void {
  const backlog = new Recent(clock, 0, () => index.backlog());
  meter.gauge(
    'xrelay_interop_queue_depth',
    'Messages to relay that someone pays for, and refunds to claim',
    ['queue'],
    async () => {
      const { relays, refunds } = await backlog.get(null);
      return [
        { labels: { queue: 'relay' }, value: relays },
        { labels: { queue: 'refund' }, value: refunds },
      ];
    },
  );
  meter.gauge('xrelay_interop_waiting_messages', 'Messages that stand still, by reason', ['reason'], async () => {
    const { waits } = await backlog.get(null);
    return Object.keys(INTEROP_WAITS).map((reason) => ({
      labels: { reason },
      value: waits.find(({ code }) => code === reason)?.messages ?? 0,
    }));
  });
  for (const chain of chains.values()) {
    if (!chain.drippie) continue;
    meter.gauge('xrelay_interop_drippie_balance_eth', "The Drippie's balance", ['chain_id'], async () => [
      { labels: { chain_id: String(chain.chainId) }, value: Number(await chain.drippieBalance()) / 1e18 },
    ]);
  }
}
