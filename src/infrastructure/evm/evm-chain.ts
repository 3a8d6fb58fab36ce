import { z } from 'zod';
import { Unavailable } from '../../application/errors.js';
import type { Chain, Estimate, Head, MinedTransaction } from '../../application/sending/chain.js';
import { max } from '../../domain/bigint.js';
import type { Finality } from '../../domain/chain/finality.js';
import type { Address, Hex } from '../../domain/hex.js';
import { goingTip, type Market } from '../../domain/sending/fees.js';
import type { Call } from '../../domain/sending/intent.js';
import type { Account } from '../../domain/sending/plan-wallet.js';
import { bestSendResult, classifySendError, type SendResult } from '../../domain/sending/send-result.js';
import { Ancestry } from './ancestry.js';
import { CanonicalHashes, type Header } from './canonical-hashes.js';
import { codeAt } from './contract-reader.js';
import { NonceSearch } from './nonce-search.js';
import { EndpointDown, executed, RpcRefusal, unlessRefused } from './rpc-error.js';
import type { RpcPool } from './rpc-pool.js';
import { blockHeader, bytes, count, feeHistory, quantity, receipt, toQuantity } from './rpc-schemas.js';

const FEE_HISTORY_BLOCKS = 5;
const CODE_TRUSTED_MS = 60_000;

export class EvmChain implements Chain {
  readonly chainId: number;
  private readonly hashes = new CanonicalHashes((number) => this.readHash(number));
  /** Anchored where finality is measured from: the `finalized` block, or the head. */
  private readonly ancestry = new Ancestry((hash) => this.readHeader('eth_getBlockByHash', hash));
  private readonly nonces: NonceSearch;
  private readonly delegations = new Map<Address, { delegated: boolean; at: number }>();
  private baseFee: bigint | null | undefined;

  constructor(
    private readonly rpc: RpcPool,
    private readonly finality: Finality,
  ) {
    this.chainId = rpc.chainId;
    this.nonces = new NonceSearch(rpc);
  }

  async head(): Promise<Head> {
    const header = await this.rpc.call('eth_getBlockByNumber', ['latest', false], blockHeader);
    await this.hashes.follow(header);
    if (this.finality === 'finalized') this.ancestry.note(header);
    else this.ancestry.anchorAt(header);
    this.baseFee = header.baseFeePerGas ?? null;
    return { number: header.number, hash: header.hash, gasLimit: header.gasLimit };
  }

  async finalNumber(headNumber: number): Promise<number | null> {
    if (this.finality !== 'finalized') return headNumber < this.finality ? null : headNumber - this.finality;
    const header = await this.readHeader('eth_getBlockByNumber', 'finalized');
    if (header) this.ancestry.anchorAt(header);
    return header?.number ?? null;
  }

  blockHash(number: number, options?: { fresh: boolean }): Promise<Hex | null> {
    if (!options?.fresh) return this.hashes.at(number);
    return this.ancestry.reaches(number) ? this.ancestry.hashAt(number) : this.readHash(number);
  }

  async market(): Promise<Market> {
    if (this.baseFee === undefined) await this.head();
    const baseFee = this.baseFee ?? null;
    if (baseFee === null) return { baseFee, tip: await this.rpc.call('eth_gasPrice', [], quantity) };

    const params = [toQuantity(FEE_HISTORY_BLOCKS), 'latest', [50]];
    const history = await unlessRefused(this.rpc.call('eth_feeHistory', params, feeHistory));
    const tip =
      goingTip(history?.reward?.flat() ?? []) ??
      (await unlessRefused(this.rpc.call('eth_maxPriorityFeePerGas', [], quantity))) ??
      max(0n, (await this.rpc.call('eth_gasPrice', [], quantity)) - baseFee);
    return { baseFee: history?.baseFeePerGas.at(-1) ?? baseFee, tip };
  }

  async account(address: Address): Promise<Account> {
    const [nonce, balance, delegated] = await Promise.all([
      this.rpc.call('eth_getTransactionCount', [address, 'latest'], count),
      this.rpc.call('eth_getBalance', [address, 'latest'], quantity),
      this.isDelegated(address),
    ]);
    return { nonce, balance, delegated };
  }

  pendingNonce(address: Address): Promise<number> {
    return this.rpc.call('eth_getTransactionCount', [address, 'pending'], count);
  }

  async estimate(from: Address, call: Call): Promise<Estimate> {
    const result = await executed(this.rpc.call('eth_estimateGas', [callObject(from, call), 'latest'], quantity));
    return result.ok ? { ok: true, gas: result.value } : result;
  }

  async revertDataAt(blockNumber: number, from: Address, call: Call, gasLimit: bigint): Promise<Hex | null> {
    const params = [{ ...callObject(from, call), gas: toQuantity(gasLimit) }, toQuantity(blockNumber)];
    const result = await unlessRefused(executed(this.rpc.call('eth_call', params, bytes)));
    return result && !result.ok ? result.revertData : null;
  }

  async receipt(txHash: Hex): Promise<MinedTransaction | null> {
    // geth refuses while it is still indexing, which means no more than null does.
    const found = await unlessRefused(this.rpc.call('eth_getTransactionReceipt', [txHash], receipt.nullable()));
    if (found?.transactionHash !== txHash) return null;
    return {
      inclusion: { txHash, blockNumber: found.blockNumber, blockHash: found.blockHash },
      success: found.status === 1,
      cost: found.gasUsed * (found.effectiveGasPrice ?? 0n) + (found.l1Fee ?? 0n),
      logs: found.logs,
    };
  }

  findNonceUse(address: Address, nonce: number, headNumber: number) {
    return this.nonces.find(address, nonce, headNumber);
  }

  /** To every endpoint that is well. The first to accept ends the wait, so a slow one delays nothing. */
  async broadcast(raw: Hex): Promise<SendResult> {
    try {
      const sends = await this.rpc.callAll('eth_sendRawTransaction', [raw], z.string());
      const results = sends.map((send) => send.then((): SendResult => 'accepted', sendResultOf));
      return await new Promise((resolve) => {
        for (const result of results) void result.then((answer) => answer === 'accepted' && resolve(answer));
        void Promise.all(results).then((answers) => resolve(bestSendResult(answers)));
      });
    } catch (error) {
      if (error instanceof Unavailable) return 'unknown';
      throw error;
    }
  }

  async readHash(number: number): Promise<Hex | null> {
    return (await this.readHeader('eth_getBlockByNumber', toQuantity(number)))?.hash ?? null;
  }

  private readHeader(method: string, block: string): Promise<Header | null> {
    return unlessRefused(this.rpc.call(method, [block, false], blockHeader.nullable()));
  }

  private async isDelegated(address: Address): Promise<boolean> {
    const known = this.delegations.get(address);
    if (known && Date.now() - known.at < CODE_TRUSTED_MS) return known.delegated;
    const delegated = (await codeAt(this.rpc, address)) !== '0x';
    this.delegations.set(address, { delegated, at: Date.now() });
    return delegated;
  }
}

function callObject(from: Address, { to, data, accessList }: Call): object {
  return accessList.length > 0 ? { from, to, data, accessList } : { from, to, data };
}

function sendResultOf(error: unknown): SendResult {
  if (error instanceof RpcRefusal) return classifySendError(error.body.message);
  return error instanceof EndpointDown && error.throttled ? 'throttled' : 'unknown';
}
