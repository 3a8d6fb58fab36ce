import type { Address } from '../../domain/hex.js';
import type { Market } from '../../domain/sending/fees.js';
import type { Account } from '../../domain/sending/plan-wallet.js';
import type { Chain, Head } from './chain.js';

/** The chain at one head, read as needed and only once, however often new work wakes the sender. */
export class ChainSnapshot {
  private marketRead?: Promise<Market>;
  private readonly accountReads = new Map<Address, Promise<Account>>();

  constructor(
    private readonly chain: Chain,
    readonly head: Head,
    readonly takenAt: number,
  ) {}

  market(): Promise<Market> {
    return (this.marketRead ??= this.chain.market());
  }

  account(address: Address): Promise<Account> {
    const read = this.accountReads.get(address) ?? this.chain.account(address);
    this.accountReads.set(address, read);
    return read;
  }
}
