import { concat, keccak256 } from 'ethers';
import { ACCOUNTS, REMOTE_DOMAIN } from './addresses.js';
import type { Anvil } from './anvil.js';
import { type StandIn, transmitter, usdc, xReserve } from './contracts.js';
import { toBytes32 } from './messages.js';

/**
 * Circle's switches on Ethereum. Each is written straight to storage, so that with mining off it takes effect at once,
 * ahead of whatever waits in the pool. With automine on, a block follows, as it would on a real chain.
 */
export class Admin {
  constructor(private readonly chain: Anvil) {}

  pauseTransmitter(on = true): Promise<void> {
    return this.set(transmitter, 'paused', on);
  }

  enableAttester(address: string, on = true): Promise<void> {
    return this.set(transmitter, 'isEnabledAttester', on, address);
  }

  pauseXReserve(on = true): Promise<void> {
    return this.set(xReserve, 'paused', on);
  }

  pauseDomain(on = true, domain = REMOTE_DOMAIN): Promise<void> {
    return this.set(xReserve, 'domainDepositsPaused', on, domain);
  }

  registerDomain(domain: number, on = true): Promise<void> {
    return this.set(xReserve, 'isRemoteDomainRegistered', on, domain);
  }

  pauseUsdc(on = true): Promise<void> {
    return this.set(usdc, 'paused', on);
  }

  blacklist(address: string, on = true): Promise<void> {
    return this.set(usdc, 'isBlacklisted', on, address);
  }

  spendMinterAllowance(on = true): Promise<void> {
    return this.set(usdc, 'minterAllowanceSpent', on);
  }

  /** Routers revert with `Sandbox: unexplained failure`. */
  breakRouters(on = true): Promise<void> {
    return this.set(usdc, 'breaksRouters', on);
  }

  /** Routers revert with `receive reverted`, and the transmitter with `Sandbox: unexplained failure`. */
  breakMinting(on = true): Promise<void> {
    return this.set(usdc, 'breaksMinting', on);
  }

  /** A transaction, unlike the switches. */
  async mint(to: string, amount: bigint): Promise<void> {
    await this.chain.transact({ from: ACCOUNTS.deployer, ...usdc.call('mint', to, amount) });
  }

  private async set(contract: StandIn, variable: string, on: boolean, key?: string | number): Promise<void> {
    const index = contract.artifact.slots[variable];
    if (index === undefined) throw new Error(`${contract.name} has no variable ${variable}`);
    const slot = key === undefined ? toBytes32(index) : keccak256(concat([toBytes32(key), toBytes32(index)]));
    await this.chain.rpc('anvil_setStorageAt', contract.address, slot, toBytes32(Number(on)));
    if (await this.chain.rpc<boolean>('anvil_getAutomine')) await this.chain.mine();
  }
}
