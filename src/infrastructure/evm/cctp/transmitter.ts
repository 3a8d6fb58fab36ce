import { Misconfigured } from '../../../application/errors.js';
import { TtlCache } from '../../../application/ttl-cache.js';
import { min } from '../../../domain/bigint.js';
import type { Route } from '../../../domain/cctp/route.js';
import type { Attested } from '../../../domain/cctp/transfer.js';
import { type Address, checksummed, type Hex, joined, slice, toHex } from '../../../domain/hex.js';
import { ETHEREUM_MAX_TRANSACTION_GAS } from '../../../domain/sending/policy.js';
import { systemClock } from '../../system-clock.js';
import { codeAt, ethCall, loadAbi, readWord, revertReason, topicOf } from '../contracts.js';
import type { EvmChain } from '../evm-chain.js';
import type { RpcPool } from '../rpc-pool.js';

export const TRANSMITTER_ABI = loadAbi('MessageTransmitterV2');
export const RECEIVED_TOPIC = topicOf(TRANSMITTER_ABI, 'MessageReceived');

/** Every wrapper takes the same two arguments as the transmitter, under a selector of its own. */
export function encodeDelivery({ message, attestation }: Attested, selector: Hex | null = null): Hex {
  const data = toHex(TRANSMITTER_ABI.encodeFunctionData('receiveMessage', [message, attestation]));
  return selector ? joined(selector, slice(data, 4)) : data;
}

/** Simulates a delivery to the transmitter as `from`. Gives null if it succeeds. */
export async function tryTransmitter(rpc: RpcPool, transmitter: Address, from: Address, bytes: Attested) {
  const result = await ethCall(rpc, { from, to: transmitter, data: encodeDelivery(bytes) });
  return result.ok ? null : { reason: revertReason(result.revertData) };
}

/** The transmitter has one address on nearly every chain, so only its own word shows which chain it serves. */
export async function verifyTransmitter(rpc: RpcPool, transmitter: Address, route: Route): Promise<void> {
  const word = await readWord(rpc, { address: transmitter, abi: TRANSMITTER_ABI }, 'localDomain');
  if (word !== null && Number(word) === route.domain) return;
  const problem =
    word !== null
      ? `has localDomain ${Number(word)}, but the chain's domain is ${route.domain}`
      : (await codeAt(rpc, transmitter)) === '0x'
        ? 'has no code'
        : 'has no localDomain, so it is no MessageTransmitterV2';
  throw new Misconfigured(`${route.origin}: the transmitter ${checksummed(transmitter)} on ${route.chain} ${problem}`);
}

const BLOCK_GAS_TRUSTED_MS = 60_000;

/** Reads the most gas that one transaction can have on a chain, which is what a rehearsal is given. */
export function mostGasOn(chain: EvmChain): () => Promise<bigint> {
  const read = async () => min((await chain.head()).gasLimit, ETHEREUM_MAX_TRANSACTION_GAS);
  const cache = new TtlCache(systemClock, BLOCK_GAS_TRUSTED_MS, read, { keepsFailures: false });
  return () => cache.get(null);
}
