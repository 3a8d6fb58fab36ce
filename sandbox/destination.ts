import { concat, dataSlice, getAddress, toUtf8Bytes, ZeroHash, zeroPadBytes } from 'ethers';
import { ACCOUNTS, type ChainName, CHAINS, CONTRACTS } from './addresses.js';
import { Admin } from './admin.js';
import type { Anvil } from './anvil.js';
import { Audit } from './audit.js';
import { type Attested, type Call, hookTarget, hookWrapper, StandIn, transmitter, vault } from './contracts.js';
import { toBytes32 } from './messages.js';
import type { RpcLog, RpcReceipt } from './rpc.js';

/** One use of a nonce, as the transmitter logged it. Addresses come checksummed. */
export interface Arrival {
  nonce: string;
  /** The account or the contract that called the transmitter. */
  caller: string;
  txHash: string;
  blockNumber: number;
}

export type DeliveryKind = 'mint' | 'wrapper' | 'hook-wrapper';

/** The hookData that has Circle's hook wrapper call the sandbox's target, which counts its runs under `tag`. */
export const hookFor = (tag: string, gas = 0): string =>
  concat([hookTarget.address, hookTarget.call('run', tag, gas).data]);

/** The hookData that asks Circle's Forwarding Service to deliver a burn. */
export const FORWARD_HOOK = zeroPadBytes(toUtf8Bytes('cctp-forward'), 32);

/** The keys of a route in xrelay.yaml that name the sandbox's contract of each kind. */
export const ROUTE_OF = {
  mint: { kind: 'mint' },
  wrapper: { kind: 'wrapper', contract: CONTRACTS.vault, function: 'settle(bytes,bytes)' },
  'hook-wrapper': { kind: 'hook-wrapper', contract: CONTRACTS.hookWrapper },
} as const;

/** 100 gwei, which puts the outsider ahead of a relayer's transaction that waits in the pool. */
const OUTSIDER_TIP = 100_000_000_000n;

/** A chain with Circle's contracts, a vault and a hook wrapper, and what really happened on it. */
export class Destination {
  readonly chainId: number;
  readonly domain: number;
  readonly admin: Admin;
  readonly audit: Audit;
  private readonly usdc: StandIn;

  constructor(
    readonly name: ChainName,
    readonly anvil: Anvil,
  ) {
    ({ chainId: this.chainId, domain: this.domain } = CHAINS[name]);
    this.usdc = new StandIn('Usdc', CHAINS[name].usdc);
    this.admin = new Admin(anvil, this.usdc);
    this.audit = new Audit(anvil, 'forwarded');
  }

  /** The fields of a burn to this chain, for `world.burn` or `world.fabricate`. The payee gets the USDC or its credit. */
  burnTo(kind: DeliveryKind, tag = ZeroHash) {
    const fields = {
      mint: { mintRecipient: ACCOUNTS.payee, destinationCaller: ZeroHash, hookData: '0x' },
      wrapper: { mintRecipient: vault.address, destinationCaller: vault.address, hookData: toBytes32(ACCOUNTS.payee) },
      'hook-wrapper': { mintRecipient: ACCOUNTS.payee, destinationCaller: hookWrapper.address, hookData: hookFor(tag) },
    };
    return { destinationDomain: this.domain, ...fields[kind] };
  }

  balanceOf(address: string): Promise<bigint> {
    return this.read(this.usdc.call('balanceOf', address));
  }

  creditOf(address: string): Promise<bigint> {
    return this.read(vault.call('credited', address));
  }

  async hookRuns(tag: string): Promise<number> {
    return Number(await this.read(hookTarget.call('runs', tag)));
  }

  /** In chain order. */
  async arrivals(): Promise<Arrival[]> {
    const topics = [transmitter.abi.getEvent('MessageReceived')?.topicHash];
    const query = { address: transmitter.address, topics, fromBlock: '0x0', toBlock: 'latest' };
    return (await this.anvil.rpc<RpcLog[]>('eth_getLogs', query)).map((log) => ({
      nonce: log.topics[2] ?? '',
      caller: getAddress(dataSlice(log.topics[1] ?? '', 12)),
      txHash: log.transactionHash,
      blockNumber: Number(log.blockNumber),
    }));
  }

  /** Someone else delivers a burn, to the transmitter or through the vault. */
  deliverAsOutsider({ message, attestation }: Attested, kind: 'mint' | 'wrapper'): Promise<RpcReceipt> {
    const call =
      kind === 'mint'
        ? transmitter.call('receiveMessage', message, attestation)
        : vault.call('settle', message, attestation);
    return this.anvil.transact({ from: ACCOUNTS.outsider, ...call, tip: OUTSIDER_TIP });
  }

  private async read(call: Call): Promise<bigint> {
    return BigInt(await this.anvil.rpc<string>('eth_call', call, 'latest'));
  }
}
