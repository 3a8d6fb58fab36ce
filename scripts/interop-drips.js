import { InvalidArgumentError, program } from 'commander';
import { computeAddress, formatEther } from 'ethers';
import { ConfigError } from '#dist/infrastructure/config/config-error.js';
import { readEnvironment, readValue } from '#dist/infrastructure/config/environment.js';
import { readConfigFile } from '#dist/infrastructure/config/read-config-file.js';
import * as is from '#dist/infrastructure/config/value-types.js';
import { connect, explain } from './interop/connect.js';
import { openDrippie } from './interop/drippie.js';

const OWNER_KEY = 'DRIPPIE_OWNER_KEY';

const as = (type) => (text) => {
  const { data, error } = type.safeParse(text);
  if (error) throw new InvalidArgumentError(`${error.issues[0].message.replace(/^e/, 'E')}.`);
  return data;
};
const ether = as(is.decimal(18, 1n));

program
  .description(
    'Create and activate a drip for every relay and claim wallet, on each chain of xrelay.yaml that has a drippie. ' +
      `The key of the Drippie's owner is read from ${OWNER_KEY} or ${OWNER_KEY}_FILE. It is safe to run again.`,
  )
  .requiredOption('--check <address>', 'the CheckBalanceLow contract', as(is.address))
  .requiredOption('--threshold <eth>', 'a wallet with less than this is topped up', ether)
  .requiredOption('--amount <eth>', 'what one drip sends', ether)
  .option('--interval <seconds>', 'the least time between drips to one wallet', as(is.integer(1, 2 ** 32)), 3600)
  .option('--chain <name>', 'only this chain, where its check contract or terms differ')
  .option('--dry-run', 'say what would be done, and send nothing; it needs no key')
  .parse();
const { chain: only, dryRun, ...terms } = program.opts();

function readSettings() {
  const environment = readEnvironment(process.env);
  const { chains, interop } = readConfigFile(environment);
  if (!interop) throw new ConfigError(['no interop section was found in xrelay.yaml, or the file at CONFIG_FILE']);
  const chosen = Object.entries(chains).filter(([name, chain]) => chain.interop?.drippie && (only ?? name) === name);
  if (chosen.length === 0) throw new ConfigError([`no chain${only ? ` named ${only}` : ''} has interop.drippie`]);

  const text = readValue(environment, OWNER_KEY, true);
  if (text === undefined && !dryRun) throw new ConfigError([`Missing required env var: ${OWNER_KEY}`]);
  const keys = is.privateKeys.safeParse(text).data;
  if (text !== undefined && keys?.length !== 1)
    throw new ConfigError([`${OWNER_KEY}: expected one private key of 64 hex digits`]);
  const wallets = [...interop.relayKeys, ...(interop.claimKeys ?? [])].map((key) => computeAddress(key));
  return { chains: chosen, wallets: new Set(wallets), ownerKey: keys?.[0] };
}

function fail(where, error) {
  console.error(`${where}: ${explain(error)}`);
  process.exitCode = 1;
}

async function setUp(name, chain, { wallets, ownerKey }) {
  const provider = await connect(chain);
  try {
    const drippie = await openDrippie(provider, chain.interop.drippie, terms, ownerKey);
    for (const wallet of wallets) {
      const drip = await drippie.inspect(wallet);
      if (drip.problem) fail(name, new Error(`${drip.name} ${drip.problem}`));
      else if (drip.steps.length === 0) console.log(`${name}: ${drip.name} is already active`);
      else if (dryRun) console.log(`${name}: would ${drip.steps.join(' and ')} ${drip.name}`);
      else {
        await drippie.perform(drip);
        console.log(`${name}: ${drip.steps.map((step) => `${step}d`).join(' and ')} ${drip.name}`);
      }
    }
    const balance = await provider.getBalance(chain.interop.drippie);
    if (balance < terms.amount)
      console.error(`${name}: the Drippie holds ${formatEther(balance)} ETH, less than one drip: send it more`);
  } finally {
    provider.destroy();
  }
}

let settings;
try {
  settings = readSettings();
} catch (error) {
  program.error(error.message);
}
// One chain's trouble does not keep the others from their drips.
for (const [name, chain] of settings.chains) await setUp(name, chain, settings).catch((error) => fail(name, error));
