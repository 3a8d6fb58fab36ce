import type { CctpConfig } from './cctp-config.js';
import type { Entry } from './chain-config.js';
import { type Environment, isSetInEitherForm } from './environment.js';
import { type LaneKey, laneValue } from './file-schema.js';
import type { LoadedFile } from './read-config-file.js';
import { VARIABLE_GROUPS, type VariableName, type Variables } from './variables.js';

const namesIn = <Name extends VariableName>(group: Record<Name, unknown>) => Object.keys(group) as Name[];

const CCTP_ONLY: VariableName[] = [
  ...namesIn(VARIABLE_GROUPS.network).filter((name) => name !== 'IS_TESTNET'),
  ...namesIn(VARIABLE_GROUPS.wallets),
  ...namesIn(VARIABLE_GROUPS.attestation),
  ...namesIn(VARIABLE_GROUPS.spending),
  'DB_PATH',
  'MAX_OPEN_JOBS',
  'MAX_EVENT_STREAMS',
  'REQUIRE_API_KEY',
  'WEBHOOK_URL',
  'WEBHOOK_SECRET',
  'ETHEREUM_SEND_RPC_URL',
  'MAX_RETRIES',
];

const SENDER_ONLY: VariableName[] = [
  'MAX_IN_FLIGHT_PER_WALLET',
  'CONFIRMATIONS',
  'FEE_BUMP_AFTER_MS',
  'REBROADCAST_AFTER_MS',
  'MAX_FEE_PER_GAS_GWEI',
];

/** An operator who sets one of these for interop would believe in a protection that is not there. */
const NO_GUARD_FOR_INTEROP: [VariableName, string][] = [
  ['DAILY_GAS_BUDGET_ETH', 'interop would spend with no budget. Use chains.<name>.interop.dailyBudget'],
  ['ETHEREUM_SEND_RPC_URL', 'interop would send in public. Use chains.<name>.sending.rpc'],
];

/** These variables guard only Ethereum. Each is listed with the key that does the same for another chain. */
const ETHEREUM_GUARDS: [VariableName, string][] = [
  ['DAILY_GAS_BUDGET_ETH', 'sending.dailyBudget'],
  ['ETHEREUM_SEND_RPC_URL', 'sending.rpc'],
];

/**
 * Finds the settings that nothing would read. One that promises to guard money or privacy is refused. The others get
 * a warning, because a harmless configuration that started an earlier release must still start.
 */
