import { setTimeout as sleep } from 'node:timers/promises';
import { calls, TARGET, USER } from '../../test/support/interop-contracts.js';

export const BLOCK_MS = 2000;
const PER_TRANSACTION = 100;

/** Puts messages in the source's pool, for its next block. */
export async function queueMessages({ source, destination }, count) {
  for (let first = 0; first < count; first += PER_TRANSACTION) {
    const length = Math.min(PER_TRANSACTION, count - first);
    const messages = Array.from({ length }, (_, index) => [destination.chainId, calls.ping(first + index)]);
    await source.anvil.send({ from: USER, to: TARGET, data: calls.send(...messages), gas: 100_000 + 60_000 * length });
  }
}

export const sentMessages = async ({ source }) =>
  source.messagesIn({ logs: await source.messenger.events('SentMessage') });

/** Throws unless the destination's messenger has logged the relay of each message that was sent. */
export async function checkRelayed(stage, count) {
  const relays = await stage.destination.messenger.events('RelayedMessage');
  const relayed = new Set(relays.map(({ args }) => args.messageHash));
  const done = (await sentMessages(stage)).filter(({ hash }) => relayed.has(hash)).length;
  if (done !== count) throw new Error(`${done} of ${count} messages were relayed`);
}

/** Mines a burst, then both chains every 2 s until it is relayed. `onSent` starts a relayer that does not watch the source. */
export async function timeBurst(stage, count, limitMs, onSent = async () => undefined) {
  const { source, destination } = stage;
  await queueMessages(stage, count);
  await source.anvil.mine();
  const startedAt = performance.now();
  const perBlock = [];
  let slot = 0;
  let failure;
  onSent().catch((error) => (failure = error));

  for (let relayed = 0; relayed < count && performance.now() - startedAt < limitMs; relayed += perBlock.at(-1)) {
    // A timer can fire a little early, which must not give a second block in one slot.
    slot = Math.max(slot + 1, Math.ceil((performance.now() - startedAt) / BLOCK_MS));
    await sleep(startedAt + slot * BLOCK_MS - performance.now());
    if (failure) throw failure;
    await Promise.all([source.anvil.mine(), destination.anvil.mine()]);
    perBlock.push(Number(await destination.anvil.rpc('eth_getBlockTransactionCountByNumber', 'latest')));
  }
  const seconds = (performance.now() - startedAt) / 1000;
  await checkRelayed(stage, count);
  return { count, seconds, rate: count / seconds, perBlock };
}
