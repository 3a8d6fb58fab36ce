import { parseEther } from 'ethers';
import { expect } from 'vitest';
import { sandboxKey } from '../../../sandbox/addresses.js';
import { getInteropMessage, listInteropMessages } from '../../../sdk/src/generated/index.js';
import { ADMIN_TOKEN, adminOf, scrape } from '../../support/admin.js';
import { startChain, startFollowing } from '../../support/chains.js';
import { deployInterop, GAS_TANK } from '../../support/interop-contracts.js';
import { afterMore } from '../../support/rig.js';

export const RELAYERS = ['interop relay 1', 'interop relay 2'].map(sandboxKey);
export const CLAIMER = sandboxKey('interop claim');
export const KEYS = { relayKeys: RELAYERS.map(({ privateKey }) => privateKey), claimKeys: [CLAIMER.privateKey] };

/** A member of the dependency set, on which the service's wallets have money. */
export async function startInteropChain(chainId, options = {}, proxyOptions = {}) {
  const chain = await startChain(chainId, options, proxyOptions);
  for (const { address } of [...RELAYERS, CLAIMER]) await chain.anvil.setBalance(address, parseEther('10'));
  const contracts = await deployInterop(chain.anvil);
  const nonceOf = async ({ address }) => Number(await chain.anvil.rpc('eth_getTransactionCount', address, 'latest'));
  return {
    ...chain,
    ...contracts,
    entry: { ...chain.entry, interop: { gasTank: GAS_TANK } },
    /** How many transactions of the relay wallets are mined. */
    spent: async () => (await Promise.all(RELAYERS.map(nonceOf))).reduce((a, b) => a + b),
    /** How often the chain has executed it. */
    timesRelayed: async ({ hash }) =>
      (await contracts.messenger.events('RelayedMessage')).filter(({ args }) => args.messageHash === hash).length,
    /** The service's transactions that relay it, whether or not the node took them. */
    offersOf: ({ payload }) => chain.proxy.transactions.filter(({ data }) => data.includes(payload.slice(2))),
    /** Keeps the service's transactions from the node until it is cleared. */
    swallow: () => chain.proxy.inject({ answer: 'swallow' }),
    /** Waits until the service has had many chances to act on this chain. */
    idle: () => afterMore(10, () => chain.proxy.count()),
    relayedHashes: async () => (await contracts.messenger.events('RelayedMessage')).map(({ args }) => args.messageHash),
    claimedHashes: async () => (await contracts.tank.events('Claimed')).map(({ args }) => args.messageHash),
  };
}

export const startPair = (options = {}) => Promise.all([901, 902].map((id) => startInteropChain(id, options)));

/** The built service over these chains, with `interop` as that section's other keys. */
export async function startRelayer(chains, interop = {}, env = {}) {
  const entries = Object.fromEntries(chains.map(({ chainId, entry }) => [`chain-${chainId}`, entry]));
  const running = await startFollowing({ chains: entries, interop: { ...KEYS, ...interop } }, { ADMIN_TOKEN, ...env });
  const baseUrl = running.service.url;
  const message = async ({ hash }) => (await getInteropMessage({ baseUrl, path: { hash } })).data;

  /** Waits until the message matches, and returns it as it was then. A string stands for a status. */
  async function reaches(sent, expected) {
    let seen;
    await expect
      .poll(async () => (seen = await message(sent)))
      .toMatchObject(typeof expected === 'string' ? { status: expected } : expected);
    return seen;
  }
  /** Waits until the sender has been handed a try of it. */
  const isQueued = (sent) => reaches(sent, { attempts: [{ result: 'queued' }] });
  const list = async (query) => (await listInteropMessages({ baseUrl, query })).data;
  const metric = async (name) => (await scrape(baseUrl))[name];
  return { ...running, baseUrl, admin: adminOf(running.api), message, reaches, isQueued, list, metric };
}
