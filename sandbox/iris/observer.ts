import { AbiCoder, id } from 'ethers';
import { CONTRACTS } from '../addresses.js';
import type { Anvil } from '../anvil.js';
import { burnMessage, FAST, FINALIZED, genericMessage, readBurn, readHeader } from '../messages.js';
import type { IrisEntry } from './entries.js';

export interface FastTerms {
  /** In basis points; may have a fraction. */
  feeBps: number;
  /** How many of the destination's blocks a fast attestation lasts. */
  validForBlocks: number;
}

export interface Chains {
  ethereum: Anvil;
  /** By CCTP domain. */
  sources: Map<number, Anvil>;
}

const MESSAGE_SENT = id('MessageSent(bytes)');

/** The messages that a source transaction sent, with the fields that the chain leaves zero filled in. */
export async function observe(chains: Chains, domain: number, txHash: string, terms: FastTerms): Promise<IrisEntry[]> {
  if (!/^0x[0-9a-f]{64}$/.test(txHash)) return [];
  const receipt = await chains.sources.get(domain)?.receipt(txHash);
  if (!receipt) return [];

  const entries = receipt.logs
    .filter((log) => log.address === CONTRACTS.transmitter.toLowerCase() && log.topics[0] === MESSAGE_SENT)
    .map(async (log, index) => {
      const sent = String(AbiCoder.defaultAbiCoder().decode(['bytes'], log.data)[0]);
      const destination = chains.sources.get(readHeader(sent)?.destinationDomain ?? 0) ?? chains.ethereum;
      const expirationBlock = BigInt((await destination.blockNumber()) + terms.validForBlocks);
      return fillIn(sent, id(`${domain} ${txHash} ${index}`), terms.feeBps, expirationBlock);
    });
  return Promise.all(entries);
}

function fillIn(sent: string, nonce: string, feeBps: number, expirationBlock: bigint): IrisEntry {
  const finalized = { nonce, finalityThresholdExecuted: FINALIZED };
  const burn = readBurn(sent);
  if (!burn) {
    const header = readHeader(sent);
    return { message: genericMessage({ ...header, ...finalized }, header?.body) };
  }

  const standard = { message: burnMessage({ ...burn, ...finalized }) };
  if (burn.minFinalityThreshold > FAST) return standard;
  const feeExecuted = (burn.amount * BigInt(Math.round(feeBps * 100)) + 999_999n) / 1_000_000n;
  if (feeExecuted > burn.maxFee) return { ...standard, delayReason: 'insufficient_fee' };
  return { message: burnMessage({ ...burn, nonce, finalityThresholdExecuted: FAST, feeExecuted, expirationBlock }) };
}
