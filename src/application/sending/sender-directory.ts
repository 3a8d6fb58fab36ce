import type { Address } from '../../domain/hex.js';
import { NotFound } from '../errors.js';
import type { OperateSender } from './operate-sender.js';
import type { ReadWallets } from './read-wallets.js';

export interface OperatedSender {
  chainId: number;
  wallets: ReadWallets;
  operate: OperateSender;
}

/** The senders as an operator names them: by chain, or all at once. */
export class SenderDirectory {
  constructor(private readonly senders: OperatedSender[]) {}

  get chainIds(): number[] {
    return this.senders.map(({ chainId }) => chainId);
  }

  /** With no chain, the first. */
  one(chainId?: number): OperatedSender {
    const sender = this.senders.find((each) => each.chainId === (chainId ?? each.chainId));
    if (!sender) throw new NotFound('Chain not found');
    return sender;
  }

  /** With no chain, all. */
  some(chainId?: number): OperatedSender[] {
    return chainId === undefined ? this.senders : [this.one(chainId)];
  }

  holding(wallet: Address, chainId?: number): OperatedSender[] {
    const found = this.some(chainId).filter(({ operate }) => operate.holds(wallet));
    if (found.length === 0) throw new NotFound('Wallet not found');
    return found;
  }
}
