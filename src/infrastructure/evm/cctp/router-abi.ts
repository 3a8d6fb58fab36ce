import { Misconfigured } from '../../../application/errors.js';
import type { Outcome } from '../../../domain/cctp/outcomes.js';
import type { Attested } from '../../../domain/cctp/transfer.js';
import type { RouterEvent, RouterVariant } from '../../../domain/cctp/xreserve.js';
import {
  type Address,
  addressToWord,
  checksummed,
  type Hex,
  readUint,
  toHex,
  wordCount,
  wordToAddress,
} from '../../../domain/hex.js';
import type { Log } from '../../../domain/sending/intent.js';
import { codeAt, ethCall, loadAbi, readWord, revertReason, topicOf } from '../contracts.js';
import type { RpcPool } from '../rpc-pool.js';
import { RECEIVED_TOPIC } from './transmitter.js';

export const ROUTER_ABIS = {
  forwarded: loadAbi('XReserveRouter.forwarded'),
  spec: loadAbi('XReserveRouter'),
  'relay-fee': loadAbi('XReserveRouter.relay-fee'),
};

export const XRESERVE_ABI = loadAbi('XReserve');

const FORWARDED_TOPIC = topicOf(ROUTER_ABIS.forwarded, 'Forwarded');
export const RECOVERED_TOPIC = topicOf(ROUTER_ABIS.spec, 'RecoveredFromConsumedNonce');

export const FORWARD_TOPICS = [
  FORWARDED_TOPIC,
  topicOf(ROUTER_ABIS.spec, 'Relayed'),
  topicOf(ROUTER_ABIS['relay-fee'], 'Relayed'),
];

/** An event topic means the same outcome in every variant of the router, so one map serves them all. */
const OUTCOME_OF_TOPIC = new Map<Hex | undefined, Outcome>([
  ...FORWARD_TOPICS.map((topic) => [topic, 'forwarded'] as const),
  [topicOf(ROUTER_ABIS.spec, 'FallbackTriggered'), 'fallback'],
  [topicOf(ROUTER_ABIS['relay-fee'], 'FallbackTriggered'), 'fallback'],
  [topicOf(ROUTER_ABIS.spec, 'OperatorRouted'), 'operator_routed'],
]);

export function encodeRelay(variant: RouterVariant, { message, attestation }: Attested, relayFee: bigint): Hex {
  const args = variant === 'relay-fee' ? [message, attestation, relayFee] : [message, attestation];
  return toHex(ROUTER_ABIS[variant].encodeFunctionData('receiveAndForward', args));
}

/** Picks out the router's and transmitter's events by address as well as topic, as any contract can imitate one. */
export function routerEvents(logs: Log[], router: Address, transmitter: Address | null): RouterEvent[] {
  return logs.flatMap(({ address, topics: [topic, first, second, third], data }): RouterEvent | [] => {
    if (address === transmitter && topic === RECEIVED_TOPIC && first === addressToWord(router) && second) {
      return { kind: 'received', nonce: second };
    }
    if (address !== router) return [];
    if (topic === RECOVERED_TOPIC && first) return { kind: 'recovered', nonce: first };
    const outcome = OUTCOME_OF_TOPIC.get(topic);
    if (!outcome) return [];
    // `OperatorRouted` and `Relayed` name their nonce. `Forwarded` and `FallbackTriggered` have fewer topics.
    const nonce = outcome === 'operator_routed' ? second : third;
    return { kind: 'outcome', outcome, nonce, amount: wordCount(data) > 0 ? readUint(data, 0) : undefined };
  });
}

/** Holds a router's variant and the contracts that it uses, whose addresses are null if it has no getters. */
export interface RouterFacts {
  variant: RouterVariant;
  transmitter: Address | null;
  xReserve: Address | null;
  usdc: Address | null;
}

export type LinkedContracts = Omit<RouterFacts, 'variant'>;

export async function detectRouter(rpc: RpcPool, address: Address, setting = 'ROUTER_ADDRESS'): Promise<RouterFacts> {
  // A router rejects an empty message as too short if it has this variant's function, and with no data if not.
  const takes = async (variant: RouterVariant): Promise<boolean> => {
    const data = encodeRelay(variant, { message: '0x', attestation: '0x' }, 0n);
    const result = await ethCall(rpc, { to: address, data });
    return !result.ok && (revertReason(result.revertData) ?? '').includes('message too short');
  };
  const linked = async (getter: string): Promise<Address | null> => {
    const word = await readWord(rpc, { address, abi: ROUTER_ABIS.forwarded }, getter);
    return word && wordToAddress(word);
  };

  const named = `${setting} ${checksummed(address)}`;
  const code = await codeAt(rpc, address);
  if (code === '0x') throw new Misconfigured(`${named} has no code on chain ${rpc.chainId}`);
  const [withFee, withoutFee, transmitter, xReserve, usdc] = await Promise.all([
    takes('relay-fee'),
    takes('spec'),
    linked('transmitter'),
    linked('xReserve'),
    linked('usdc'),
  ]);
  if (!withFee && !withoutFee)
    throw new Misconfigured(`${named} is not an XReserveRouter: it has no receiveAndForward`);
  // The two ABIs without a relay fee differ only in their success event.
  const variant = withFee ? 'relay-fee' : code.includes(FORWARDED_TOPIC.slice(2)) ? 'forwarded' : 'spec';
  return { variant, transmitter, xReserve, usdc };
}
