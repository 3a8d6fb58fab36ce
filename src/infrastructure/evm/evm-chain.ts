import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { messageOf, Unavailable } from '../../application/errors.js';
import type { Chain, Estimate, Head, MinedTransaction, Rehearsal } from '../../application/sending/chain.js';
import type { Finality } from '../../domain/chain/cursor.js';
import type { Address, Hex } from '../../domain/hex.js';
import type { Market } from '../../domain/sending/fees.js';
import type { Call } from '../../domain/sending/intent.js';
import type { Account } from '../../domain/sending/plan-wallet.js';
import { bestSendAnswer, classifySendError, type SendAnswer } from '../../domain/sending/send-result.js';
import type { Attempt } from '../../domain/sending/slot.js';
import { systemClock } from '../system-clock.js';
import { Ancestry, CanonicalHashes, type Header } from './block-hashes.js';
import { codeAt } from './contracts.js';
import { GasMarket, type HeadPrices, rollupFeePaid, RollupFees } from './gas-prices.js';
import { NonceSearch } from './nonce-search.js';
import { Rehearser } from './rehearser.js';
import { executed, type Execution, isThrottled, RpcRefusal, unlessRefused } from './rpc-error.js';
import type { RpcPool } from './rpc-pool.js';
import { blockHeader, bytes, count, quantity, receipt, toQuantity } from './rpc-schemas.js';

const CODE_TRUSTED_MS = 60_000;
const ASK_FOR_BLOCK_RECEIPTS_AGAIN_MS = 600_000;
/** The wallets wait for a block's receipts, so after this time they ask for their own one by one. */
const BLOCK_RECEIPTS_PATIENCE_MS = 2000;
const blockReceipts = z.array(z.looseObject({ transactionHash: bytes })).nullable();

export class EvmChain implements Chain {
  readonly chainId: number;
  readonly sendsPrivately: boolean;
  readonly rehearsals: Rehearser;
  private readonly hashes = new CanonicalHashes((number) => this.readHash(number));
  /** Parent hashes are followed down from the block that finality is measured from: `finalized`, or the head. */
  private readonly ancestry = new Ancestry((hash) => this.readHeader('eth_getBlockByHash', hash));
  private readonly nonces: NonceSearch;
  private readonly gasMarket: GasMarket;
  private readonly rollupFees: RollupFees;
  private readonly delegations = new Map<Address, { delegated: boolean; at: number }>();
  private lastHead: HeadPrices | null = null;
  private headRead: Promise<Head & HeadPrices> | undefined;
  private lacksBlockReceiptsUntil = 0;

  constructor(
    private readonly rpc: RpcPool,
    private readonly finality: Finality,
  ) {
    this.chainId = rpc.chainId;
    this.sendsPrivately = rpc.privateEndpoints.length > 0;
    this.nonces = new NonceSearch(rpc);
    this.gasMarket = new GasMarket(rpc);
    this.rollupFees = new RollupFees(rpc);
    this.rehearsals = new Rehearser(rpc);
  }

  async head(): Promise<Head> {
    const read = (this.headRead = this.readHead());
    const { number, hash, gasLimit } = await read.finally(() => (this.headRead = undefined));
    return { number, hash, gasLimit };
  }

  private async readHead(): Promise<Head & HeadPrices> {
    const header = await this.rpc.call('eth_getBlockByNumber', ['latest', false], blockHeader);
    this.hashes.follow(header);
    if (this.finality === 'finalized') this.ancestry.note(header);
    else this.ancestry.anchorAt(header);
    this.lastHead = { baseFee: header.baseFeePerGas ?? null, gasLimit: header.gasLimit };
    return { number: header.number, hash: header.hash, ...this.lastHead };
  }

  async finalNumber(headNumber: number): Promise<number | null> {
    if (this.finality !== 'finalized') return headNumber < this.finality ? null : headNumber - this.finality;
    const header = await this.readHeader('eth_getBlockByNumber', 'finalized');
    if (header) this.ancestry.anchorAt(header);
    return header?.number ?? null;
  }

  blockHash(number: number, options?: { fresh: boolean; head?: Head }): Promise<Hex | null> {
    if (!options?.fresh) return this.hashes.at(number);
    const anchor = this.finality === 'finalized' ? undefined : options.head;
    return this.ancestry.reaches(number, anchor) ? this.ancestry.hashAt(number, anchor) : this.readHash(number);
  }

  async market(): Promise<Market> {
    return this.gasMarket.read(this.lastHead ?? (await (this.headRead ?? this.readHead())), this.headRead);
  }

  async account(address: Address): Promise<Account> {
    const [nonce, balance, delegated] = await Promise.all([
      this.rpc.call('eth_getTransactionCount', [address, 'latest'], count),
      this.rpc.call('eth_getBalance', [address, 'latest'], quantity),
      this.isDelegated(address),
    ]);
    return { nonce, balance, delegated };
  }

  recount(address: Address, blockNumber: number): Promise<number> {
    return this.rpc.call('eth_getTransactionCount', [address, toQuantity(blockNumber)], count, 1);
  }

  pendingNonce(address: Address): Promise<number> {
    return this.rpc.call('eth_getTransactionCount', [address, 'pending'], count);
  }

  async estimate(from: Address, call: Call): Promise<Estimate> {
    const result = await executed(this.rpc.call('eth_estimateGas', [callObject(from, call), 'latest'], quantity));
    return result.ok ? { ok: true, gas: result.value } : result;
  }

