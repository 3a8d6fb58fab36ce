import { Misconfigured } from '../../../application/errors.js';
import type { RouterVariant } from '../../../domain/cctp/forward-params.js';
import { checksummed, wordToAddress, type Address } from '../../../domain/hex.js';
import { revertReason } from '../abi.js';
import { codeAt, ethCall, readWord } from '../contract-reader.js';
import type { RpcPool } from '../rpc-pool.js';
import { encodeRelay, FORWARDED_TOPIC, ROUTER_ABIS } from './router-abi.js';

/** The addresses are null for a router that has no getters. */
export interface RouterFacts {
  variant: RouterVariant;
  transmitter: Address | null;
  xReserve: Address | null;
}

export async function detectRouter(rpc: RpcPool, address: Address): Promise<RouterFacts> {
  // The form of the call that a router has checks the message first; the other reverts with no data.
  const takes = async (variant: RouterVariant): Promise<boolean> => {
    const data = encodeRelay(variant, { message: '0x', attestation: '0x' }, 0n);
    const result = await ethCall(rpc, { to: address, data });
    return !result.ok && (revertReason(result.revertData) ?? '').includes('message too short');
  };
  const linked = async (getter: string): Promise<Address | null> => {
    const word = await readWord(rpc, { address, abi: ROUTER_ABIS.forwarded }, getter);
    return word && wordToAddress(word);
  };

  const named = `ROUTER_ADDRESS ${checksummed(address)}`;
  const code = await codeAt(rpc, address);
  if (code === '0x') throw new Misconfigured(`${named} has no code on chain ${rpc.chainId}`);
  const [withFee, withoutFee, transmitter, xReserve] = await Promise.all([
    takes('relay-fee'),
    takes('spec'),
    linked('transmitter'),
    linked('xReserve'),
  ]);
  if (!withFee && !withoutFee)
    throw new Misconfigured(`${named} is not an XReserveRouter: it has no receiveAndForward`);
  // The two without a fee differ only in their success event.
  const variant = withFee ? 'relay-fee' : code.includes(FORWARDED_TOPIC.slice(2)) ? 'forwarded' : 'spec';
  return { variant, transmitter, xReserve };
}
