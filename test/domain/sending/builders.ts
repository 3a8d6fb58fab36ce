import { POOL_PAYS } from '../../../src/domain/sending/intent.js';
import { newSlot } from '../../../src/domain/sending/slot.js';

export const NOW = 1_000_000;
export const ADDRESS = '0xa1';
export const MARKET = { baseFee: 100n, tip: 10n };
export const POLICY = {
  intervalMs: 1000,
  maxInFlight: 4,
  confirmations: 1,
  bumpAfterMs: 36_000,
  rebroadcastAfterMs: 12_000,
  maxFeePerGas: 1000n,
  maxTransactionGas: 2n ** 24n,
};

export const fees = (maxFeePerGas, maxPriorityFeePerGas) => ({ maxFeePerGas, maxPriorityFeePerGas });

/** How a request and its reports name a try. The sender never parses a key, so a test's key can be short. */
export const aTry = (key) => ({ key, subject: { kind: 'test', id: `subject-${key}` }, number: 1 });

export function aRequest(key, changes = {}) {
  const call = { to: '0xc0', data: '0x01', accessList: [] };
  return {
    ...aTry(key),
    chainId: 1,
    pool: 'relay',
    ...call,
    priority: 0n,
    notAfter: null,
    maxGas: null,
    unbudgeted: false,
    basis: null,
    from: null,
    expectation: null,
    payers: [POOL_PAYS],
    gasPrice: null,
    traceparent: null,
    ...changes,
  };
}

export function anIntent(key, changes = {}) {
  const fresh = {
    state: 'queued',
    ending: null,
    stop: null,
    abandoned: null,
    gasLimit: null,
    retryAt: null,
    waitingFor: null,
  };
  return { ...aRequest(key), ...fresh, ...changes };
}

/** A call at the market's price, signed just now at block 100. */
export function anAttempt(changes = {}) {
  const signed = { hash: '0x01', raw: '0x02', signedAt: NOW, signedAtBlock: 100 };
  return { kind: 'call', gasLimit: 100_000n, rollupFee: 0n, ...fees(210n, 10n), ...signed, ...changes };
}

export function aSlot(nonce, changes = {}) {
  const intent = anIntent(`intent-${nonce}`, { state: 'assigned' });
  return { ...newSlot({ chainId: 1, address: ADDRESS }, nonce, 'relay', intent, anAttempt()), ...changes };
}

export const anInclusion = (txHash, blockNumber = 101) => ({ txHash, blockNumber, blockHash: `0xb${blockNumber}` });

export const aReceipt = (changes = {}) => ({ success: true, cost: 7n, logs: [], revertData: null, ...changes });

/** A rich wallet whose next nonce is 5. */
export function aView(slots, { headNumber = 100, market = MARKET, now = NOW, ...account } = {}) {
  const chain = { headNumber, market, account: { nonce: 5, balance: 10n ** 18n, delegated: false, ...account } };
  return { slots, chain, now, policy: POLICY };
}
