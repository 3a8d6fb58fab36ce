import { AbiCoder, Contract, getAddress, MaxUint256, Wallet, ZeroAddress } from 'ethers';
import { dripNameOf } from '#dist/application/interop/top-up.js';
import { DRIPPIE_ABI } from '#dist/infrastructure/evm/interop/interop-abi.js';

const [NONE, PAUSED, ACTIVE, ARCHIVED] = [0n, 1n, 2n, 3n];
const MINED_WITHIN_MS = 120_000;

const balanceBelow = (wallet, wei) => AbiCoder.defaultAbiCoder().encode(['address', 'uint256'], [wallet, wei]);
const encoded = (config) => DRIPPIE_ABI.encodeFunctionData('create', ['', config]);

/** For a call that only the right kind of contract answers. A node's failure is passed on. */
const orNull = (call) =>
  call.catch((error) => (['BAD_DATA', 'CALL_EXCEPTION'].includes(error.code) ? null : Promise.reject(error)));

/** A drip cannot be changed, so a wrong check contract would use up a wallet's name for good. */
async function verifyCheck(provider, address) {
  const contract = new Contract(address, ['function check(bytes) view returns (bool)'], provider);
  const isBelow = (wei) => orNull(contract.check(balanceBelow(ZeroAddress, wei)));
  if ((await isBelow(MaxUint256)) !== true || (await isBelow(0n)) !== false)
    throw new Error(`there is no CheckBalanceLow at ${getAddress(address)}`);
}

/** Checks both contracts and the key before anything is sent. With no key it can only inspect. */
export async function openDrippie(provider, address, { check, threshold, amount, interval }, ownerKey) {
  const signer = ownerKey && new Wallet(ownerKey, provider);
  const drippie = new Contract(address, DRIPPIE_ABI, signer ?? provider);
  const owner = (await orNull(drippie.drips(''))) && (await orNull(drippie.owner()));
  if (!owner) throw new Error(`there is no Drippie at ${getAddress(address)}`);
  if (signer && signer.address !== owner)
    throw new Error(`the Drippie's owner is ${owner}, and the key is that of ${signer.address}`);
  await verifyCheck(provider, check);

  return {
    /** The `steps` that a wallet's drip still needs, or the `problem` that no step mends. */
    async inspect(wallet) {
      const name = dripNameOf(wallet.toLowerCase());
      const actions = [{ target: wallet, data: '0x', value: amount }];
      const checkparams = balanceBelow(wallet, threshold);
      const config = { reentrant: false, interval, dripcheck: check, checkparams, actions };
      const found = await drippie.drips(name);
      if (found.status === NONE) return { name, config, steps: ['create', 'activate'] };
      if (found.status === ARCHIVED) return { name, problem: 'is archived, and Drippie never frees a name' };
      if (encoded(found.config.toArray(true)) !== encoded(config))
        return { name, problem: 'exists with other terms, and Drippie cannot change a drip' };
      return { name, steps: found.status === PAUSED ? ['activate'] : [] };
    },
    async perform({ name, config, steps }) {
      for (const step of steps) {
        const sent = await (step === 'create' ? drippie.create(name, config) : drippie.status(name, ACTIVE));
        await sent.wait(1, MINED_WITHIN_MS);
      }
    },
  };
}
