import type { SendResult } from '../../domain/sending/send-result.js';
import { latestAttempt, type Slot } from '../../domain/sending/slot.js';
import type { SenderContext } from './context.js';

/** Sends one wallet's stored slots, in nonce order. Returns them with the node's answers. */
export async function broadcast(context: SenderContext, slots: Slot[]): Promise<Slot[]> {
  const { clock, log } = context;
  const sent: Slot[] = [];
  for (const slot of slots) {
    const result = await send(context, slot);
    context.metrics.broadcast(result);
    if (result !== 'accepted' && result !== 'nonce_used' && result !== slot.lastSend?.result) {
      log.warn(`Broadcast of nonce ${slot.nonce} of ${slot.address} was not accepted: ${result}`);
    }
    if (result === 'invalid' && slot.intent) await context.intents.markInvalid(slot.intent.key);
    sent.push({ ...slot, lastSend: { result, at: clock.now() } });
    // The rest would meet the same node. They stay due.
    if (result === 'unknown' || result === 'throttled') break;
  }
  if (sent.length > 0) await context.slots.noteSends(sent);
  return sent;
}

/** When a bump is refused for what it could cost, a cheaper attempt is kept alive in its place. */
async function send({ chain }: SenderContext, slot: Slot): Promise<SendResult> {
  const latest = latestAttempt(slot);
  const result = await chain.broadcast(latest.raw);
  let refusal = result;
  for (const earlier of slot.attempts.slice(0, -1).reverse()) {
    if (earlier.kind !== latest.kind || (refusal !== 'no_funds' && refusal !== 'fee_ceiling')) break;
    refusal = await chain.broadcast(earlier.raw);
  }
  return result;
}
