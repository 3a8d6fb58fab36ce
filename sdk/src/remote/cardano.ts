// Cardano's recipient is an address's payment credential. The staking credential, if there is one, travels in the hook.
import { concatBytes } from '@noble/hashes/utils.js';
import { decodeBech32, isZero, type Network, NO_HOOK, type RemoteChain } from './chain.js';

const KEY = 1;
const SCRIPT = 2;
const CREDENTIAL_BYTES = 28;
const HOOK_PADDING_BYTES = 66;
const HOOK_BYTES = HOOK_PADDING_BYTES + 1 + CREDENTIAL_BYTES;
const ADDRESS = 'a Cardano base or enterprise address (addr1… or addr_test1…)';
const ZERO_CREDENTIAL = 'has a Cardano payment credential of zeros, which nobody controls';

/** CIP-19 puts the type in an address's first four bits. xReserve has no encoding for the types that are left out. */
const TYPES: Record<number, { payment: number; staking?: number }> = {
  0: { payment: KEY, staking: KEY },
  1: { payment: SCRIPT, staking: KEY },
  2: { payment: KEY, staking: SCRIPT },
  3: { payment: SCRIPT, staking: SCRIPT },
  6: { payment: KEY },
  7: { payment: SCRIPT },
};

/** CIP-19 puts the network in the next four bits, and the prefix must agree with it. */
const NETWORKS: Record<number, { network: Network; prefix: string }> = {
  0: { network: 'testnet', prefix: 'addr_test' },
  1: { network: 'mainnet', prefix: 'addr' },
};

const isTag = (byte: number | undefined) => byte === KEY || byte === SCRIPT;

export const cardano: RemoteChain = {
  name: 'Cardano',
  usualMaxFee: 10_000_000n,
  notation: {
    description: ADDRESS,
    resembles: /^(addr|stake)(_test)?1/i,
    parse(text, refuse) {
      const { prefix, bytes } = decodeBech32('bech32', text, refuse);
      const [header = 0] = bytes;
      const type = TYPES[header >> 4];
      if (!type) throw refuse(`has type ${header >> 4}, such as a stake or pointer address, and is not ${ADDRESS}`);
      const tagged = NETWORKS[header & 0x0f];
      if (tagged?.prefix !== prefix) throw refuse("has a prefix that does not match its Cardano network's tag");
      const length = 1 + CREDENTIAL_BYTES * (type.staking ? 2 : 1);
      if (bytes.length !== length) throw refuse(`has ${bytes.length} bytes, and its Cardano type has ${length}`);

      const [payment, staking] = [bytes.subarray(1, 1 + CREDENTIAL_BYTES), bytes.subarray(1 + CREDENTIAL_BYTES)];
      if (isZero(payment)) throw refuse(ZERO_CREDENTIAL);
      const padding = new Uint8Array(HOOK_PADDING_BYTES);
      return {
        recipient: Uint8Array.of(0, 0, 0, type.payment, ...payment),
        hook: type.staking ? concatBytes(padding, Uint8Array.of(type.staking), staking) : NO_HOOK,
        network: tagged.network,
      };
    },
  },
  check({ recipient, hook }, refuse) {
    if (!isZero(recipient.subarray(0, 3)) || !isTag(recipient[3])) {
      throw refuse.recipient("must start with Cardano's tag, a uint32 of 1 (key) or 2 (script)");
    }
    if (isZero(recipient.subarray(4))) throw refuse.recipient(ZERO_CREDENTIAL);
    // Deposits on mainnet also write "no staking credential" as a hook of the full length that is all zeros.
    const isEnterprise = hook.length === 0 || (hook.length === HOOK_BYTES && isZero(hook));
    const isBase =
      hook.length === HOOK_BYTES && isZero(hook.subarray(0, HOOK_PADDING_BYTES)) && isTag(hook[HOOK_PADDING_BYTES]);
    if (!isEnterprise && !isBase) {
      const base = `${HOOK_PADDING_BYTES} zero bytes, 1 (key) or 2 (script), and the 28-byte staking credential`;
      throw refuse.hook(`must be empty for Cardano, or ${HOOK_BYTES} zero bytes, or ${base}`);
    }
  },
};
