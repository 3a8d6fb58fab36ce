import { Option, program } from 'commander';
import { readChains, REGISTRY } from './hyperlane/registry.js';
import { shovelConfig } from './hyperlane/shovel-format.js';
import { xrelayConfig } from './hyperlane/xrelay-format.js';

const FORMATS = { xrelay: xrelayConfig, shovel: shovelConfig };

program
  .description(`Print the configuration that indexes these chains, from ${REGISTRY}`)
  .argument('<chain...>', "the registry's names, such as base or sepolia")
  .addOption(
    new Option('--format <format>', "xrelay.yaml, or Shovel's JSON").choices(Object.keys(FORMATS)).default('xrelay'),
  )
  .parse();

const chains = await readChains(program.args).catch((error) => program.error(error.message));
for (const { name, disabled, startBlock, hyperlane } of chains) {
  if (disabled) console.error(`${name}: the registry marks it as disabled`);
  if (startBlock === 0) console.error(`${name}: the registry has no first block, so history is read from the genesis`);
  if (!hyperlane.interchainGasPaymaster)
    console.error(`${name}: the registry has no paymaster, so no payment is indexed`);
}
process.stdout.write(FORMATS[program.opts().format](chains));