export function idleSettings(
  env: Variables,
  file: LoadedFile,
  cctp: CctpConfig | null,
  environment: Environment,
  laneKeys: LaneKey[],
) {
  const hasSendingLane = (chain: Entry) =>
    chain.interop !== undefined || laneKeys.some((key) => key.sends && laneValue(chain, key) !== undefined);
  // A variable that the file names is read there, whatever its usual meaning.
  const isSet = (name: VariableName) => isSetInEitherForm(environment, name) && !file.uses.includes(name);
  const destinationIds = cctp?.destinations.map(({ chainId }) => chainId) ?? [];
  const refusals: string[] = [];
  const warnings: string[] = [];
  const idle = (names: string[], reason: string) => {
    if (names.length > 0)
      warnings.push(`${names.join(', ')} ${names.length > 1 ? 'have' : 'has'} no effect: ${reason}`);
  };

  if (cctp) {
    if (!cctp.ethereum) {
      idle((['ETHEREUM_RPC_URL', 'CHAIN_ID'] as const).filter(isSet), 'no route leads to Ethereum');
      for (const [name, key] of ETHEREUM_GUARDS) {
        if (isSet(name))
          refusals.push(`${name} is only for Ethereum, and no route leads there. Use chains.<name>.${key}`);
      }
    }
    const routers = cctp.settings.serving.routes.filter(({ kind }) => kind === 'xreserve');
    if (routers.length === 0) {
      idle(
        (['RELAY_FEE', 'FALLBACK_HOLD_MS', 'XRESERVE_API_URL'] as const).filter(isSet),
        'no route is of kind xreserve',
      );
      if (env.RELAY_FEE_REQUIRED)
        refusals.push('RELAY_FEE_REQUIRED would guard nothing: only a route of kind xreserve pays a fee');
    }
    if (env.RELAY_FEE_PRICE_FEED && !routers.some(({ chainId }) => chainId === cctp.ethereum?.rpc.chainId)) {
      refusals.push(
        "RELAY_FEE_PRICE_FEED is only for a router on Ethereum, and there is none. Use a route's fee.priceFeed",
      );
    }
    if (!routers.some(({ policy }) => policy.fee.priceFeed)) {
      idle(
        (['RELAY_FEE_MARKUP_PERCENT', 'RELAY_FEE_PRICE_MAX_AGE_MS'] as const).filter(isSet),
        'there is no price feed',
      );
    }
    if (!env.WEBHOOK_URL) idle((['WEBHOOK_SECRET'] as const).filter(isSet), 'WEBHOOK_URL is not set');
    if (!env.RELAYER_KEYSTORE)
      idle((['RELAYER_KEYSTORE_PASSWORD'] as const).filter(isSet), 'RELAYER_KEYSTORE is not set');
  } else {
    idle(CCTP_ONLY.filter(isSet), 'the CCTP lane is off');
    if (!Object.values(file.chains).some(hasSendingLane)) idle(SENDER_ONLY.filter(isSet), 'no lane sends');
    for (const [name, harm] of file.interop ? NO_GUARD_FOR_INTEROP : []) {
      if (isSet(name)) refusals.push(`${name} is only for the CCTP lane, which is off: ${harm}`);
    }
  }
  if (env.DATABASE_URL && isSet('DATA_DIR')) idle(['DATA_DIR'], 'DATABASE_URL is set');
  if (env.SCRAPER_DATABASE_URL && env.SCRAPER_DATABASE_URL === env.DATABASE_URL)
    refusals.push("SCRAPER_DATABASE_URL is the same as DATABASE_URL, but must name the scraper's own database");
  if (!Object.values(file.chains).some(({ hyperlane }) => hyperlane))
    idle((['SCRAPER_DATABASE_URL'] as const).filter(isSet), 'no chain has a `hyperlane` key');

  for (const [name, chain] of Object.entries(file.chains)) {
    const { chainId, sending } = chain;
    if (chain.hyperlane?.cutOver === false && !env.SCRAPER_DATABASE_URL) {
      const place = file.locate('chains', name, 'hyperlane', 'cutOver');
      refusals.push(`${place}: false needs SCRAPER_DATABASE_URL, or the index would still answer for this chain`);
    }
    if (chain.cctp?.discover && !env.ROUTER_ADDRESS) {
      idle([`chains.${name}.cctp.discover`], 'it is for ROUTER_ADDRESS. A route has a `discover` of its own');
    }
    if (!sending || destinationIds.includes(chainId)) continue;
    if (sending.dailyBudget !== undefined) {
      const instead = chain.interop ? `. Use chains.${name}.interop.dailyBudget` : '';
      refusals.push(
        `${file.locate('chains', name, 'sending', 'dailyBudget')}: it is for CCTP, and no route leads here${instead}`,
      );
    }
    if (hasSendingLane(chain)) continue;
    const reason = `nothing is sent on chain ${chainId}${cctp ? `, and CCTP sends on chain ${destinationIds.join(', ')}` : ''}`;
    for (const guard of ['rpc', 'maxFeePerGasGwei'] as const) {
      if (sending[guard]) refusals.push(`chains.${name}.sending.${guard} would not be used: ${reason}`);
    }
    idle([`chains.${name}.sending`], reason);
  }

  const has = (contract: 'gasTank' | 'drippie') =>
    Object.values(file.chains).some(({ interop }) => interop?.[contract]);
  if (!has('drippie')) {
    if (file.interop?.topUpIntervalMs) idle(['interop.topUpIntervalMs'], 'no chain has a drippie');
    const claimers = (['claimKeys', 'claimKeystores', 'claimKmsKeyIds'] as const).filter((key) => file.interop?.[key]);
    if (!has('gasTank'))
      idle(
        claimers.map((key) => `interop.${key}`),
        'no chain has a gasTank or a drippie',
      );
  }
  if (file.interop?.keystorePassword && !(file.interop.relayKeystores ?? file.interop.claimKeystores))
    idle(['interop.keystorePassword'], 'the lane has no keystore');
  return { refusals, warnings };
}
