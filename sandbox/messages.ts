import { randomBytes } from 'node:crypto';
import { AbiCoder, ZeroHash } from 'ethers';
import { ACCOUNTS, CONTRACTS, ETHEREUM, REMOTE_DOMAIN, ROUTERS, type RouterVariant, SOURCE } from './addresses.js';

export const FAST = 1000;
export const FINALIZED = 2000;

/** A 32-byte field also takes an address, which is padded on the left. */
export interface Header {
  version: number;
  sourceDomain: number;
  destinationDomain: number;
  nonce: string;
  sender: string;
  recipient: string;
  destinationCaller: string;
  minFinalityThreshold: number;
  finalityThresholdExecuted: number;
}

export interface Burn extends Header {
  bodyVersion: number;
  burnToken: string;
  mintRecipient: string;
  amount: bigint;
  messageSender: string;
  maxFee: bigint;
  feeExecuted: bigint;
  expirationBlock: bigint;
  hookData: string;
}

export interface ForwardParams {
  fallbackRecipient: string;
  remoteDomain: number;
  remoteRecipient: string;
  maxFee: bigint;
  /** Only the `relay-fee` layout has it. */
  relayMaxFee: bigint;
  hookData: string;
}

export interface BurnOptions extends Partial<Burn> {
  /** Gives the default mintRecipient, destinationCaller and hookData layout. Default: `forwarded`. */
  router?: RouterVariant;
  /** Changes to the default hookData. */
  forward?: Partial<ForwardParams>;
}

const HEADER_BYTES = 148;
const BURN_BYTES = 376;

export const randomHash = (): string => `0x${randomBytes(32).toString('hex')}`;

/** Big-endian hex digits. Plain strings, since benchmarks make messages by the thousand. */
function digits(value: string | number | bigint, bytes: number): string {
  const hex = typeof value === 'string' ? value.slice(2).toLowerCase() : value.toString(16);
  if (hex.length > 2 * bytes) throw new RangeError(`${String(value)} does not fit in ${bytes} bytes`);
  return hex.padStart(2 * bytes, '0');
}

export const toBytes32 = (value: string | number | bigint): string => `0x${digits(value, 32)}`;

/** The hookData that tells a router where to forward. */
export function forwardHook(variant: RouterVariant, params: Partial<ForwardParams> = {}): string {
  const { fallbackRecipient = ACCOUNTS.fallbackRecipient, remoteDomain = REMOTE_DOMAIN } = params;
  const { remoteRecipient = ACCOUNTS.user, maxFee = 0n, relayMaxFee = 0n, hookData = '0x' } = params;
  const fees = variant === 'relay-fee' ? [maxFee, relayMaxFee] : [maxFee];
  const type = `(address,uint32,bytes32,${'uint256,'.repeat(fees.length)}bytes)`;
  const tuple = [fallbackRecipient, remoteDomain, toBytes32(remoteRecipient), ...fees, hookData];
  return AbiCoder.defaultAbiCoder().encode([type], [tuple]);
}

function headerFields(fields: Partial<Header>): Header {
  return {
    version: 1,
    sourceDomain: SOURCE.domain,
    destinationDomain: ETHEREUM.domain,
    nonce: randomHash(),
    sender: CONTRACTS.tokenMessenger,
    recipient: CONTRACTS.tokenMessenger,
    destinationCaller: ZeroHash,
    minFinalityThreshold: FINALIZED,
    finalityThresholdExecuted: FINALIZED,
    ...fields,
  };
}

/** By default, a finalized burn of 100 USDC that the router forwards, with a new nonce. */
export function burnFields({ router = 'forwarded', forward, ...fields }: BurnOptions = {}): Burn {
  return {
    ...headerFields({ destinationCaller: ROUTERS[router] }),
    bodyVersion: 1,
    burnToken: CONTRACTS.sourceUsdc,
    mintRecipient: ROUTERS[router],
    amount: 100_000_000n,
    messageSender: ACCOUNTS.user,
    maxFee: fields.feeExecuted ?? 0n,
    feeExecuted: 0n,
    expirationBlock: 0n,
    ...fields,
    hookData: fields.hookData ?? forwardHook(router, forward),
  };
}

