import { dataSlice, keccak256 } from 'ethers';
import { GAS_TANK, MESSENGER, messengerAbi, tankAbi } from '../../../test/support/interop-contracts.js';

/** Every message on the chains by its hash, with its parent and its `relay`, `receipt` and `claim` logs. */
export async function readMessages(chains) {
  const all = async (read) => (await Promise.all(chains.map(read))).flat();
  const byHash = (logs) => new Map(logs.map((log) => [log.args.messageHash, log]));
  const relays = await all(({ messenger }) => messenger.events('RelayedMessage'));
  const receipts = byHash(await all(({ tank }) => tank.events('RelayedMessageGasReceipt')));
  const claims = byHash(await all(({ tank }) => tank.events('Claimed')));
  const sent = await all(async (chain) => chain.messagesIn({ logs: await chain.messenger.events('SentMessage') }));

  const relayOf = byHash(relays);
  const relayedIn = new Map(relays.map(({ transactionHash, args }) => [transactionHash, args.messageHash]));
  return new Map(
    sent.map(({ hash, txHash, target }) => {
      const logs = { relay: relayOf.get(hash), receipt: receipts.get(hash), claim: claims.get(hash) };
      return [hash, { txHash, target, parent: relayedIn.get(txHash) ?? null, ...logs }];
    }),
  );
}

/** The same for two transactions that relay one message or claim one refund, whichever log they name. Null for a no-op. */
export function purposeOf({ to, data }) {
  const call = { [MESSENGER]: messengerAbi, [GAS_TANK]: tankAbi }[to]?.parseTransaction({ data });
  if (!call) return null;
  const [id, payload] = call.args;
  return call.name === 'claim'
    ? `the claim of ${dataSlice(payload, 32, 64)}`
    : `the relay of payload ${keccak256(payload)} from chain ${id.chainId}`;
}
