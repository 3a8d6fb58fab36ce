import { Unavailable } from '../../src/application/errors.js';
import { decode, FILTERED_WORDS, OVERSIZED_WORDS } from './chain/contract.js';
import { checkSigned } from './invariants.js';

const REFUSALS = { oversized: OVERSIZED_WORDS, filtered: FILTERED_WORDS };

/** No cryptography. As with a real key, the same transaction always gives the same bytes. */
export function modelSigner(world, address) {
  return {
    address,
    async sign(unsigned) {
      if (world.faults.strikes('signer outage')) throw new Unavailable('the key cannot be reached');
      const { nonce, data, gasLimit, maxFeePerGas, maxPriorityFeePerGas } = unsigned;
      const raw = `${address}/${nonce}/${data}/${gasLimit}/${maxFeePerGas}/${maxPriorityFeePerGas}`;
      if (!world.signed.has(raw)) {
        const { key, nature } = decode(data);
        const traits = { key, flaky: nature === 'flaky', refusal: REFUSALS[nature], l1Fee: world.settings.l1Fee };
        world.signed.set(raw, { ...unsigned, ...traits, from: address, hash: `0xc${world.signed.size}` });
      }
      checkSigned(world, world.signed.get(raw));
      return { raw, hash: world.signed.get(raw).hash };
    },
  };
}
