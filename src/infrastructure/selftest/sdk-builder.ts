import type { BuildOptions, Call, SelftestPorts } from '../../application/cctp/selftest/ports.js';
import { type Hex, toHex } from '../../domain/hex.js';

type Builder = (quote: unknown, options: BuildOptions) => { approve: Call; burn: Call; hookData: Hex };

/**
 * Builds the burn with the SDK that this package ships, so that a run also proves what front ends use. The SDK is built
 * apart from the service, so it is found by the package's own name and typed here.
 */
export const buildWithSdk: SelftestPorts['build'] = async ({ kind, served }, options) => {
  const sdk = (await import(import.meta.resolve('xrelay/sdk'))) as Record<'buildDeposit' | 'buildTransfer', Builder>;
  const built = (kind === 'xreserve' ? sdk.buildDeposit : sdk.buildTransfer)(served, options);
  return { ...built, hookData: toHex(built.hookData) };
};
