import { concat, keccak256 } from 'ethers';
import { ACCOUNTS, REMOTE_DOMAIN } from './addresses.js';
import type { Anvil } from './anvil.js';
import {
  gateway,
  hookExecutor,
  hookTarget,
  hookWrapper,
  priceFeed,
  type StandIn,
  tokenMessenger,
  tokenMinter,
  transmitter,
  usdc as ethereumUsdc,
  vault,
  xReserve,
} from './contracts.js';
import { toBytes32 } from './messages.js';

type Word = string | number | bigint;

/**
 * The switches of the contracts on one chain. Each is written straight to storage, so that with mining off it takes effect at once,
 * ahead of whatever waits in the pool. With automine on, a block follows, as it would on a real chain.
 */
export class Admin {
  constructor(
    private readonly chain: Anvil,
    private readonly usdc = ethereumUsdc,
  ) {}

  closeVault(on = true): Promise<void> {
    return this.set(vault, 'closed', on);
  }

  setVaultGas(gas: number): Promise<void> {
    return this.set(vault, 'gasNeeded', gas);
  }

  /** The vault then catches the transmitter's failures. */
  muffleVault(on = true): Promise<void> {
    return this.set(vault, 'swallows', on);
  }

  closeHookTarget(on = true): Promise<void> {
    return this.set(hookTarget, 'closed', on);
  }

  setHookWrapperOwner(address: string): Promise<void> {
    return this.set(hookWrapper, 'owner', address);
  }

  setLocalDomain(domain: number): Promise<void> {
    return this.set(transmitter, 'localDomain', domain);
  }

  /** Makes the messenger count expiry in another chain's blocks, as it does on Arbitrum. */
  setParentBlock(number: number): Promise<void> {
    return this.set(tokenMessenger, 'parentBlock', number);
  }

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

  pauseGateway(on = true): Promise<void> {
    return this.set(gateway, 'paused', on);
  }

  denylistXReserve(on = true): Promise<void> {
    return this.set(gateway, 'isDenylisted', on, xReserve.address);
  }

  removeRemoteToken(on = true, domain = REMOTE_DOMAIN): Promise<void> {
    return this.set(xReserve, 'lacksToken', on, domain);
  }

  blocklistRecipient(recipient: string, on = true, domain = REMOTE_DOMAIN): Promise<void> {
    return this.set(xReserve, 'isBlocklisted', on, domain, recipient);
  }

  /** Gives a remote domain a hook executor that uses this much gas. */
  async setHookGas(gas: number, domain = REMOTE_DOMAIN): Promise<void> {
    await this.set(hookExecutor, 'gasNeeded', gas);
    await this.set(xReserve, 'getRemoteDomainHookExecutor', hookExecutor.address, domain);
  }

  pauseMinter(on = true): Promise<void> {
    return this.set(tokenMinter, 'paused', on);
  }

  removeMinter(on = true): Promise<void> {
    return this.set(this.usdc, 'minterRemoved', on);
  }

  /** Zero stands for no limit. */
  limitMinterAllowance(amount: bigint): Promise<void> {
    return this.set(this.usdc, 'allowanceLeft', amount);
  }

  limitBurns(amount: bigint, token = this.usdc.address): Promise<void> {
    return this.set(tokenMinter, 'burnLimitsPerMessage', amount, token);
  }

  pauseUsdc(on = true): Promise<void> {
    return this.set(this.usdc, 'paused', on);
  }

  blacklist(address: string, on = true): Promise<void> {
    return this.set(this.usdc, 'isBlacklisted', on, address);
  }

  spendMinterAllowance(on = true): Promise<void> {
    return this.set(this.usdc, 'minterAllowanceSpent', on);
  }

  /** Routers revert with `Sandbox: unexplained failure`. */
  breakRouters(on = true): Promise<void> {
    return this.set(this.usdc, 'breaksRouters', on);
  }

  /** Routers revert with `receive reverted`, and the transmitter with `Sandbox: unexplained failure`. */
  breakMinting(on = true): Promise<void> {
    return this.set(this.usdc, 'breaksMinting', on);
  }

  /** Sets what the price feed says that one ETH costs. With no time, the answer is as fresh as the latest block. */
  async setEthPrice(dollars: number, updatedAt?: Date): Promise<void> {
    await this.set(priceFeed, 'answer', BigInt.asUintN(256, BigInt(Math.round(dollars * 1e8))));
    await this.set(priceFeed, 'updatedAt', Math.floor((updatedAt?.getTime() ?? 0) / 1000));
  }

  breakPriceFeed(on = true): Promise<void> {
    return this.set(priceFeed, 'broken', on);
  }

  /** A transaction, unlike the switches. */
  async mint(to: string, amount: bigint): Promise<void> {
    await this.chain.transact({ from: ACCOUNTS.deployer, ...this.usdc.call('mint', to, amount) });
  }

  private async set(contract: StandIn, variable: string, value: boolean | Word, ...keys: Word[]): Promise<void> {
    const index = contract.artifact.slots[variable];
    if (index === undefined) throw new Error(`${contract.name} has no variable ${variable}`);
    const slot = keys.reduce<string>((outer, key) => keccak256(concat([toBytes32(key), outer])), toBytes32(index));
    await this.chain.rpc(
      'anvil_setStorageAt',
      contract.address,
      slot,
      toBytes32(typeof value === 'boolean' ? Number(value) : value),
    );
    if (await this.chain.rpc<boolean>('anvil_getAutomine')) await this.chain.mine();
  }
}
