import { formatEther } from 'ethers';
import { messageOf } from '../../../application/errors.js';
import { type DripStep, setUpDrip } from '../../../application/interop/set-up-drips.js';
import type { Address, Hex } from '../../../domain/hex.js';
import { ConfigError } from '../../../infrastructure/config/config-error.js';
import { type Environment, readEnvironment, readValue } from '../../../infrastructure/config/environment.js';
import type { ConfigFile } from '../../../infrastructure/config/file-schema.js';
import { readConfigFile } from '../../../infrastructure/config/read-config-file.js';
import { privateKeys } from '../../../infrastructure/config/value-types.js';
import { openDripAdmin } from '../../../infrastructure/evm/interop/drip-admin.js';
import { connectProvider, explainFailure } from '../../../infrastructure/evm/interop/owner-provider.js';
import { loadInteropSigners } from '../../../infrastructure/signers/interop-signers.js';
import { withoutSecrets } from '../../../interfaces/cli/arguments.js';
import { type DripsRequest, OWNER_KEY } from '../../../interfaces/cli/interop/commands.js';

const KMS_TIMEOUT_MS = 10_000;

interface DripChain {
  name: string;
  chainId: number;
  rpc: string[];
  drippie: Address;
}

interface Accounts {
  wallets: Address[];
  ownerKey: Hex | undefined;
}

export async function drips(request: DripsRequest): Promise<number> {
  try {
    const environment = readEnvironment(process.env);
    const file = readConfigFile(environment);
    if (!file.interop)
      throw new ConfigError(['no interop section was found in xrelay.yaml, or the file at CONFIG_FILE']);
    const chains = chainsWithDrippie(file, request.chain);
    const accounts = { ownerKey: readOwnerKey(environment, request), wallets: await walletAddresses(file.interop) };

    let exitCode = 0;
    for (const chain of chains) {
      // One chain's trouble does not keep the others from their drips.
      const isReady = await setUpChain(chain, accounts, request).catch((error: unknown) => {
        console.error(`${chain.name}: ${withoutSecrets(explainFailure(error))}`);
        return false;
      });
      if (!isReady) exitCode = 1;
    }
    return exitCode;
  } catch (error) {
    console.error(withoutSecrets(messageOf(error)));
    return 1;
  }
}

async function walletAddresses({ relayKeys = [], claimKeys = [], ...others }: NonNullable<ConfigFile['interop']>) {
  const { relay, claim } = await loadInteropSigners({ ...others, relayKeys, claimKeys, kmsTimeoutMs: KMS_TIMEOUT_MS });
  return [...relay, ...claim].map(({ address }) => address);
}

function chainsWithDrippie({ chains }: ConfigFile, only: string | undefined): DripChain[] {
  const chosen = Object.entries(chains).flatMap(([name, { chainId, rpc, interop }]) =>
    interop?.drippie && (only ?? name) === name ? { name, chainId, rpc, drippie: interop.drippie } : [],
  );
  if (chosen.length === 0) throw new ConfigError([`no chain${only ? ` named ${only}` : ''} has interop.drippie`]);
  return chosen;
}

function readOwnerKey(environment: Environment, { dryRun }: DripsRequest): Hex | undefined {
  const text = readValue(environment, OWNER_KEY, true);
  if (text === undefined && dryRun) return undefined;
  if (text === undefined) throw new ConfigError([`Missing required env var: ${OWNER_KEY}`]);
  const keys = privateKeys.safeParse(text).data;
  if (keys?.length !== 1) throw new ConfigError([`${OWNER_KEY}: expected one private key of 64 hex digits`]);
  return keys[0];
}

/** Resolves to false if a wallet's drip has a problem that the command cannot mend. */
async function setUpChain(chain: DripChain, { wallets, ownerKey }: Accounts, request: DripsRequest): Promise<boolean> {
  const { dryRun = false, amount } = request;
  const provider = await connectProvider(chain);
  try {
    const admin = await openDripAdmin(provider, chain.drippie, request, ownerKey);
    let isReady = true;
    for (const wallet of wallets) {
      const drip = await setUpDrip(admin, wallet, dryRun);
      if ('steps' in drip) console.log(`${chain.name}: ${describeSteps(drip.name, drip.steps, dryRun)}`);
      else {
        console.error(`${chain.name}: ${drip.name} ${drip.problem}`);
        isReady = false;
      }
    }
    const balance = await provider.getBalance(chain.drippie);
    if (balance < amount)
      console.error(`${chain.name}: the Drippie holds ${formatEther(balance)} ETH, less than one drip: send it more`);
    return isReady;
  } finally {
    provider.destroy();
  }
}

function describeSteps(drip: string, steps: DripStep[], dryRun: boolean): string {
  if (steps.length === 0) return `${drip} is already active`;
  return dryRun ? `would ${steps.join(' and ')} ${drip}` : `${steps.map((step) => `${step}d`).join(' and ')} ${drip}`;
}
