import { ACCOUNTS, type RouterVariant } from './addresses.js';
import type { Anvil } from './anvil.js';
import { type Attested, batch, type Call, routerCall, transmitter } from './contracts.js';
import type { RpcReceipt } from './rpc.js';

export type Routed = Attested & { router: RouterVariant };

/** 100 gwei, which puts the outsider ahead of a relayer's transaction that waits in the pool. */
const TIP = 100_000_000_000n;

/** Someone else on Ethereum who gets there first. Each call is mined before it returns, or throws its revert. */
export class Outsider {
  readonly address = ACCOUNTS.outsider;

  constructor(private readonly chain: Anvil) {}

  callRouter(transfer: Routed, relayFee = 0n): Promise<RpcReceipt> {
    return this.transact(routerCall(transfer.router, transfer, relayFee));
  }

  /** Settles several transfers in one transaction, through a contract. */
  callRouterForAll(transfers: Routed[]): Promise<RpcReceipt> {
    const calls = transfers.map((transfer) => routerCall(transfer.router, transfer));
    return this.transact(batch.call('execute', calls));
  }

  /** Mints to the router without settling. The message must have an open destinationCaller. */
  callTransmitter({ message, attestation }: Attested): Promise<RpcReceipt> {
    return this.transact(transmitter.call('receiveMessage', message, attestation));
  }

  private transact(call: Call): Promise<RpcReceipt> {
    return this.chain.transact({ from: this.address, ...call, tip: TIP });
  }
}
