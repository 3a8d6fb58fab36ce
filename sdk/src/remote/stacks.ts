// Stacks's recipient is 11 zero bytes, a version byte and a 20-byte hash. A contract's name travels in the hook.
import { equalBytes } from '@noble/curves/utils.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import { base32crockford } from '@scure/base';
import type { Refuse } from '../deposit-error.js';
import { BAD_CHECKSUM, isZero, type Network, NO_HOOK, type RemoteChain } from './chain.js';

const PADDING_BYTES = 11;
/** Each network has one version for a single signature (SP, ST) and one for several (SM, SN). */
const VERSIONS: Record<Network, number[]> = { mainnet: [22, 20], testnet: [26, 21] };
const CONTRACT_NAME = /^[a-zA-Z][\w-]{0,39}$/;
const ADDRESS = 'a Stacks address (SP…, SM…, ST… or SN…, with ".name" for a contract)';

/** Clarity serialises `{ contract-name: (string-ascii 40) }` as these bytes, then the name's length and the name. */
const TUPLE_START = utf8ToBytes(
  [
    '\x0c\0\0\0\x01', // The value is a tuple with one field.
    '\x0dcontract-name', // The field's key has 13 characters.
    '\x0d\0\0\0', // The field is an ASCII string. Of the four bytes of its length, the first three are always zero.
  ].join(''),
);

const contractHook = (name: string) => concatBytes(TUPLE_START, Uint8Array.of(name.length), utf8ToBytes(name));

function isContractHook(hook: Uint8Array): boolean {
  const name = new TextDecoder().decode(hook.subarray(TUPLE_START.length + 1));
  return CONTRACT_NAME.test(name) && equalBytes(hook, contractHook(name));
}

/** Reads c32 digits as a number of 25 bytes, which is the size that 40 digits fill exactly. */
const decodeC32 = (digits: string): Uint8Array => base32crockford.decode(digits.padStart(40, '0'));

/** A c32check address is "S", a digit for the version, and then the hash and a 4-byte checksum as one number. */
function decodeAddress(address: string, refuse: Refuse): { version: number; hash: Uint8Array } {
  if (!/^S[0-9A-TV-Z]{25,40}$/i.test(address)) throw refuse(`is not ${ADDRESS}`);
  const version = decodeC32(address.charAt(1)).at(-1) ?? 0;
  const digits = address.slice(2);
  const number = decodeC32(digits);
  const [hash, checksum] = [number.subarray(1, 21), number.subarray(21)];
  const expected = sha256(sha256(Uint8Array.of(version, ...hash))).subarray(0, 4);
  // Each leading zero digit stands for one zero byte. The number has one more, since it is a byte wider than its content.
  const hasItsLength = number.findIndex((byte) => byte !== 0) === 1 + digits.search(/[^0O]/i);
  if (!hasItsLength || !equalBytes(checksum, expected)) throw refuse(BAD_CHECKSUM);
  return { version, hash };
}

function networkOf(version: number, hash: Uint8Array, refuse: Refuse): Network {
  if (isZero(hash)) throw refuse('is the zero address of Stacks, which nobody controls');
  if (VERSIONS.mainnet.includes(version)) return 'mainnet';
  if (VERSIONS.testnet.includes(version)) return 'testnet';
  throw refuse(`has version ${version}, which no Stacks network uses`);
}

export const stacks: RemoteChain = {
  name: 'Stacks',
  minimum: { mainnet: 10_000_000n, testnet: 1_000_000n },
  notation: {
    description: ADDRESS,
    resembles: /^S[0-9A-Z]{25,40}(\.|$)/i,
    parse(text, refuse) {
      const [address = '', ...rest] = text.split('.');
      const { version, hash } = decodeAddress(address, refuse);
      const name = rest.length === 0 ? undefined : rest.join('.');
      if (name !== undefined && !CONTRACT_NAME.test(name)) {
        throw refuse('has a contract name that is not a letter and then up to 39 letters, digits, "-" or "_"');
      }
      return {
        recipient: concatBytes(new Uint8Array(PADDING_BYTES), Uint8Array.of(version), hash),
        hook: name === undefined ? NO_HOOK : contractHook(name),
        network: networkOf(version, hash, refuse),
      };
    },
  },
  check({ recipient, hook }, refuse, network) {
    if (!isZero(recipient.subarray(0, PADDING_BYTES))) {
      throw refuse.recipient(`must start with ${PADDING_BYTES} zero bytes of padding for Stacks`);
    }
    const own = networkOf(recipient[PADDING_BYTES] ?? 0, recipient.subarray(PADDING_BYTES + 1), refuse.recipient);
    if (own !== network) throw refuse.recipient(`has a version of Stacks's ${own}, and the quote is for ${network}`);
    // Stacks never mints with a hook of over 80 bytes. It drops a shorter one that does not parse, and pays the deployer.
    if (hook.length > 0 && !isContractHook(hook)) {
      throw refuse.hook('must be empty for Stacks, or a valid name in the Clarity tuple { contract-name }');
    }
  },
};
