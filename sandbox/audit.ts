import { getAddress, solidityPackedKeccak256, toQuantity } from 'ethers';
import { CONTRACTS, ROUTERS, type RouterVariant } from './addresses.js';
import type { Anvil } from './anvil.js';
import { routers, transmitter, usdc } from './contracts.js';
import { toBytes32 } from './messages.js';
import type { RpcLog, RpcReceipt, RpcTransaction } from './rpc.js';

export type Outcome = 'forwarded' | 'fallback' | 'operator_routed';

export interface Settlement {
  nonce: string;
  outcome: Outcome;
  /** Net of the CCTP fee and the relay fee. */
  amount: bigint;
  relayFee: bigint;
  /** Someone else had already called the transmitter. */
  recovered: boolean;
  txHash: string;
  blockNumber: number;
  /** The transaction's sender. */
  caller: string;
}

export interface MinedTransaction {
  hash: string;
  nonce: number;
  to: string | null;
  data: string;
  status: 'success' | 'reverted';
  blockNumber: number;
  gasLimit: bigint;
  gasUsed: bigint;
  maxFeePerGas: bigint;
  maxPriorityFeePerGas: bigint;
  effectiveGasPrice: bigint;
}

const OUTCOMES: Partial<Record<string, Outcome>> = {
  Forwarded: 'forwarded',
  Relayed: 'forwarded',
  FallbackTriggered: 'fallback',
  OperatorRouted: 'operator_routed',
};

/** What really happened on Ethereum, to hold the service's claims against. Addresses come checksummed. */
export class Audit {
  constructor(
    private readonly chain: Anvil,
    private readonly defaultRouter: RouterVariant,
  ) {}

  async usdcBalance(address: string): Promise<bigint> {
    return BigInt(await this.chain.rpc<string>('eth_call', usdc.call('balanceOf', address), 'latest'));
  }

  async isSettled(transfer: { router: RouterVariant; sourceDomain: number; nonce: string }): Promise<boolean> {
    const transferId = solidityPackedKeccak256(['uint32', 'bytes32'], [transfer.sourceDomain, transfer.nonce]);
    const call = routers[transfer.router].call('settledTransfers', transferId);
    return BigInt(await this.chain.rpc<string>('eth_call', call, 'latest')) === 1n;
  }

  /** In chain order. Most outcome events carry no nonce, so each takes that of the arrival logged just before it. */
  async settlements(variant = this.defaultRouter): Promise<Settlement[]> {
    const address = [ROUTERS[variant], CONTRACTS.transmitter];
    const logs = await this.chain.rpc<RpcLog[]>('eth_getLogs', { address, fromBlock: '0x0', toBlock: 'latest' });
    const received = transmitter.abi.getEvent('MessageReceived')?.topicHash;
    const senders = new Map<string, string>();
    const settlements: Settlement[] = [];
    let arrival = { nonce: '', recovered: false };

    for (const log of logs) {
      if (log.topics[0] === received && log.topics[1] === toBytes32(ROUTERS[variant])) {
        arrival = { nonce: log.topics[2] ?? '', recovered: false };
        continue;
      }
      const event = routers[variant].abi.parseLog(log);
      if (event?.name === 'RecoveredFromConsumedNonce') arrival = { nonce: log.topics[1] ?? '', recovered: true };
      const outcome = event && OUTCOMES[event.name];
      if (!outcome) continue;

      if (!senders.has(log.transactionHash)) {
        for (const { hash, from } of await this.transactionsIn(Number(log.blockNumber))) senders.set(hash, from);
      }
      const { amount, relayFee = 0n } = event.args.toObject() as { amount: bigint; relayFee?: bigint };
      const caller = getAddress(senders.get(log.transactionHash) ?? '');
      const place = { txHash: log.transactionHash, blockNumber: Number(log.blockNumber) };
      settlements.push({ ...arrival, outcome, amount, relayFee, ...place, caller });
    }
    return settlements;
  }

  /** Every mined transaction from an address, in nonce order. */
  async transactionsFrom(address: string): Promise<MinedTransaction[]> {
    const head = await this.chain.blockNumber();
    const count = Number(await this.chain.rpc<string>('eth_getTransactionCount', address, toQuantity(head)));
    const mined: MinedTransaction[] = [];

    for (let block = head; block > 0 && mined.length < count; block--) {
      const own = (await this.transactionsIn(block)).filter(({ from }) => from === address.toLowerCase());
      if (own.length === 0) continue;
      const receipts = await this.chain.rpc<RpcReceipt[]>('eth_getBlockReceipts', toQuantity(block));
      for (const receipt of receipts) {
        const transaction = own.find(({ hash }) => hash === receipt.transactionHash);
        if (transaction) mined.push(describe(transaction, receipt));
      }
    }
    return mined.sort((a, b) => a.nonce - b.nonce);
  }

  private async transactionsIn(block: number): Promise<RpcTransaction[]> {
    const full = this.chain.rpc<{ transactions: RpcTransaction[] }>('eth_getBlockByNumber', toQuantity(block), true);
    return (await full).transactions;
  }
}

function describe(transaction: RpcTransaction, receipt: RpcReceipt): MinedTransaction {
  return {
    hash: transaction.hash,
    nonce: Number(transaction.nonce),
    to: transaction.to && getAddress(transaction.to),
    data: transaction.input,
    status: receipt.status === '0x1' ? 'success' : 'reverted',
    blockNumber: Number(receipt.blockNumber),
    gasLimit: BigInt(transaction.gas),
    gasUsed: BigInt(receipt.gasUsed),
    maxFeePerGas: BigInt(transaction.maxFeePerGas ?? receipt.effectiveGasPrice),
    maxPriorityFeePerGas: BigInt(transaction.maxPriorityFeePerGas ?? receipt.effectiveGasPrice),
    effectiveGasPrice: BigInt(receipt.effectiveGasPrice),
  };
}
