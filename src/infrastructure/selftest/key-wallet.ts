import { Wallet as Signer } from 'ethers';
import { z } from 'zod';
import { Stop } from '../../application/cctp/selftest/journal.js';
import type { Call, SignedCall, Wallet } from '../../application/cctp/selftest/ports.js';
import { type Address, type Hex, keccak, toHex } from '../../domain/hex.js';
import { RpcRefusal, unlessRefused } from '../evm/rpc-error.js';
import type { RpcPool } from '../evm/rpc-pool.js';
import { blockHeader, count, quantity } from '../evm/rpc-schemas.js';

/** Sends the selftest's two transactions. The transaction sender is not used, because it needs a database. */
export class KeyWallet implements Wallet {
  readonly address: Address;
  private readonly signer: Signer;
  /** A node that has not seen the approval yet would give its nonce again. */
  private nextNonce = 0;

  constructor(
    private readonly rpc: RpcPool,
    privateKey: Hex,
  ) {
    this.signer = new Signer(privateKey);
    this.address = toHex(this.signer.address);
  }

  async gasFunds(gas: bigint): Promise<{ has: bigint; needs: bigint }> {
    const has = await this.rpc.call('eth_getBalance', [this.address, 'latest'], quantity);
    const fees = await this.fees();
    return { has, needs: gas * (fees.gasPrice ?? fees.maxFeePerGas) };
  }

  async hasPendingTransaction(): Promise<boolean> {
    return (await this.count('pending')) > (await this.count('latest'));
  }

  async sign(call: Call): Promise<SignedCall> {
    const estimate = await this.rpc.call('eth_estimateGas', [{ from: this.address, ...call }], quantity);
    const nonce = Math.max(this.nextNonce, await this.count('latest'));
    const terms = { chainId: this.rpc.chainId, nonce, gasLimit: (estimate * 13n) / 10n, ...(await this.fees()) };
    const signed = toHex(await this.signer.signTransaction({ ...call, ...terms }));
    this.nextNonce = nonce + 1;
    return { txHash: keccak(signed), broadcast: () => this.broadcast(signed) };
  }

  private async broadcast(signed: Hex): Promise<void> {
    try {
      await this.rpc.call('eth_sendRawTransaction', [signed], z.unknown());
    } catch (error) {
      if (!(error instanceof RpcRefusal)) throw error;
      // A node also refuses what it already has, and its words for that vary.
      const known = await this.rpc.call('eth_getTransactionByHash', [keccak(signed)], z.object({}).nullable());
      if (!known) throw new Stop(`The source's node refused the transaction: ${error.words}`);
    }
  }

  private count(tag: 'latest' | 'pending'): Promise<number> {
    return this.rpc.call('eth_getTransactionCount', [this.address, tag], count);
  }

  /** The price is never raised later, so it has room for the base fee to double. */
  private async fees() {
    const { baseFeePerGas } = await this.rpc.call('eth_getBlockByNumber', ['latest', false], blockHeader);
    const tip = await unlessRefused(this.rpc.call('eth_maxPriorityFeePerGas', [], quantity));
    if (typeof baseFeePerGas === 'bigint' && tip !== null) {
      return { type: 2, maxFeePerGas: 2n * baseFeePerGas + tip, maxPriorityFeePerGas: tip };
    }
    return { type: 0, gasPrice: 2n * (await this.rpc.call('eth_gasPrice', [], quantity)) };
  }
}
