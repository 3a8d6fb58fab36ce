import type { ChainEvent, ChainLog, LogFilter } from '../chain/blocks.js';
import {
  type Address,
  byteLength,
  bytesAt,
  eventTopic,
  type Hex,
  wordAt,
  wordCount,
  wordsAt,
  wordToAddress,
} from '../hex.js';
import type { Basis } from '../sending/intent.js';
import { envelopeOf, INBOX, messageHash, MESSENGER, payloadOf } from './protocol.js';

const SENT = eventTopic('SentMessage(uint256,address,uint256,address,bytes)');
/** `RelayedMessage` has two signatures, because older messengers emit no hash of the return data. */
const RELAYED_EVENTS = ['RelayedMessage(uint256,uint256,bytes32,bytes32)', 'RelayedMessage(uint256,uint256,bytes32)'];
const RELAYED = RELAYED_EVENTS.map(eventTopic);
const EXECUTING = eventTopic('ExecutingMessage(bytes32,(address,uint256,uint256,uint256,uint256))');
const DEPOSIT = eventTopic('Deposit(address,uint256)');
const AUTHORIZED = eventTopic('AuthorizedClaims(address,bytes32[])');
const RECEIPT = eventTopic('RelayedMessageGasReceipt(bytes32,address,address,uint256,uint256,bytes32[])');
const CLAIMED = eventTopic('Claimed(bytes32,address,address,address,uint256,uint256)');
const WITHDRAWING = eventTopic('WithdrawalInitiated(address,uint256)');
const WITHDRAWN = eventTopic('WithdrawalFinalized(address,address,uint256)');
const DRIP_CREATED = eventTopic('DripCreated(string,string,(bool,uint256,address,bytes,(address,bytes,uint256)[]))');

/** A place locates an event's log: its chain, its block and its transaction. */
export interface Place extends Basis {
  /** The block's timestamp, in seconds. */
  time: number;
  logIndex: number;
  txHash: Hex;
  txOrigin: Address;
}

/** The amounts in a decoded log are decimal text, because events are stored as JSON. */
type DecodedLog =
  | { kind: 'sent'; messageHash: Hex; payload: Hex; parent: Hex | null }
  /** Version 0.1.0 stores a relay without its message's source and nonce. */
  | { kind: 'relayed'; messageHash: Hex; amount: string; source?: string; nonce?: string }
  | {
      kind: 'receipt';
      messageHash: Hex;
      provider: Address;
      providerChainId: string;
      amount: string;
      relayer: Address;
      nested: Hex[];
      payload: Hex;
    }
  | { kind: 'authorized'; messageHash: Hex; provider: Address }
  | { kind: 'claimed'; messageHash: Hex; provider: Address; amount: string }
  | { kind: 'deposit' | 'withdrawing' | 'withdrawn'; provider: Address; amount: string }
  /** `name` is the drip's name as bytes, and `names` lists every address in the drip's configuration. */
  | { kind: 'drip'; name: Hex; names: Address[] };

export type InteropEvent = DecodedLog & { place: Place };
export type EventOf<Kind> = Extract<InteropEvent, { kind: Kind }>;

export function filtersFor({ gasTank, drippie }: { gasTank?: Address; drippie?: Address }): LogFilter[] {
  return [
    { address: MESSENGER, topics: [SENT, ...RELAYED] },
    ...(gasTank ? [{ address: gasTank, topics: [DEPOSIT, AUTHORIZED, RECEIPT, CLAIMED, WITHDRAWING, WITHDRAWN] }] : []),
    ...(drippie ? [{ address: drippie, topics: [DRIP_CREATED] }] : []),
  ];
}

/** Decodes a log into its events. A log with a known topic but the wrong shape gives null, and never throws. */
export function decodeEvent(chainId: number, event: ChainEvent): InteropEvent[] | null {
  const { transaction, log } = event;
  const { number: blockNumber, hash: blockHash, time } = transaction.block;
  const inTransaction = { logIndex: log.index, txHash: transaction.hash, txOrigin: transaction.from };
  const place = { chainId, blockNumber, blockHash, time, ...inTransaction };
  if (log.topics.some((topic) => byteLength(topic) !== 32)) return null;
  const decoded =
    log.address === MESSENGER ? decodeMessengerLog(chainId, event) : (decodeTankLog(log) ?? decodeDripLog(log));
  return decoded?.map((each) => ({ ...each, place })) ?? null;
}

