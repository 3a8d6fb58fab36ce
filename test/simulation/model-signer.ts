import { Unavailable } from '../../src/application/errors.js';
import { decode } from './chain/contract.js';
import { checkSigned } from './invariants.js';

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
        const traits = { key, flaky: nature === 'flaky', oversized: nature === 'oversized' };
        world.signed.set(raw, { ...unsigned, ...traits, from: address, hash: `0xc${world.signed.size}` });
      }
      checkSigned(world, world.signed.get(raw));
      return { raw, hash: world.signed.get(raw).hash };
    },
  };
}