/** The fields of a fast transfer that is valid below the given Ethereum block. */
export function fast(expirationBlock: number | bigint, feeExecuted = 10_000n): Partial<Burn> {
  const finality = { minFinalityThreshold: FAST, finalityThresholdExecuted: FAST };
  return { ...finality, expirationBlock: BigInt(expirationBlock), maxFee: feeExecuted, feeExecuted };
}

const pack = (bytes: number, ...values: (string | number | bigint)[]): string =>
  values.map((value) => digits(value, bytes)).join('');

/** A v2 message with any body; by default, one of 180 bytes that is not a burn. */
export function genericMessage(fields: Partial<Header> = {}, body = ZeroHash): string {
  const h = headerFields(fields);
  return [
    '0x',
    pack(4, h.version, h.sourceDomain, h.destinationDomain),
    pack(32, h.nonce, h.sender, h.recipient, h.destinationCaller),
    pack(4, h.minFinalityThreshold, h.finalityThresholdExecuted),
    body.slice(2),
  ].join('');
}

export function burnMessage(options: BurnOptions = {}): string {
  const b = burnFields(options);
  const words = [b.burnToken, b.mintRecipient, b.amount, b.messageSender, b.maxFee, b.feeExecuted, b.expirationBlock];
  return genericMessage(b, `0x${pack(4, b.bodyVersion)}${pack(32, ...words)}${b.hookData.slice(2)}`);
}

/** A CCTP v1 burn: 248 bytes, with an 8-byte nonce. */
export function v1BurnMessage(options: BurnOptions = {}): string {
  const b = burnFields({ version: 0, bodyVersion: 0, nonce: randomHash().slice(0, 10), ...options });
  return [
    '0x',
    pack(4, b.version, b.sourceDomain, b.destinationDomain),
    pack(8, b.nonce),
    pack(32, b.sender, b.recipient, b.destinationCaller),
    pack(4, b.bodyVersion),
    pack(32, b.burnToken, b.mintRecipient, b.amount, b.messageSender),
  ].join('');
}

export const bytesAt = (message: string, offset: number, length?: number): string =>
  `0x${message.slice(2 + 2 * offset, length === undefined ? undefined : 2 + 2 * (offset + length))}`;

/** Undefined unless the message is CCTP v2. */
export function readHeader(message: string): (Header & { body: string }) | undefined {
  const uint32 = (offset: number) => Number(bytesAt(message, offset, 4));
  if (message.length < 2 + 2 * HEADER_BYTES || uint32(0) !== 1) return undefined;
  return {
    version: uint32(0),
    sourceDomain: uint32(4),
    destinationDomain: uint32(8),
    nonce: bytesAt(message, 12, 32),
    sender: bytesAt(message, 44, 32),
    recipient: bytesAt(message, 76, 32),
    destinationCaller: bytesAt(message, 108, 32),
    minFinalityThreshold: uint32(140),
    finalityThresholdExecuted: uint32(144),
    body: bytesAt(message, HEADER_BYTES),
  };
}

/** Undefined unless the message is CCTP v2 and long enough for a burn. */
export function readBurn(message: string): Burn | undefined {
  const header = readHeader(message);
  if (!header || message.length < 2 + 2 * BURN_BYTES) return undefined;
  const word = (offset: number) => bytesAt(message, offset, 32);
  return {
    ...header,
    bodyVersion: Number(bytesAt(message, HEADER_BYTES, 4)),
    burnToken: word(152),
    mintRecipient: word(184),
    amount: BigInt(word(216)),
    messageSender: word(248),
    maxFee: BigInt(word(280)),
    feeExecuted: BigInt(word(312)),
    expirationBlock: BigInt(word(344)),
    hookData: bytesAt(message, BURN_BYTES),
  };
}