function decodeMessengerLog(chainId: number, { transaction, log, position }: ChainEvent): DecodedLog[] | null {
  const [topic, first, second, last] = log.topics;
  if (!first || !second || !last) return null;
  if (topic !== SENT) {
    const cost = (transaction.gasUsed ?? 0n) * (transaction.effectiveGasPrice ?? 0n);
    const [source, nonce] = [String(BigInt(first)), String(BigInt(second))];
    return [{ kind: 'relayed', messageHash: last, amount: String(cost), source, nonce }];
  }
  const payload = payloadOf(log);
  const envelope = envelopeOf(payload);
  const parent = parentAt(transaction.logs, position);
  return envelope && [{ kind: 'sent', messageHash: messageHash(chainId, envelope), payload, parent }];
}

/**
 * Finds the message during whose relay the log at `position` was emitted. A relay begins with the inbox's
 * `ExecutingMessage` and ends with `RelayedMessage`. Relays cannot nest, so if one has begun, it is the next to end.
 */
export function parentAt(logs: ChainLog[], position: number): Hex | null {
  const ends = (log: ChainLog) => log.address === MESSENGER && RELAYED.includes(log.topics[0] ?? '0x');
  const begins = (log: ChainLog) =>
    log.address === INBOX &&
    log.topics[0] === EXECUTING &&
    wordCount(log.data) > 0 &&
    wordToAddress(wordAt(log.data, 0)) === MESSENGER;
  const edge = logs.findLast((log, at) => at < position && (begins(log) || ends(log)));
  return edge && begins(edge) ? (logs.find((log, at) => at > position && ends(log))?.topics[3] ?? null) : null;
}

function decodeTankLog(log: ChainLog): DecodedLog[] | null {
  const { topics, data } = log;
  const [topic, first, second, third] = topics;
  const words = wordCount(data);
  if (!first || words < 1) return null;
  const address = (word: Hex | undefined) => (word ? wordToAddress(word) : null);
  const number = (index: number) => BigInt(wordAt(data, index));
  const provider = address(first);

  const plainKinds = ['deposit', 'withdrawing', 'withdrawn'] as const;
  const plain = plainKinds[[DEPOSIT, WITHDRAWING, WITHDRAWN].indexOf(topic ?? '0x')];
  if (plain) return provider && [{ kind: plain, provider, amount: String(number(0)) }];
  if (topic === AUTHORIZED)
    return provider && (wordsAt(data, 0)?.map((hash) => ({ kind: 'authorized', messageHash: hash, provider })) ?? null);
  if (topic === CLAIMED && words >= 3) {
    const payer = address(third);
    return payer && [{ kind: 'claimed', messageHash: first, provider: payer, amount: String(number(1) + number(2)) }];
  }
  const [relayer, payer, nested] = [address(second), address(wordAt(data, 0)), wordsAt(data, 3)];
  if (topic !== RECEIPT || !relayer || !payer || !nested) return null;
  const terms = { provider: payer, providerChainId: String(number(1)), amount: String(number(2)) };
  return [{ kind: 'receipt', messageHash: first, ...terms, relayer, nested, payload: payloadOf(log) }];
}

function decodeDripLog({ topics, data }: ChainLog): DecodedLog[] | null {
  const name = topics[0] === DRIP_CREATED ? bytesAt(data, 0) : null;
  const names = Array.from({ length: wordCount(data) }, (_, at) => wordToAddress(wordAt(data, at)) ?? []).flat();
  return name && [{ kind: 'drip', name, names }];
}

export const isSamePlace = (a: Place | null, b: Place | null): boolean =>
  a?.blockHash === b?.blockHash && a?.txHash === b?.txHash && a?.logIndex === b?.logIndex;

export const ofKind = <Kind extends DecodedLog['kind']>(events: InteropEvent[], kind: Kind): EventOf<Kind>[] =>
  events
    .filter((event): event is EventOf<Kind> => event.kind === kind)
    .sort((a, b) => a.place.blockNumber - b.place.blockNumber || a.place.logIndex - b.place.logIndex);
