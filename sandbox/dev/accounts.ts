import { parseEther } from 'ethers';
import { ACCOUNTS, sandboxKey } from '../addresses.js';
import type { Anvil } from '../anvil.js';
import { batch, sourceUsdc } from '../contracts.js';

export const DEVELOPERS = [1, 2, 3].map((number) => sandboxKey(`developer ${number}`));
export const FUNDS = { eth: '100', usdc: 1_000_000_000_000n };

/** Gives them USDC on the source chain, and ether on every chain, since a claim is sent on the destination. */
export async function fundDevelopers(source: Anvil, destinations: Anvil[]): Promise<void> {
  for (const chain of [source, ...destinations]) {
    await Promise.all(DEVELOPERS.map(({ address }) => chain.setBalance(address, parseEther(FUNDS.eth))));
  }
  const mints = DEVELOPERS.map(({ address }) => sourceUsdc.call('mint', address, FUNDS.usdc));
  await source.transact({ from: ACCOUNTS.deployer, ...batch.call('execute', mints) });
}
