import { parseEther } from 'ethers';
import { expect } from 'vitest';
import { sandboxKey } from '../../../sandbox/addresses.js';
import { getInteropMessage } from '../../../sdk/src/generated/index.js';
import { ADMIN_TOKEN, adminOf, scrape } from '../../support/admin.js';
import { startChain, startFollowing } from '../../support/chains.js';
import { deployInterop, GAS_TANK } from '../../support/interop-contracts.js';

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
    relayedHashes: async () => (await contracts.messenger.events('RelayedMessage')).map(({ args }) => args.messageHash),
    claimedHashes: async () => (await contracts.tank.events('Claimed')).map(({ args }) => args.messageHash),
  };
}

export const startPair = () => Promise.all([startInteropChain(901), startInteropChain(902)]);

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
  const metric = async (name) => (await scrape(baseUrl))[name];
  return { ...running, baseUrl, admin: adminOf(running.api), message, reaches, metric };
}
