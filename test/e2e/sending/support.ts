import { parseUnits, toQuantity, Wallet } from 'ethers';
import { expect, onTestFinished } from 'vitest';
import { startFaultProxy } from '../../../sandbox/fault-proxy/fault-proxy.js';
import { sql } from '../../support/database.js';
import { startHardhat } from '../../support/hardhat.js';
import { afterMore, startRig } from '../../support/rig.js';

export const SEND = 'eth_sendRawTransaction';
/** The sender reads receipts in either way, depending on how many of its transactions a block took. */
export const READ_RECEIPTS = ['eth_getTransactionReceipt', 'eth_getBlockReceipts'];

/** Options for a rig, one for each node. Hardhat has its own EVM, pool, replacement rule and gas search. */
export const NODES = [
  { name: 'anvil', dropPooled: ({ proxy }) => proxy.dropPooled() },
  {
    name: 'hardhat',
    startEthereum: startHardhat,
    gethPool: false,
    // Hardhat's `finalized` block is its head, so the service is given the depth that anvil's tag has.
    env: { FINALITY: '64' },
    dropPooled: ({ world }) => world.ethereum.dropPooled(),
  },
];

export const gwei = (amount) => parseUnits(String(amount), 'gwei');

export const keysOf = (wallets) => wallets.map(({ privateKey }) => privateKey).join(',');

/** A running rig whose chain moves only when the test mines. With one retry, any that is spent fails its job. */
export async function startPausedRig(env = {}, node = {}) {
  const rig = await startRig({ MAX_RETRIES: '1', ...env }, node);
  await rig.world.ethereum.setAutomine(false);
  return rig;
}

/** One more endpoint for the same node and pool, which tells its caller apart from the rig's other callers. */
export async function anotherEndpoint(upstreamUrl) {
  const proxy = await startFaultProxy(upstreamUrl);
  onTestFinished(() => proxy.close());
  return proxy;
}

export async function postBurns({ world, api }, count) {
  const burns = Array.from({ length: count }, () => world.fabricate());
  for (const burn of burns) expect((await api.post(burn)).status).toBe(201);
  return burns;
}

export const untilPooled = ({ world }, count) => expect.poll(() => world.ethereum.pendingCount()).toBe(count);

/** Posts burns one by one, so that their nonces are in this order, and returns when the node holds them all. */
export async function poolBurns(rig, count) {
  const burns = [];
  const before = await rig.world.ethereum.pendingCount();
  while (burns.length < count) {
    burns.push(...(await postBurns(rig, 1)));
    await untilPooled(rig, before + burns.length);
    await rig.api.reaches(burns.at(-1), 'submitted');
  }
  return burns;
}

/** Mines whatever reaches the pool, until `read` gives a match. */
export function mineUntil({ world: { ethereum } }, read) {
  return expect.poll(async () => {
    if ((await ethereum.pendingCount()) > 0) await ethereum.mine();
    return read();
  });
}

/** Each pass of the sender that has anything to watch starts by reading the head. */
export function afterPasses(proxy, passes) {
  const isHeadRead = ({ method, params }) => method === 'eth_getBlockByNumber' && params[0] === 'latest';
  return afterMore(passes, () => proxy.calls.filter(isHeadRead).length);
}

/** Each transaction that the service has offered, as it fared the first time. */
export function firstOffers({ transactions }) {
  return transactions.filter(({ hash }, index) => transactions.findIndex((other) => other.hash === hash) === index);
}

export const offeredNonces = (proxy) => firstOffers(proxy).map(({ nonce }) => nonce);

/** Someone else who has the relayer's key sends from it, straight to the node and outbidding the service. */
export async function useKeyElsewhere({ world: { ethereum, relayer } }, nonce) {
  const fees = { maxFeePerGas: gwei(500), maxPriorityFeePerGas: gwei(100) };
  const transfer = { chainId: 1, nonce, to: relayer.address, gasLimit: 21_000, ...fees };
  return ethereum.rpc(SEND, await new Wallet(relayer.privateKey).signTransaction(transfer));
}

export async function mineAtBaseFee({ world: { ethereum } }, baseFee) {
  await ethereum.rpc('anvil_setNextBlockBaseFeePerGas', toQuantity(baseFee));
  await ethereum.mine();
}

/** Each job names the transaction that the chain says settled it, and no nonce that was taken is left unused. */
export async function expectReportedAsMined({ world, api, databaseUrl }, burns) {
  const settlements = await world.audit.settlements();
  for (const burn of burns) {
    const { txHash: ethTxHash, outcome } = settlements.find(({ nonce }) => nonce === burn.nonce);
    expect(await api.job(burn)).toMatchObject({ status: 'confirmed', ethTxHash, outcome, error: null });
  }
  const wallets = await sql(databaseUrl, 'SELECT address, max(nonce)::int AS highest FROM sender_slot GROUP BY 1');
  for (const { address, highest } of wallets) {
    expect(Number(await world.ethereum.rpc('eth_getTransactionCount', address, 'latest'))).toBe(highest + 1);
  }
}

/** Mines until these jobs, the only ones, have ended. Each must have been executed once, with no nonce gap. */
export async function expectAllDelivered(rig, burns, wallets?) {
  const ended = async () => {
    const { confirmed, failed } = (await rig.api.counts()) ?? {};
    return confirmed + failed;
  };
  await mineUntil(rig, ended).toBe(burns.length);
  await rig.expectRelayedOnce(burns, wallets);
  await expectReportedAsMined(rig, burns);
}
