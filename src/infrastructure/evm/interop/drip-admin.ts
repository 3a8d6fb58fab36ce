import { AbiCoder, Contract, isError, MaxUint256, type Provider, type Result, Wallet } from 'ethers';
import type { DripAdmin, DripTerms } from '../../../application/interop/set-up-drips.js';
import { type Address, checksummed, type Hex, ZERO_ADDRESS } from '../../../domain/hex.js';
import { DRIPPIE_ABI } from './evm-interop-chain.js';

const [NONE, PAUSED, ACTIVE, ARCHIVED] = [0n, 1n, 2n, 3n];
const MINED_WITHIN_MS = 120_000;

const balanceBelow = (wallet: Address, wei: bigint) =>
  AbiCoder.defaultAbiCoder().encode(['address', 'uint256'], [wallet, wei]);
const encoded = (config: unknown) => DRIPPIE_ABI.encodeFunctionData('create', ['', config]);

/** Checks both contracts and the key before anything is sent. With no key, the result can only read. */
export async function openDripAdmin(
  provider: Provider,
  address: Address,
  { check, threshold, amount, interval }: DripTerms,
  ownerKey: Hex | undefined,
): Promise<DripAdmin> {
  const signer = ownerKey && new Wallet(ownerKey, provider);
  const drippie = new Contract(address, DRIPPIE_ABI, signer ?? provider);
  const owner = (await probe(drippie, 'drips', '')) && (await probe(drippie, 'owner'));
  if (typeof owner !== 'string') throw new Error(`there is no Drippie at ${checksummed(address)}`);
  if (signer && signer.address !== owner)
    throw new Error(`the Drippie's owner is ${owner}, and the key is that of ${signer.address}`);
  await verifyCheck(provider, check);

  const configFor = (wallet: Address) => ({
    reentrant: false,
    interval,
    dripcheck: check,
    checkparams: balanceBelow(wallet, threshold),
    actions: [{ target: wallet, data: '0x', value: amount }],
  });
  return {
    async stateOf(name, wallet) {
      const found = (await drippie.getFunction('drips').staticCall(name)) as { status: bigint; config: Result };
      if (found.status === NONE) return 'absent';
      if (found.status === ARCHIVED) return 'archived';
      if (encoded(found.config.toArray(true)) !== encoded(configFor(wallet))) return 'other_terms';
      return found.status === PAUSED ? 'paused' : 'active';
    },
    async perform(step, name, wallet) {
      const sent = await (step === 'create'
        ? drippie.getFunction('create').send(name, configFor(wallet))
        : drippie.getFunction('status').send(name, ACTIVE));
      await sent.wait(1, MINED_WITHIN_MS);
    },
  };
}

/** A drip cannot be changed, so a wrong check contract would use up a wallet's name for good. */
async function verifyCheck(provider: Provider, address: Address): Promise<void> {
  const contract = new Contract(address, ['function check(bytes) view returns (bool)'], provider);
  const isBelow = (wei: bigint) => probe(contract, 'check', balanceBelow(ZERO_ADDRESS, wei));
  if ((await isBelow(MaxUint256)) !== true || (await isBelow(0n)) !== false)
    throw new Error(`there is no CheckBalanceLow at ${checksummed(address)}`);
}

/** Makes a call that only the right kind of contract answers, and gives null for another. A node's failure is thrown. */
async function probe(contract: Contract, method: string, ...args: unknown[]): Promise<unknown> {
  try {
    return await contract.getFunction(method).staticCall(...args);
  } catch (error) {
    if (isError(error, 'BAD_DATA') || isError(error, 'CALL_EXCEPTION')) return null;
    throw error;
  }
}
