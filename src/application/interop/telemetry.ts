import { decimal } from '../../domain/bigint.js';
import { waitOf } from '../../domain/delivery/delivery.js';
import { CANCELLED, type InteropMessage } from '../../domain/interop/message.js';
import { type Refund, TANK_IS_SHORT } from '../../domain/interop/refund.js';
import { printable } from '../../domain/text.js';
import type { Runtime } from '../runtime.js';
import type { Meter } from '../telemetry.js';
import { DELIVERY_RESULTS } from '../webhooks/empty-outbox.js';

const LATENCY_BUCKETS = [1, 2, 4, 6, 10, 20, 60, 300, 1800, 21_600];

export type InteropMetrics = ReturnType<typeof interopMetrics>;

export function interopMetrics(meter: Meter, chainIds: number[]) {
  const chains = { chain_id: chainIds.map(String) };
  const latencyHelp = 'From the block that sent a message to our relay of it';
  return {
    sent: meter.counter('xrelay_interop_sent_total', 'Messages seen, by source chain', chains),
    ended: meter.counter('xrelay_interop_relays_total', 'Messages that ended, by result', {
      result: ['relayed', 'relayed_by_other', 'failed', 'cancelled', 'expired', 'skipped', 'orphaned'],
    }),
    latency: meter.histogram('xrelay_interop_relay_seconds', latencyHelp, {}, LATENCY_BUCKETS),
    refund: meter.counter('xrelay_interop_refunds_total', 'Refunds that ended, by result', {
      result: ['claimed', 'tank_short', 'failed'],
    }),
    webhook: meter.counter('xrelay_interop_webhook_deliveries_total', 'Tries to deliver an interop webhook', {
      result: DELIVERY_RESULTS,
    }),
    drip: meter.counter('xrelay_interop_drips_total', 'Drips that we ran, by result', {
      ...chains,
      result: ['ok', 'failed'],
    }),
  };
}

export interface Change<Item> {
  before: Item | null;
  after: Item;
}

export type Observers = Pick<Runtime, 'log' | 'tracer'> & { metrics: InteropMetrics };

/** Begins a message's trace, and returns its `traceparent`. */
export function beginTrace({ tracer }: Observers, message: InteropMessage): string | null {
  const options = { parent: null, startedAt: message.sentAt, attributes: attributesOf(message) };
  return tracer.span('interop.sent', options, () => tracer.current());
}

const attributesOf = ({ id, source, destination, status, delivery }: InteropMessage) => ({
  'xrelay.message_hash': id,
  'xrelay.source_chain_id': source,
  'xrelay.destination_chain_id': String(destination),
  'xrelay.status': status,
  'xrelay.waiting_for': waitOf(delivery)?.code ?? null,
});

/** Tells logs, traces and metrics what has become of a message. Call it after the commit. */
export function observeMessage({ log, tracer, metrics }: Observers, { before, after }: Change<InteropMessage>): void {
  const { id, status, relay, error, delivery } = after;
  const about = { messageHash: id, sourceChainId: after.source, chainId: Number(after.destination) };
  const step = (name: string, say: () => void, failure: string | null = null) =>
    tracer.span(`interop.${name}`, { parent: after.traceparent, attributes: attributesOf(after), error: failure }, say);
  if (!before) metrics.sent({ chain_id: String(after.source) });
  if (delivery.kind === 'trying' && delivery.tries > (before?.delivery.tries ?? 0))
    step('submit', () => log.debug({ ...about, intent: delivery.key }, 'Handed a relay to the sender'));

  if (status === before?.status || status === 'pending') {
    if (before?.status === 'relayed' && status !== 'relayed')
      step('reorg', () => log.warn(about, `The relay of interop message ${id} was reorged out`));
    const wait = waitOf(delivery);
    if (!wait || wait.code === (before && waitOf(before.delivery)?.code)) return;
    const text = `Interop message ${id} is waiting for ${wait.code}${wait.detail ? `: ${wait.detail}` : ''}`;
    step('wait', () => log.info({ ...about, reason: wait.code }, text));
  } else if (status === 'submitted') {
    step('broadcast', () => log.debug(about, 'A relay was broadcast'));
  } else if (relay) {
    const outcome = relay.ours ? 'relayed' : 'relayed_by_other';
    const text = `Interop message ${id} was relayed by ${relay.ours ? 'us' : 'someone else'}`;
    step('relayed', () => log.info({ ...about, outcome }, text));
    if (after.wasRelayed) return;
    metrics.ended({ result: outcome });
    if (relay.ours) metrics.latency({}, Math.max(0, relay.at - after.emission.time * 1000) / 1000);
  } else if (status !== 'relayed') {
    const level = status === 'failed' && error !== CANCELLED ? 'error' : 'warn';
    const text = `Interop message ${id} is ${status}: ${error ?? ''}`;
    step(status, () => log[level]({ ...about, outcome: status, reason: error }, text), error);
    metrics.ended({ result: error === CANCELLED ? 'cancelled' : status });
  }
}

export function observeRefund({ log, tracer, metrics }: Observers, refund: Refund, parent: string | null): void {
  const { id, status, error, amount, chainId, relayer } = refund;
  if (status === 'pending') return;
  metrics.refund({ result: error?.startsWith(TANK_IS_SHORT) && status === 'failed' ? 'tank_short' : status });
  const attributes = { 'xrelay.message_hash': id, 'xrelay.status': status };
  const about = { messageHash: id, chainId, wallet: relayer, outcome: status };
  const what = `The refund of ${decimal(amount, 18)} ETH for interop message ${id}`;
  tracer.span('interop.refund', { parent, attributes, error }, () => {
    if (status === 'failed') log.error({ ...about, reason: error }, `${what} failed: ${error ?? ''}`);
    else log.info(about, `${what} was claimed`);
  });
}

export function observeDrip({ log, metrics }: Observers, chainId: number, name: string, problem: string | null): void {
  const about = { chainId, drip: printable(name) };
  const what = `Drip ${about.drip} on chain ${chainId}`;
  metrics.drip({ chain_id: String(chainId), result: problem === null ? 'ok' : 'failed' });
  if (problem === null) log.info(about, `${what} has run`);
  else log.error({ ...about, reason: problem }, `${what} failed: ${problem}`);
}
