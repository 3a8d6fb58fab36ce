import { describeDrop, type Ending } from '../../domain/sending/intent.js';
import { attemptToBump } from '../../domain/sending/plan-wallet.js';
import { afterSend, refusesTheBytes, type SendAnswer } from '../../domain/sending/send-result.js';
import { type Attempt, latestAttempt, type Slot } from '../../domain/sending/slot.js';
import { allEnded, type LogFields, type Runtime } from '../runtime.js';
import { inSpan } from '../telemetry.js';
import type { Chain } from './chain.js';
import { reportsLoop } from './intents.js';
import type { SenderMetrics } from './metrics.js';
import type { IntentQueue, SlotStore } from './sender-store.js';
import { attemptAttributes } from './signer.js';

export interface BroadcastPorts extends Runtime {
  chain: Chain;
  intents: IntentQueue;
  slots: SlotStore;
  metrics: SenderMetrics;
}

/** A node that takes this long to accept a transaction is too far away to be waited for each time. */
const FAR_MS = 40;
/** To such a node, this many transactions are sent in the time of one round trip. */
const SENDS_PER_ROUND_TRIP = 10;

const isOutage = ({ lastSend }: Slot): boolean => lastSend?.result === 'unknown' || lastSend?.result === 'throttled';

/**
 * Sends one wallet's stored slots in nonce order, and returns those that it sent, with the node's answers.
 *
 * Sixteen sends in turn would take a distant node longer than a block. So once it has accepted the first, the others
 * leave a moment apart without waiting for their answers. A node that keeps no queue refuses one that overtakes its
 * predecessor, and that one is sent again at once.
 */
export async function broadcast(ports: BroadcastPorts, slots: Slot[]): Promise<Slot[]> {
  const { clock } = ports;
  const sending: Promise<Slot>[] = [];
  const answered: Slot[] = [];
  let gapMs: number | null = null;
  for (const slot of slots) {
    // The remaining slots would meet the same outage, so they stay due for the next pass.
    if (answered.some(isOutage)) break;
    const startedAt = clock.now();
    const answer = sendAndLog(ports, slot).then((sent) => (answered.push(sent), sent));
    sending.push(answer);
    await (gapMs === null ? answer : Promise.race([answer, clock.sleep(gapMs)]));
    const tookMs = clock.now() - startedAt;
    // A challenge judges a call by the answer that follows it, so only first attempts may overlap.
    const mayOverlap =
      slots.every(({ attempts }) => attempts.length === 1) && answered[0]?.lastSend?.result === 'accepted';
    if (sending.length === 1 && tookMs >= FAR_MS && mayOverlap) gapMs = Math.ceil(tookMs / SENDS_PER_ROUND_TRIP);
  }

  const sent = await allEnded(sending);
  for (const [index, slot] of sent.entries()) {
    const hasOvertaken = gapMs !== null && slot.lastSend?.result === 'nonce_ahead';
    if (hasOvertaken && sent[index - 1]?.lastSend?.result === 'accepted') sent[index] = await sendAndLog(ports, slot);
  }
  if (sent.length > 0) await ports.slots.noteSends(sent);
  return sent;
}

function sendAndLog(ports: BroadcastPorts, slot: Slot): Promise<Slot> {
  const { clock, log } = ports;
  const attempt = latestAttempt(slot);
  const attributes = { ...attemptAttributes(slot, attempt), 'xrelay.eth_tx_hash': attempt.hash };
  return inSpan(ports, 'relay.broadcast', { parent: slot.intent?.traceparent ?? null, attributes }, async (note) => {
    const answer = await send(ports, slot);
    const { result, words } = answer;
    note({ 'xrelay.send_result': result });
    const fields = { ...slotFields(slot), outcome: result, reason: words };
    ports.metrics.broadcast(result);
    if (result !== 'accepted' && result !== 'nonce_used' && result !== slot.lastSend?.result) {
      const said = words ? ` (${words})` : '';
      log.warn(fields, `Broadcast of nonce ${slot.nonce} of ${slot.address} was not accepted: ${result}${said}`);
    } else log.debug(fields, 'Broadcast a transaction');
    return { ...slot, lastSend: afterSend(slot.lastSend, answer, clock.now()) };
  });
}

/**
 * A call that is still wanted goes first, even if a challenge has signed a no-op for its nonce. The call is given up
 * only when it is refused and the no-op is taken right after, since an outage would refuse both.
 */
async function send(ports: BroadcastPorts, slot: Slot): Promise<SendAnswer> {
  const latest = latestAttempt(slot);
  const wanted = attemptToBump(slot, ports.clock.now());
  const answer = await sendOrCheaper(ports, slot, wanted);
  if (wanted === latest || !slot.intent || !refusesTheBytes(answer.result)) return answer;

  const challenge = await ports.chain.broadcast(latest.raw, latest.kind);
  if (challenge.result !== 'accepted') return answer;
  const ending = { state: 'dropped', cause: 'invalid', words: answer.words ?? answer.result } as const;
  await abandon(ports, slot, ending);
  return challenge;
}

/** Broadcasts an attempt. If the node refuses a bump as too costly, a cheaper attempt is sent in its place. */
async function sendOrCheaper({ chain }: BroadcastPorts, slot: Slot, attempt: Attempt): Promise<SendAnswer> {
  const answer = await chain.broadcast(attempt.raw, attempt.kind);
  let refusal = answer.result;
  for (const earlier of slot.attempts.slice(0, slot.attempts.indexOf(attempt)).reverse()) {
    if (earlier.kind !== attempt.kind || (refusal !== 'no_funds' && refusal !== 'fee_ceiling')) break;
    refusal = (await chain.broadcast(earlier.raw, earlier.kind)).result;
  }
  return answer;
}

/** Gives up on a slot's call and tells its lane at once. From then on only no-ops are sent at that nonce. */
export async function abandon({ intents, log, wakeups }: BroadcastPorts, slot: Slot, ending: Ending): Promise<void> {
  if (!slot.intent) return;
  await intents.abandon(slot.intent.key, ending);
  wakeups.wake(reportsLoop(slot.pool));
  const reason = ending.state === 'dropped' ? describeDrop(ending) : 'it would revert';
  log.warn({ ...slotFields(slot), reason }, 'Gave up on a signed call');
}

export const slotFields = ({ address, nonce, intent }: Slot): LogFields => ({
  wallet: address,
  nonce,
  intent: intent?.key,
});
