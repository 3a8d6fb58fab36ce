// Nothing on Ethereum checks whom a deposit is for, and a remote chain does not return what it cannot pay.
// These are therefore the only checks that a recipient gets.
import { equalBytes } from '@noble/curves/utils.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { isHex, toBytes } from '../abi.js';
import { readAddress, refuseInvisible } from '../address.js';
import { about } from '../deposit-error.js';
import { aleo } from './aleo.js';
import { canton } from './canton.js';
import { cardano } from './cardano.js';
import { isZero, type Network, type Payee, type RemoteChain } from './chain.js';
import { stacks } from './stacks.js';

/** Give either `recipient` or `remoteRecipient`. */
export interface RecipientOptions {
  /** A Canton party id, or an Aleo, Stacks or Cardano address, as that chain writes it. It also yields the hook. */
  recipient?: string;
  /**
   * 32 bytes in the remote chain's own encoding, or an EVM address, which is padded on the left. On Ethereum and
   * Sepolia it is refused if the SDK knows that the remote chain cannot pay it.
   */
  remoteRecipient?: string;
  /** Handed on to xReserve. Default: the hook that `recipient` yields, or none. */
  xReserveHookData?: string;
}

interface Destination extends Payee {
  /** The remote chain pays out no deposit that is smaller than this. */
  minimum: bigint;
  defaultMaxFee: bigint;
}

const EVM_PADDING_BYTES = 12;

const refuseNotation = about('recipient', 'invalid_recipient');
const refuseRaw = about('remoteRecipient', 'invalid_recipient');
const refuseHook = about('xReserveHookData', 'invalid_hook_data');

/** The SDK does not know how Miden encodes a recipient, so it checks only the hook. */
const miden: RemoteChain = {
  name: 'Miden',
  check({ hook }, refuse) {
    if (hook.length > 0) throw refuse.hook('must be empty for Miden');
  },
};

/** Canton is the first to be tried on a text, because a party's name may start like another chain's address. */
const CHAINS = new Map([
  [10001, canton],
  [10002, aleo],
  [10003, stacks],
  [10004, cardano],
  [10007, miden],
]);

/** A router on any other chain is taken for one in development, which has no real remote chain behind it. */
const NETWORKS: Record<number, Network> = { 1: 'mainnet', 11155111: 'testnet' };

/** Reads whom a deposit to `domain` is for. `chainId` is that of the router's chain. */
export function readDestination(domain: number, chainId: number, options: RecipientOptions): Destination {
  // A caller without types may write null for an option that it leaves out.
  const isGiven = (option: unknown) => option !== undefined && option !== null;
  const hookData = options.xReserveHookData ?? '0x';
  if (!isHex(hookData)) throw refuseHook('is not 0x and whole bytes of hex');
  const hook = toBytes(hookData);
  const network = NETWORKS[chainId];

  if (!isGiven(options.recipient)) {
    if (!isGiven(options.remoteRecipient)) throw refuseNotation('is missing: pass it, or remoteRecipient');
    return fromRaw({ recipient: readRaw(options.remoteRecipient), hook }, domain, network);
  }
  if (isGiven(options.remoteRecipient)) throw refuseNotation('and remoteRecipient are both given: pass only one');
  const destination = fromNotation(options.recipient, domain, network);
  if (isGiven(options.xReserveHookData) && !equalBytes(hook, destination.hook)) {
    throw refuseHook('conflicts with the hook that recipient yields: leave it out, or pass it with remoteRecipient');
  }
  return destination;
}

function fromNotation(input: unknown, domain: number, network: Network | undefined): Destination {
  if (typeof input !== 'string') throw refuseNotation('is not a string');
  const text = input.trim();
  // A Canton party's name, which comes before "::", is the only part of any notation that may have spaces.
  refuseInvisible(text.replace(/^[\w: -]*::/, ''), refuseNotation);
  const chain = CHAINS.get(domain);
  const quoted = chain ? `${chain.name} (remote domain ${domain})` : `remote domain ${domain}`;
  const [meantDomain, meant] = [...CHAINS].find(([, { notation }]) => notation?.resembles.test(text)) ?? [];
  const mixUp = meant && `looks like one for ${meant.name} (remote domain ${String(meantDomain)})`;
  if (!chain?.notation) {
    const advice = mixUp ? `It ${mixUp}` : 'Pass its 32 bytes as remoteRecipient';
    throw refuseNotation(`cannot be read: the SDK knows no notation for ${quoted}. ${advice}`);
  }
  if (meant !== chain) {
    if (mixUp) throw refuseNotation(`${mixUp}, and the quote is for ${quoted}`);
    const problem = isHex(text, 20) ? 'is an EVM address, not' : 'is not';
    throw refuseNotation(`${problem} ${chain.notation.description}`);
  }

  const { recipient, hook, network: own } = chain.notation.parse(text, refuseNotation);
  if (own && network && own !== network) {
    throw refuseNotation(`is an address on ${chain.name}'s ${own}, and the quote is for ${network}`);
  }
  const minimum = chain.minimum?.[network ?? own ?? 'mainnet'] ?? 0n;
  return { recipient, hook, minimum, defaultMaxFee: chain.usualMaxFee ?? 0n };
}

function readRaw(text: unknown): Uint8Array {
  refuseInvisible(text, refuseRaw);
  if (isHex(text, 20)) return concatBytes(new Uint8Array(EVM_PADDING_BYTES), toBytes(readAddress(text, refuseRaw)));
  if (!isHex(text, 32)) {
    throw refuseRaw(
      "is malformed: expected 0x and 64 hex digits, or an EVM address. A chain's own notation goes in recipient",
    );
  }
  if (BigInt(text) === 0n) throw refuseRaw('is zero');
  return toBytes(text);
}

/** A raw recipient keeps the default maxFee of zero, so that an upgrade never lets a program's users be charged more. */
function fromRaw(payee: Payee, domain: number, network: Network | undefined): Destination {
  const chain = CHAINS.get(domain);
  if (!chain || !network) return { ...payee, minimum: 0n, defaultMaxFee: 0n };
  if (isZero(payee.recipient.subarray(0, EVM_PADDING_BYTES))) {
    const advice = chain.notation ? `. Pass recipient instead: ${chain.notation.description}` : '';
    throw refuseRaw(`is an EVM address, which ${chain.name} (remote domain ${domain}) cannot pay${advice}`);
  }
  chain.check(payee, { recipient: refuseRaw, hook: refuseHook }, network);
  return { ...payee, minimum: chain.minimum?.[network] ?? 0n, defaultMaxFee: 0n };
}
