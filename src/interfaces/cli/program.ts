import { Command } from 'commander';
import type { Period } from '../../application/money-book.js';
import { VERSION } from '../version.js';
import type { DecodeOptions } from './decode.js';
import { addDemoOptions, backendOptions, type BackendOptions, type DemoName } from './demo-options.js';
import { readTime } from './read-time.js';

/** Each resolves to its exit code. */
export interface Commands {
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

export function createProgram(commands: Commands, exitWith: (command: Promise<number>) => Promise<void>): Command {
  const program = new Command('xrelay')
    .description('Relays CCTP transfers to the XReserveRouter on Ethereum. With no command, it serves.')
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

  return program;
}
