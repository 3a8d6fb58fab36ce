import type { RouterVariant } from '../../../domain/cctp/forward-params.js';
import type { Outcome, RouterEvent } from '../../../domain/cctp/outcome.js';
import type { Attested } from '../../../domain/cctp/transfer.js';
import { addressToWord, toHex, type Address, type Hex } from '../../../domain/hex.js';
import type { Log } from '../../../domain/sending/intent.js';
import { loadAbi, topicOf } from '../abi.js';

export const ROUTER_ABIS = {
  forwarded: loadAbi('XReserveRouter.forwarded'),
  spec: loadAbi('XReserveRouter'),
  'relay-fee': loadAbi('XReserveRouter.relay-fee'),
};
export const TRANSMITTER_ABI = loadAbi('MessageTransmitterV2');
export const XRESERVE_ABI = loadAbi('XReserve');

export const FORWARDED_TOPIC = topicOf(ROUTER_ABIS.forwarded, 'Forwarded');
export const RECOVERED_TOPIC = topicOf(ROUTER_ABIS.spec, 'RecoveredFromConsumedNonce');
export const RECEIVED_TOPIC = topicOf(TRANSMITTER_ABI, 'MessageReceived');

/** No two variants give one topic different meanings, so a receipt is read without knowing which made it. */
const OUTCOME_OF_TOPIC = new Map<Hex | undefined, Outcome>([
  [FORWARDED_TOPIC, 'forwarded'],
  [topicOf(ROUTER_ABIS.spec, 'Relayed'), 'forwarded'],
  [topicOf(ROUTER_ABIS['relay-fee'], 'Relayed'), 'forwarded'],
  [topicOf(ROUTER_ABIS.spec, 'FallbackTriggered'), 'fallback'],
  [topicOf(ROUTER_ABIS['relay-fee'], 'FallbackTriggered'), 'fallback'],
  [topicOf(ROUTER_ABIS.spec, 'OperatorRouted'), 'operator_routed'],
]);

export function encodeRelay(variant: RouterVariant, { message, attestation }: Attested, relayFee: bigint): Hex {
  const args = variant === 'relay-fee' ? [message, attestation, relayFee] : [message, attestation];
  return toHex(ROUTER_ABIS[variant].encodeFunctionData('receiveAndForward', args));
}

/** By emitter as well as by topic: any contract in the transaction can imitate an event. */
export function routerEvents(logs: Log[], router: Address, transmitter: Address): RouterEvent[] {
  return logs.flatMap(({ address, topics: [topic, first, second] }): RouterEvent | [] => {
    if (address === transmitter && topic === RECEIVED_TOPIC && first === addressToWord(router) && second) {
      return { kind: 'received', nonce: second };
    }
    if (address !== router) return [];
    if (topic === RECOVERED_TOPIC && first) return { kind: 'recovered', nonce: first };
    const outcome = OUTCOME_OF_TOPIC.get(topic);
    return outcome ? { kind: 'outcome', outcome } : [];
  });
}
