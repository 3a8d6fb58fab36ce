import { type Command, InvalidArgumentError, Option } from 'commander';
import type { SelftestRequest } from '../../../application/cctp/selftest/ports.js';
import { type Hex, toHex } from '../../../domain/hex.js';
import { type ExitWith, numberIn, withoutSecrets } from '../arguments.js';

export interface SelftestOptions extends SelftestRequest {
  url?: string;
  /** The whole run may take this many seconds. */
  timeout: number;
  json?: boolean;
}

export interface SelftestCommands {
  selftest(options: SelftestOptions): Promise<number>;
}

const VARIABLES = `
Variables, which may also be in ./.env or have a _FILE form:
  SELFTEST_PRIVATE_KEY          a key with USDC and gas on the source chain
  SELFTEST_SOURCE_RPC_URL       the source's node, unless --from is given
  SELFTEST_DESTINATION_RPC_URL  the destination's node, unless xrelay.yaml has it
  SELFTEST_API_KEY              a client's key, if the route needs one
  SELFTEST_URL                  in place of --url
  IRIS_API_URL                  by default Circle's, for the source's network

It exits with 0 if it passed, 1 if it failed, 2 if it refused to burn, and 3 if
it was interrupted or timed out.`;

export function addSelftestCommand(program: Command, commands: SelftestCommands, exitWith: ExitWith): void {
  const whole = (min: number, max: number, what: string) => numberIn(/^\d+$/, min, max, what);
  program
    .command('selftest')
    .description('burn a little USDC, follow it through a running service, and check both chains')
    .configureOutput({ outputError: (text, write) => write(withoutSecrets(text)) })
    .option('--url <url>', "the service's address")
    .option('--route <name>', 'the route, if the service has several')
    .option('--from <chain>', 'the source, by its name in xrelay.yaml')
    .option('--to <chain>', "the destination's name, domain or chain id, if the route has several")
    .addOption(new Option('--amount <usdc>', 'how much to burn').argParser(readUsdc).default(1_000_000n, '1'))
    .addOption(new Option('--speed <speed>', 'by default fast, where Circle offers it').choices(['fast', 'standard']))
    .option('--recipient <recipient>', "by default the key's own address; an xreserve route needs a remote one")
    .option('--remote-domain <domain>', "an xreserve route's remote chain", whole(0, 2 ** 32 - 1, 'a domain'))
    .option('--hook-data <hex>', "what the route's wrapper reads, or 0x")
    .option('--finality <blocks>', 'the depth, if the service uses one', whole(0, 1_000_000, 'a number of blocks'))
    .option('--timeout <seconds>', 'for the whole run', whole(1, 604_800, 'seconds'), 7200)
    .option('--resume <hash>', "follow an earlier run's burn, and burn nothing", readHash)
    .option('--allow-mainnet', 'also run on a chain that is not known to be a testnet or local')
    .option('--json', 'print the report as JSON')
    .addHelpText('after', VARIABLES)
    .action((options: SelftestOptions) => exitWith(commands.selftest(options)));
}

function readUsdc(text: string): bigint {
  const [, whole, fraction = ''] = /^(\d{1,9})(?:\.(\d{1,6}))?$/.exec(text) ?? [];
  const units = whole === undefined ? 0n : BigInt(whole + fraction.padEnd(6, '0'));
  if (units === 0n) throw new InvalidArgumentError('Expected USDC above zero, such as 1 or 0.25.');
  return units;
}

function readHash(text: string): Hex {
  const digits = /^(?:0x)?([\da-f]{64})$/i.exec(text.trim())?.[1];
  if (!digits) throw new InvalidArgumentError("Expected the burn's hash, of 64 hex digits.");
  return toHex(`0x${digits}`);
}
