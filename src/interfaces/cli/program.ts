import { Command } from 'commander';
import { VERSION } from '../version.js';
import type { DecodeOptions } from './decode.js';
import { addDemoOptions, backendOptions, type BackendOptions } from './demo-options.js';

/** Each resolves to its exit code. */
export interface Commands {
  serve(): Promise<number>;
  demo(): Promise<number>;
  serveDemo(options: BackendOptions): Promise<number>;
  decode(hex: string, options: DecodeOptions): Promise<number>;
}

export async function runProgram(argv: string[], commands: Commands): Promise<number> {
  let exitCode = 0;
  const exitWith = async (command: Promise<number>) => void (exitCode = await command);
  const program = new Command('xrelay')
    .description('Relays CCTP transfers to the XReserveRouter on Ethereum. With no command, it serves.')
    .version(VERSION)
    .showHelpAfterError('(see xrelay --help)');

  program
    .command('serve')
    .description('run the service, configured by environment variables and ./.env')
    .action(() => exitWith(commands.serve()));
  addDemoOptions(program.command('demo'))
    .description('relay three burns on local chains, and check the result on chain')
    .action((_options, command: Command) => {
      const backend = backendOptions(command);
      return exitWith(backend ? commands.serveDemo(backend) : commands.demo());
    });
  program
    .command('decode')
    .description('print every field of a CCTP v2 message')
    .argument('<hex>', 'the message')
    .option('--attestation <hex>', 'also print who signed it')
    .option('--json', 'print JSON')
    .action((hex: string, options: DecodeOptions) => exitWith(commands.decode(hex, options)));

  await program.parseAsync(argv.length > 0 ? argv : ['serve'], { from: 'user' });
  return exitCode;
}
