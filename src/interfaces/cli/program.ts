import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';
import type { Period } from '../../application/money-book.js';
import { ROUTER_VARIANTS } from '../../domain/cctp/xreserve.js';
import { VERSION } from '../version.js';
import { type ExitWith, numberIn } from './arguments.js';
import type { DecodeOptions } from './decode.js';
import { addHyperlaneCommands, type HyperlaneCommands } from './hyperlane/commands.js';
import { addInteropCommands, type InteropCommands } from './interop/commands.js';
import { addSelftestCommand, type SelftestCommands } from './selftest/command.js';

/** Each command resolves to the exit code of the process. */
export interface Commands extends HyperlaneCommands, InteropCommands, SelftestCommands {
  serve(): Promise<number>;
  doctor(): Promise<number>;
  migrate(): Promise<number>;
  status(hash: string): Promise<number>;
  report(period: Period): Promise<number>;
  demo(name: DemoName): Promise<number>;
  serveDemo(options: BackendOptions): Promise<number>;
  decode(hex: string, options: DecodeOptions): Promise<number>;
}

export async function runProgram(argv: string[], commands: Commands): Promise<number> {
  let exitCode = 0;
  const program = createProgram(commands, async (command) => void (exitCode = await command));
  await program.parseAsync(argv.length > 0 ? argv : ['serve'], { from: 'user' });
  return exitCode;
}

export function createProgram(commands: Commands, exitWith: ExitWith): Command {
  const program = new Command('xrelay')
    .description(
      'Delivers USDC transfers over CCTP, relays OP interop messages and indexes Hyperlane. With no command, it serves.',
    )
    .version(VERSION)
    .showHelpAfterError('(see xrelay --help)');

  program
    .command('serve')
    .description('run the service, configured by environment variables and ./.env')
    .action(() => exitWith(commands.serve()));
  addDemoOptions(program.command('demo'))
    .description('run the service on local chains, and check what it does against them')
    .action((name: DemoName, _options, command: Command) => {
      const backend = backendOptions(name, command);
      return exitWith(backend ? commands.serveDemo(backend) : commands.demo(name));
    });
  program
    .command('doctor')
    .description('check every dependency, and say how to mend what is wrong')
    .action(() => exitWith(commands.doctor()));
  addSelftestCommand(program, commands, exitWith);
  program
    .command('status')
    .description('say why a job is where it is, and the next step')
    .argument('<hash>', "the burn's hash, or anything else that the console's search takes")
    .action((hash: string) => exitWith(commands.status(hash.trim())));
  program
    .command('migrate')
    .description('bring the database schema up to date, as every start does')
    .action(() => exitWith(commands.migrate()));
  program
    .command('report')
    .description('print a CSV of gas paid, fees earned and operator-routed money')
    .requiredOption('--from <date>', 'the first UTC day, or a time with its zone', readTime('start'))
    .requiredOption('--to <date>', 'the last UTC day, or a time that is left out', readTime('end'))
    .action((period: Period, command: Command) => {
      if (period.from >= period.to) command.error('error: --from must be before --to');
      return exitWith(commands.report(period));
    });
  program
    .command('decode')
    .description('print every field of a CCTP v2 message')
    .argument('<hex>', 'the message')
    .option('--attestation <hex>', 'also print who signed it')
    .option('--json', 'print JSON')
    .action((hex: string, options: DecodeOptions) => exitWith(commands.decode(hex, options)));
  addHyperlaneCommands(program, commands, exitWith);
  addInteropCommands(program, commands, exitWith);

  return program;
}

const DEMO_NAMES = ['cctp', 'hyperlane', 'interop'] as const;
type DemoName = (typeof DEMO_NAMES)[number];

/** The flags of `demo --serve` are typed loosely, as the sandbox that reads them is built apart from the service. */
type BackendOptions = Record<string, unknown>;

const port = numberIn(/^\d+$/, 0, 65_535, 'a port');
const seconds = (min: number, max: number) => numberIn(/^\d*\.?\d+$/, min, max, 'seconds');

function addDemoOptions(command: Command): Command {
  const slowAttestation = new Option('--slow-attestation [seconds]', 'keep each burn waiting for Circle');
  // A script that runs several backends at once may not know of --arbitrum-port, and they must not meet on its default.
  const ethereumPort = new Option('--ethereum-port <port>', "Ethereum's").implies({ arbitrumPort: 0 });
  return command
    .addArgument(new Argument('[name]', 'which demo').choices(DEMO_NAMES).default('cctp'))
    .option('--serve', 'instead, stay up as a backend to develop a front end against')
    .optionsGroup('With --serve:')
    .addOption(new Option('--router <variant>', "the router's ABI").choices(ROUTER_VARIANTS).default('forwarded'))
    .addOption(slowAttestation.preset('60').argParser(seconds(0, 604_800)))
    .option('--fallback', 'have xReserve refuse every deposit; other routes are not affected')
    .option('--hold', 'leave the relayer without gas on every chain, so that transfers wait')
    .option('--block-time <seconds>', 'on every chain; finality takes 8 blocks', seconds(0.1, 60), 1)
    .option('--port <port>', "the API's port; for each, 0 takes a free one", port, 4480)
    .option('--source-port <port>', "the source chain's", port, 4481)
    .addOption(ethereumPort.argParser(port).default(4482))
    .option('--arbitrum-port <port>', "Arbitrum's; a free one if only Ethereum's is given", port, 4485)
    .option('--iris-port <port>', "Iris's", port, 4483)
    .option('--control-port <port>', "the switches'", port, 4484)
    .option('--json', 'print the addresses and keys as one line of JSON');
}

/** Returns the flags of `demo --serve`, or null for a plain demo, which refuses those flags rather than ignore them. */
function backendOptions(name: DemoName, command: Command): BackendOptions | null {
  const { serve, ...options } = command.opts<BackendOptions>();
  if (serve && name !== 'cctp') command.error(`error: the ${name} demo has no --serve`);
  if (serve) return options;
  const stray = command.options.find((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
  if (stray) command.error(`error: option '${stray.flags}' needs --serve`);
  return null;
}

const DAY_MS = 86_400_000;

/** A bare date means a whole UTC day, so a report that ends on a date includes that day. */
const readTime = (edge: 'start' | 'end') => (text: string) => {
  if (z.iso.date().safeParse(text).success) return Date.parse(text) + (edge === 'end' ? DAY_MS : 0);
  if (z.iso.datetime({ offset: true }).safeParse(text).success) return Date.parse(text);
  throw new InvalidArgumentError('Expected a date such as 2026-01-31, or a time such as 2026-01-31T09:00:00Z.');
};
