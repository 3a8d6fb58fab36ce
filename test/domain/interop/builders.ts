import { toBeHex } from 'ethers';
import { payloadOf } from '../../../src/domain/interop/protocol.js';
import { reconcile } from '../../../src/domain/interop/reconcile.js';
import { messengerAbi } from '../../support/interop-contracts.js';

export const [OURS, THEIRS] = [1, 2].map((n) => toBeHex(n, 20));
const PROVIDER = toBeHex(3, 20);
export const HASH = toBeHex(0xaa, 32);
export const NOW = 1_000_000;
export const AROUND = { chainIds: [901, 902], relayWallets: [OURS], now: NOW };
export const POLICY = { intervalMs: 100, maxRetries: 2, maxGas: 500n, expirySeconds: 604_800 };

const event = (kind, chainId, blockNumber, fields = {}, txOrigin = THEIRS) => {
  const hash = toBeHex(chainId * 1000 + blockNumber, 32);
  const place = { chainId, blockNumber, blockHash: hash, txHash: hash, time: blockNumber, logIndex: 0, txOrigin };
  return { kind, messageHash: HASH, place, ...fields };
};

export function sent(block, destination = 902) {
  const payload = payloadOf(messengerAbi.encodeEventLog('SentMessage', [destination, THEIRS, 0, THEIRS, '0x']));
  return event('sent', 901, block, { payload, parent: null });
}
export const relayed = (by) => event('relayed', 902, 20, { amount: '5' }, by);
export const authorized = () => event('authorized', 901, 5, { provider: PROVIDER });
export const receipt = (block, relayer = OURS) =>
  event('receipt', 902, block, {
    provider: PROVIDER,
    providerChainId: '901',
    amount: '4',
    relayer,
    nested: [],
    payload: '0x',
  });
export const claimed = (chainId = 901) => event('claimed', chainId, 30, { provider: PROVIDER, amount: '9' });

/** A new message with some fields changed, and then some fields of its delivery. */
export function message(changes = {}, ofDelivery = {}) {
  const fresh = reconcile(null, [sent(1)], AROUND);
  return { ...fresh, delivery: { ...fresh.delivery, ...ofDelivery }, ...changes };
}
