import type { ChainEvent, ChainLog, LogFilter } from '../chain/blocks.js';
import { type Address, byteLength, bytesAt, eventTopic, type Hex, wordAt, wordCount } from '../hex.js';
import { type Message, parseMessage } from './message.js';

const DISPATCH = eventTopic('Dispatch(address,uint32,bytes32,bytes)');
/** A delivery is read from `ProcessId`, because the mailbox's `Process` event does not carry the message id. */
const PROCESS_ID = eventTopic('ProcessId(bytes32)');
const GAS_PAYMENT = eventTopic('GasPayment(bytes32,uint32,uint256,uint256)');
const INSERTED_INTO_TREE = eventTopic('InsertedIntoTree(bytes32,uint32)');

export interface Contracts {
  mailbox: Address;
  interchainGasPaymaster?: Address;
  merkleTreeHook?: Address;
}

export type DecodedLog = { id: Hex } & (
  | { kind: 'dispatch'; message: Message }
  | { kind: 'delivery' }
  | { kind: 'gas_payment'; destination: number; gasAmount: bigint; payment: bigint }
  | { kind: 'merkle_insertion'; leafIndex: number }
);

export type HyperlaneEvent = DecodedLog & { source: ChainEvent };

export function filtersFor({ mailbox, interchainGasPaymaster, merkleTreeHook }: Contracts): LogFilter[] {
  return [
    { address: mailbox, topics: [DISPATCH, PROCESS_ID] },
    ...(interchainGasPaymaster ? [{ address: interchainGasPaymaster, topics: [GAS_PAYMENT] }] : []),
    ...(merkleTreeHook ? [{ address: merkleTreeHook, topics: [INSERTED_INTO_TREE] }] : []),
  ];
}

const isWord = (hex: Hex | undefined): hex is Hex => hex !== undefined && byteLength(hex) === 32;
const isUint32 = (hex: Hex | undefined): hex is Hex => isWord(hex) && BigInt(hex) < 2n ** 32n;

/** Decodes a Hyperlane log. A malformed log gives null and never throws, so that it cannot stop its chain's indexing. */
export function decodeLog({ topics, data }: Pick<ChainLog, 'topics' | 'data'>): DecodedLog | null {
  const [topic, first, second] = topics;
  switch (topic) {
    case DISPATCH: {
      const message = parseMessage(bytesAt(data, 0) ?? '0x');
      return message && { kind: 'dispatch', id: message.id, message };
    }
    case PROCESS_ID:
      return isWord(first) ? { kind: 'delivery', id: first } : null;
    case GAS_PAYMENT: {
      if (!isWord(first) || !isUint32(second) || wordCount(data) < 2) return null;
      const [gasAmount, payment] = [BigInt(wordAt(data, 0)), BigInt(wordAt(data, 1))];
      return { kind: 'gas_payment', id: first, destination: Number(second), gasAmount, payment };
    }
    case INSERTED_INTO_TREE:
      if (!isUint32(wordAt(data, 1))) return null;
      return { kind: 'merkle_insertion', id: wordAt(data, 0), leafIndex: Number(wordAt(data, 1)) };
    default:
      return null;
  }
}
