// Canton's recipient is the hash of a party id. A hash names nobody, so the hook carries the party id itself.
import { equalBytes } from '@noble/curves/utils.js';
import { keccak_256 } from '@noble/hashes/sha3.js';
import { utf8ToBytes } from '@noble/hashes/utils.js';
import type { RemoteChain } from './chain.js';

const NAME = /^[\w: -]{1,185}$/;
/** A fingerprint is a SHA-256 multihash. Party ids are compared as text, so its case matters. */
const FINGERPRINT = /^1220[0-9a-f]{64}$/;
const PARTY_ID = 'a Canton party id (a name, "::", then 1220 and 64 lower-case hex digits)';

function isPartyId(text: string): boolean {
  const [name = '', fingerprint = '', ...rest] = text.split('::');
  return text === text.trim() && NAME.test(name) && FINGERPRINT.test(fingerprint) && rest.length === 0;
}

export const canton: RemoteChain = {
  name: 'Canton',
  notation: {
    description: PARTY_ID,
    resembles: /::/,
    parse(text, refuse) {
      if (!isPartyId(text)) throw refuse(`is not ${PARTY_ID}`);
      // A party id has no checksum, so a label that was pasted with it would name another party.
      if (text.includes(' ')) {
        throw refuse('has a space, which may come from a pasted label. If the name has one, pass it as raw bytes');
      }
      const hook = utf8ToBytes(text);
      return { recipient: keccak_256(hook), hook };
    },
  },
  check({ recipient, hook }, refuse) {
    // By default the decoder would drop a byte order mark, which would still be in the deposit.
    const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(hook);
    if (!isPartyId(text)) throw refuse.hook(`must be the UTF-8 bytes of ${PARTY_ID}`);
    if (!equalBytes(recipient, keccak_256(hook))) {
      throw refuse.recipient('is not the keccak256 of the Canton party id in xReserveHookData');
    }
  },
};
