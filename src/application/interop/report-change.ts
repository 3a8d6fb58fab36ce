import { decimal } from '../../domain/bigint.js';
import { CANCELLED, type InteropMessage } from '../../domain/interop/message.js';
import { TANK_IS_SHORT, type Refund } from '../../domain/interop/refund.js';
import type { InteropContext } from './context.js';

export interface Change<Item> {
  before: Item | null;
  after: Item;
}

/** Begins a message's trace, and returns its `traceparent`. */
export function beginTrace({ tracer }: InteropContext, message: InteropMessage): string | null {
  const options = { parent: null, startedAt: message.sentAt, attributes: attributesOf(message) };
  return tracer.span('interop.sent', options, () => tracer.current());
}

const attributesOf = ({ id, source, destination, status, waitingFor }: InteropMessage) => ({
  'xrelay.message_hash': id,
  'xrelay.source_chain_id': source,
  'xrelay.destination_chain_id': String(destination),
  'xrelay.status': status,
  'xrelay.waiting_for': waitingFor?.code ?? null,
});

/** Tells logs, traces and metrics what has become of a message. Call it after the commit. */
export function reportMessage(
  { log, tracer, metrics }: InteropContext,
  { before, after }: Change<InteropMessage>,
): void {
  const { id, status, relay, error, waitingFor } = after;
  const step = (name: string, say: () => void, failure: string | null = null) =>
    tracer.span(`interop.${name}`, { parent: after.traceparent, attributes: attributesOf(after), error: failure }, say);
  if (!before) metrics.sent({ chain_id: String(after.source) });
  if (after.tries > (before?.tries ?? 0) && after.intent) step('submit', () => undefined);

  if (status === before?.status || status === 'pending') {
    if (before?.status === 'relayed' && status !== 'relayed')
      step('reorg', () => log.warn(`The relay of interop message ${id} was reorged out`));
    if (!waitingFor || waitingFor.code === before?.waitingFor?.code) return;
    const text = `Interop message ${id} is waiting for ${waitingFor.code}${waitingFor.detail ? `: ${waitingFor.detail}` : ''}`;
    step('wait', () => log.info(text));
  } else if (status === 'submitted') {
    step('broadcast', () => undefined);
  } else if (relay) {
    step('relayed', () => log.info(`Interop message ${id} was relayed by ${relay.ours ? 'us' : 'someone else'}`));
    metrics.ended({ result: relay.ours ? 'relayed' : 'relayed_by_other' });
    if (relay.ours) metrics.latency({}, Math.max(0, relay.at - after.emission.time * 1000) / 1000);
  } else if (status !== 'relayed') {
    const level = status === 'failed' && error !== CANCELLED ? 'error' : 'warn';
    step(status, () => log[level](`Interop message ${id} is ${status}: ${error ?? ''}`), error);
    metrics.ended({ result: error === CANCELLED ? 'cancelled' : status });
  }
}

export function reportRefund(
  { log, tracer, metrics }: InteropContext,
  { after }: Change<Refund>,
  parent: string | null,
): void {
  const { id, status, error, amount } = after;
  if (status === 'pending') return;
  metrics.refund({ result: error?.startsWith(TANK_IS_SHORT) && status === 'failed' ? 'tank_short' : status });
  tracer.span(
    'interop.refund',
    { parent, attributes: { 'xrelay.message_hash': id, 'xrelay.status': status }, error },
    () => {
      const what = `The refund of ${decimal(amount, 18)} ETH for interop message ${id}`;
      if (status === 'failed') log.error(`${what} failed: ${error ?? ''}`);
      else log.info(`${what} was claimed`);
    },
  );
}