  rehearse(from: Address, call: Call, gasLimit: bigint): Promise<Rehearsal | null> {
    return this.rehearsals.run({ ...callObject(from, call), gas: toQuantity(gasLimit) });
  }

  async call(from: Address, call: Call, gasLimit: bigint): Promise<Execution<Hex>> {
    const params = [{ ...callObject(from, call), gas: toQuantity(gasLimit) }, 'latest'];
    try {
      return await executed(this.rpc.call('eth_call', params, bytes));
    } catch (error) {
      // A node refuses a limit that does not cover the calldata, where a search for the least gas expects a failure.
      const isTooLittle =
        error instanceof RpcRefusal && /intrinsic|floor|gas ?(limit)? ?too ?low/i.test(error.body.message);
      if (isTooLittle) return { ok: false, revertData: null };
      throw error;
    }
  }

  rollupFee(call: Call, gasLimit: bigint): Promise<bigint> {
    return this.rollupFees.reserveFor(call, gasLimit);
  }

  async revertDataAt(blockNumber: number, from: Address, call: Call, gasLimit: bigint): Promise<Hex | null> {
    const params = [{ ...callObject(from, call), gas: toQuantity(gasLimit) }, toQuantity(blockNumber)];
    const result = await unlessRefused(executed(this.rpc.call('eth_call', params, bytes)));
    return result && !result.ok ? result.revertData : null;
  }

  async receipt(txHash: Hex): Promise<MinedTransaction | null> {
    // geth refuses to give a receipt while it is still indexing, so a refusal is treated as a missing receipt.
    const found = await unlessRefused(this.rpc.call('eth_getTransactionReceipt', [txHash], receipt.nullable()));
    return found?.transactionHash === txHash ? this.toMined(found) : null;
  }

  async receiptsIn(blockNumber: number, txHashes: Hex[]): Promise<MinedTransaction[]> {
    if (systemClock.now() < this.lacksBlockReceiptsUntil) return [];
    try {
      const read = this.rpc.tryCall('eth_getBlockReceipts', [toQuantity(blockNumber)], blockReceipts);
      const all = await Promise.race([read, sleep(BLOCK_RECEIPTS_PATIENCE_MS, null, { ref: false })]);
      // Only our own receipts are checked, so that a stranger's odd one does no harm.
      const ours = all?.filter(({ transactionHash }) => txHashes.includes(transactionHash)) ?? [];
      return ours.flatMap((found) => receipt.safeParse(found).data ?? []).map((found) => this.toMined(found));
    } catch (error) {
      if (!isThrottled(error)) this.lacksBlockReceiptsUntil = systemClock.now() + ASK_FOR_BLOCK_RECEIPTS_AGAIN_MS;
      throw error;
    }
  }

  private toMined(found: z.infer<typeof receipt>): MinedTransaction {
    const txHash = found.transactionHash;
    // The transaction is counted as ours when gas is priced, because nearly all receipts are read by the sender.
    this.gasMarket.noteOurs(found.blockNumber, txHash, found.gasUsed);
    const rollupFee = rollupFeePaid(found);
    return {
      inclusion: { txHash, blockNumber: found.blockNumber, blockHash: found.blockHash },
      success: found.status === 1,
      cost: found.gasUsed * (found.effectiveGasPrice ?? 0n) + rollupFee,
      rollupFee,
      logs: found.logs,
    };
  }

  findNonceUse(address: Address, nonce: number, headNumber: number) {
    return this.nonces.find(address, nonce, headNumber);
  }

  async holds(txHash: Hex): Promise<boolean> {
    const reads = await this.rpc.callAll('eth_getTransactionByHash', [txHash], z.object({ hash: bytes }).nullable());
    const answers = await Promise.allSettled(reads);
    return answers.some((answer) => answer.status === 'fulfilled' && answer.value?.hash === txHash);
  }

  /**
   * Broadcasts to every healthy endpoint, and returns when the first accepts, so a slow one delays nothing.
   * A call goes only to the private endpoints if there are any. A no-op never does, as they would not mine it.
   */
  async broadcast(raw: Hex, kind: Attempt['kind']): Promise<SendAnswer> {
    const request = ['eth_sendRawTransaction', [raw] as unknown[], z.string()] as const;
    try {
      const sends =
        kind === 'call' && this.sendsPrivately
          ? this.rpc.privateEndpoints.map((endpoint) => endpoint.call(...request))
          : await this.rpc.callAll(...request);
      const answers = sends.map((send) => send.then((): SendAnswer => ({ result: 'accepted', words: null }), answerOf));
      return await new Promise((resolve) => {
        for (const answer of answers) void answer.then((given) => given.result === 'accepted' && resolve(given));
        void Promise.all(answers).then((all) => resolve(bestSendAnswer(all)));
      });
    } catch (error) {
      if (error instanceof Unavailable) return answerOf(error);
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
    if (known && systemClock.now() - known.at < CODE_TRUSTED_MS) return known.delegated;
    const delegated = (await codeAt(this.rpc, address)) !== '0x';
    this.delegations.set(address, { delegated, at: systemClock.now() });
    return delegated;
  }
}

function callObject(from: Address, { to, data, accessList }: Call): object {
  return accessList.length > 0 ? { from, to, data, accessList } : { from, to, data };
}

function answerOf(error: unknown): SendAnswer {
  if (error instanceof RpcRefusal) return { result: classifySendError(error.body.message), words: error.words };
  return { result: isThrottled(error) ? 'throttled' : 'unknown', words: messageOf(error) };
}
