import { SEND_RESULTS } from '../../domain/sending/send-result.js';
import type { Meter } from '../telemetry.js';

export type SenderMetrics = ReturnType<typeof senderMetrics>;

export function senderMetrics(meter: Meter, chainId: number) {
  const chain = { chain_id: String(chainId) };
  const labels = { chain_id: [chain.chain_id] };
  const broadcasts = meter.counter('xrelay_broadcasts_total', "Broadcasts, by the node's answer", {
    ...labels,
    result: SEND_RESULTS,
  });
  const replacements = meter.counter(
    'xrelay_replacements_total',
    'Fee bumps, cancelling no-ops and no-ops that fill a hole',
    {
      ...labels,
      kind: ['bump', 'cancel', 'fill'],
    },
  );
  const gas = meter.counter(
    'xrelay_gas_spent_eth_total',
    'Gas paid for mined transactions, reverts and no-ops included',
    labels,
  );
  const reorgs = meter.counter(
    'xrelay_sender_reorgs_total',
    'Blocks that held a nonce of ours and were reorged out',
    labels,
  );
  return {
    broadcast: (result: (typeof SEND_RESULTS)[number]) => broadcasts({ ...chain, result }),
    replaced: (kind: 'bump' | 'cancel' | 'fill') => replacements({ ...chain, kind }),
    paid: (wei: bigint) => gas(chain, Number(wei) / 1e18),
    reorged: () => reorgs(chain),
  };
}
