import { Misconfigured } from '../../application/errors.js';
import type { Signer } from '../../application/sending/signer.js';
import { checksummed } from '../../domain/hex.js';
import type { InteropConfig } from '../config/chain-config.js';
import { loadSigners } from './load-signers.js';

export type InteropSigners = Record<'relay' | 'claim', Signer[]>;

type KeySettings = Pick<
  InteropConfig,
  `${keyof InteropSigners}${'Keys' | 'Keystores' | 'KmsKeyIds'}` | 'keystorePassword' | 'kmsTimeoutMs'
>;

/** Loads the signers of both pools. Throws Misconfigured if one cannot be used, or if a key is in both. */
export async function loadInteropSigners(config: KeySettings): Promise<InteropSigners> {
  const load = (pool: keyof InteropSigners) =>
    loadSigners(
      {
        // Version 0.1.0 starts with a private key that is listed twice in one pool.
        privateKeys: [...new Set(config[`${pool}Keys`])],
        keystores: { paths: config[`${pool}Keystores`] ?? [], password: config.keystorePassword ?? '' },
        kms: { keyIds: config[`${pool}KmsKeyIds`] ?? [], timeoutMs: config.kmsTimeoutMs },
      },
      { keystore: `interop.${pool}Keystores`, password: 'interop.keystorePassword', kms: `interop.${pool}KmsKeyIds` },
    );
  const [relay, claim] = [await load('relay'), await load('claim')];
  const shared = claim.find(({ address }) => relay.some((other) => other.address === address));
  if (shared) {
    const wallet = checksummed(shared.address);
    throw new Misconfigured(`interop: the key of ${wallet} both relays and claims: the two pools must not share one`);
  }
  return { relay, claim };
}
