import { type Command, InvalidArgumentError, Option } from 'commander';
import type { MessageFilter } from '../../../application/hyperlane/compare-messages.js';
import { isEnvironment, type Wave, WAVES } from '../../../domain/hyperlane/rollout.js';
import { addGroup, type ExitWith, numberIn } from '../arguments.js';
import type { ShovelEndpoints } from './shovel-format.js';

export interface ConfigRequest {
  /** These are names of chains and of environments. */
  names: string[];
  /** This folder is read in place of the built-in registry. */
  registry?: string;
  output: { format: 'xrelay' } | { format: 'shovel'; endpoints: ShovelEndpoints };
}

/** `ours` and `theirs` are the names of the variables that hold the databases' URLs. */
export type CompareRequest = MessageFilter & { ours: string; theirs: string; examples: number };

export interface HyperlaneCommands {
  hyperlaneConfig(request: ConfigRequest): Promise<number>;
  hyperlaneCompare(request: CompareRequest): Promise<number>;
}

export const COMPARE_EXIT = { same: 0, different: 1, notCompared: 2 };

export function addHyperlaneCommands(program: Command, commands: HyperlaneCommands, exitWith: ExitWith): void {
  const hyperlane = addGroup(program, 'hyperlane', "write the Hyperlane index's configuration, or compare the index");
  hyperlane
    .command('config')
    .description("print the configuration that indexes these chains, from Hyperlane's registry")
    .argument('[chain...]', "the registry's names, such as base, or the environment mainnet3 or testnet4")
    .addOption(new Option('--wave <number>', 'the chains that run in this wave').choices(Object.keys(WAVES)))
    .option('--registry <folder>', 'read this clone or npm package of the registry, not the built-in extract')
    .addOption(
      new Option('--format <format>', "xrelay.yaml, or Shovel's JSON").choices(['xrelay', 'shovel']).default('xrelay'),
    )
    .optionsGroup('With --format shovel:')
    .option('--urls <count>', 'RPC URLs for each chain: 3 for a wave or an environment, else 1', urlCount)
    .option('--ws', 'give each chain a ws_url, as a wave or an environment does')
    .option('--no-ws', 'give no chain a ws_url')
    .action((names: string[], _options, command: Command) =>
      exitWith(commands.hyperlaneConfig(configRequest(names, command))),
    );
  hyperlane
    .command('compare')
    .description("compare message_view with another database's; exits 1 if they differ, and 2 if it cannot tell")
    .option('--ours <variable>', "the variable that holds xrelay's database URL", 'DATABASE_URL')
    .option('--theirs <variable>', 'the variable that holds the other', 'OTHER_DATABASE_URL')
    .option('--origin <chain ids>', 'only messages from these chains, separated by commas', chainIds)
    .option('--destination <chain ids>', 'only messages to these chains', chainIds)
    .option('--from <time>', 'only messages sent at or after this time', utc)
    .option('--to <time>', 'only messages sent before this time', utc)
    .option('--examples <count>', 'how many messages to list for each kind of difference', wholeNumber, 10)
    // Commander exits with 1 on a bad argument, which would say that the databases differ.
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : COMPARE_EXIT.notCompared))
    .action((request: CompareRequest) => exitWith(commands.hyperlaneCompare(request)));
}

type ConfigFlags = Partial<ShovelEndpoints> & { wave?: Wave; registry?: string; format: 'xrelay' | 'shovel' };

function configRequest(given: string[], command: Command): ConfigRequest {
  const { wave, registry, format, urls, ws } = command.opts<ConfigFlags>();
  const names = [...(wave ? WAVES[wave] : []), ...given];
  if (names.length === 0) command.error('error: name a chain, mainnet3 or testnet4, or give --wave');
  if (format === 'xrelay') {
    if (urls !== undefined || ws !== undefined) command.error('error: --urls, --ws and --no-ws need --format shovel');
    return { names, registry, output: { format } };
  }
  // Shovel exits on a variable that is unset, and a set-up that names its chains may export only one URL for each.
  const isRollout = wave !== undefined || given.some(isEnvironment);
  const endpoints = { urls: urls ?? (isRollout ? 3 : 1), ws: ws ?? isRollout };
  return { names, registry, output: { format, endpoints } };
}

const urlCount = numberIn(/^\d+$/, 1, 10, 'a whole number');
const wholeNumber = numberIn(/^\d+$/, 0, Number.MAX_SAFE_INTEGER, 'a whole number');

const chainIds = (text: string, earlier: number[] = []) => [...earlier, ...text.split(',').map(wholeNumber)];

/** The view's times are in UTC with no zone, and PostgreSQL would drop an offset without applying it. */
function utc(text: string): string {
  if (/^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?Z?)?$/.test(text)) return text;
  throw new InvalidArgumentError('Expected a time in UTC, such as 2026-03-01 or 2026-03-01T12:00Z.');
}
