import type { InteropMessage } from '../../domain/interop/message.js';
import { makesWay } from '../../domain/interop/reconcile.js';
import type { Refund } from '../../domain/interop/refund.js';
import { senderLoop } from '../sending/intents.js';
import { claimLoop, relayLoop, type InteropContext } from './context.js';
import { reportMessage, reportRefund, type Change } from './report-change.js';
import type { InteropTransaction, MessageStore } from './stores.js';

/** The one way in which messages change, so that no try outlives its message's need and no root is left waiting. */
export async function saveMessages(
  context: InteropContext,
  tx: InteropTransaction,
  changes: Change<InteropMessage>[],
): Promise<void> {
  if (changes.length === 0) return;
  await tx.messages.save(changes.map(({ after }) => after));
  const dropped = changes.flatMap(({ before, after }) =>
    before?.intent && before.intent.key !== after.intent?.key ? before : [],
  );
  await tx.intents.withdraw(dropped.flatMap(({ intent }) => intent?.key ?? []));
  for (const { destination } of dropped) tx.wakeups.wake(senderLoop(Number(destination)));
  for (const { after } of changes) if (after.dueAt !== null) tx.wakeups.wake(relayLoop(after.destination));

  const roots = changes.flatMap(({ before, after }) => (after.depth > 0 && makesWay(before, after) ? after.root : []));
  if (roots.length > 0) await wakeMessages(context, tx, { roots });
  tx.afterCommit(() => changes.forEach((change) => reportMessage(context, change)));
}

export async function saveRefunds(
  context: InteropContext,
  tx: InteropTransaction,
  changes: Change<Refund>[],
): Promise<void> {
  if (changes.length === 0) return;
  await tx.refunds.save(changes.map(({ after }) => after));
  await tx.intents.withdraw(
    changes.flatMap(({ before, after }) =>
      before?.intentKey && before.intentKey !== after.intentKey ? before.intentKey : [],
    ),
  );
  for (const { after } of changes) if (after.dueAt !== null) tx.wakeups.wake(claimLoop(after.chainId));

  const news = changes.filter(({ before, after }) => before?.status !== after.status);
  const claimed = news.flatMap(({ after }) => (after.status === 'claimed' ? after.id : []));
  if (claimed.length > 0) await wakeMessages(context, tx, { childrenOf: claimed });
  const messages = news.length > 0 ? await tx.messages.find(news.map(({ after }) => after.id)) : [];
  const traces = new Map(messages.map(({ id, traceparent }) => [id, traceparent]));
  tx.afterCommit(() => news.forEach((change) => reportRefund(context, change, traces.get(change.after.id) ?? null)));
}

export async function wakeMessages(
  { clock }: InteropContext,
  tx: InteropTransaction,
  which: Parameters<MessageStore['wake']>[0],
): Promise<void> {
  for (const destination of await tx.messages.wake(which, clock.now())) tx.wakeups.wake(relayLoop(destination));
}
