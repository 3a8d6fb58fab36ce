import { currentKey } from '../../domain/delivery/delivery.js';
import type { Hex } from '../../domain/hex.js';
import type { InteropMessage } from '../../domain/interop/message.js';
import { messageNotices, type NoticeType, refundNotices } from '../../domain/interop/notices.js';
import { unblocksRoot } from '../../domain/interop/reconcile.js';
import type { Refund } from '../../domain/interop/refund.js';
import type { Clock } from '../runtime.js';
import { senderLoop } from '../sending/intents.js';
import { WEBHOOK_LOOP } from './notice-ports.js';
import { claimLoop, type InteropTransaction, relayLoop, type WaitingMessages } from './ports.js';
import { publicMessage } from './public-views.js';
import { type Change, observeMessage, observeRefund, type Observers } from './telemetry.js';

export type SavingPorts = Observers & { clock: Clock; hasWebhook: boolean };
export type Save<Item> = (ports: SavingPorts, tx: InteropTransaction, changes: Change<Item>[]) => Promise<void>;

/** Gives the key of the try that a change has abandoned, as a list of one or none. */
function abandonedKeys({ before, after }: Change<InteropMessage | Refund>): string[] {
  const key = before && currentKey(before.delivery);
  return key !== null && key !== currentKey(after.delivery) ? [key] : [];
}

/** Every change to a message is stored here, so that tries are withdrawn, later messages woken and the webhook told. */
export const saveMessages: Save<InteropMessage> = async (ports, tx, changes) => {
  if (changes.length === 0) return;
  await tx.messages.save(
    changes.map(({ before, after }) => ({ ...after, wasRelayed: after.wasRelayed || before?.status === 'relayed' })),
  );
  const reparented = changes.flatMap(({ before, after }) =>
    (before?.parent ?? null) === after.parent ? [] : after.id,
  );
  if (reparented.length > 0) await tx.messages.traceLineage(reparented);
  await tx.intents.withdraw(changes.flatMap(abandonedKeys));
  for (const change of changes) {
    const { destination, delivery } = change.after;
    if (abandonedKeys(change).length > 0) tx.wakeups.wake(senderLoop(Number(destination)));
    if (delivery.dueAt !== null) tx.wakeups.wake(relayLoop(destination));
  }
  const roots = changes.flatMap(({ before, after }) =>
    after.depth > 0 && unblocksRoot(before, after) ? after.root : [],
  );
  if (roots.length > 0) await wakeMessages(ports, tx, { roots });
  await announce(ports, tx, changes, messageNotices);
  tx.afterCommit(() => changes.forEach((change) => observeMessage(ports, change)));
};

export const saveRefunds: Save<Refund> = async (ports, tx, changes) => {
  if (changes.length === 0) return;
  await tx.refunds.save(changes.map(({ after }) => after));
  await tx.intents.withdraw(changes.flatMap(abandonedKeys));
  for (const { after } of changes) if (after.delivery.dueAt !== null) tx.wakeups.wake(claimLoop(after.chainId));

  const moved = changes.flatMap(({ before, after }) => (before?.status === after.status ? [] : after));
  const claimed = moved.flatMap(({ id, status }) => (status === 'claimed' ? id : []));
  if (claimed.length > 0) await wakeMessages(ports, tx, { childrenOf: claimed });
  const messages = moved.length > 0 ? await tx.messages.find(moved.map(({ id }) => id)) : [];
  const traces = new Map(messages.map(({ id, traceparent }) => [id, traceparent]));
  await announce(ports, tx, changes, refundNotices);
  tx.afterCommit(() => moved.forEach((refund) => observeRefund(ports, refund, traces.get(refund.id) ?? null)));
};

/** Puts the notices of saved changes in the outbox. The messages are read again, as saving can change their roots. */
async function announce<Item extends { id: Hex }>(
  { clock, hasWebhook }: SavingPorts,
  tx: InteropTransaction,
  changes: Change<Item>[],
  noticesOf: (before: Item | null, after: Item) => NoticeType[],
): Promise<void> {
  if (!hasWebhook) return;
  const news = changes.flatMap(({ before, after }) => noticesOf(before, after).map((type) => ({ id: after.id, type })));
  if (news.length === 0) return;
  const hashes = news.map(({ id }) => id);
  const messages = new Map((await tx.messages.find(hashes)).map((message) => [message.id, message]));
  const refunds = new Map((await tx.refunds.find(hashes)).map((refund) => [refund.id, refund]));
  const notices = news.flatMap(({ id, type }) => {
    const message = messages.get(id);
    if (!message) return [];
    const data = publicMessage({ message, refund: refunds.get(id) ?? null });
    return { messageHash: id, type, at: clock.now(), data, traceparent: message.traceparent };
  });
  await tx.notices.append(notices);
  tx.wakeups.wake(WEBHOOK_LOOP);
}

export async function wakeMessages({ clock }: { clock: Clock }, tx: InteropTransaction, which: WaitingMessages) {
  for (const destination of await tx.messages.wake(which, clock.now())) tx.wakeups.wake(relayLoop(destination));
}
