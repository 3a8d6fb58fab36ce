import { type Command, InvalidArgumentError } from 'commander';
import type { DripTerms } from '../../../application/interop/set-up-drips.js';
import { type Address, readAddress } from '../../../domain/hex.js';
import { addGroup, type ExitWith, numberIn } from '../arguments.js';

export type DripsRequest = DripTerms & { chain?: string; dryRun?: boolean };

export interface InteropCommands {
  interopDrips(request: DripsRequest): Promise<number>;
}

export const OWNER_KEY = 'DRIPPIE_OWNER_KEY';

export function addInteropCommands(program: Command, commands: InteropCommands, exitWith: ExitWith): void {
  addGroup(program, 'interop', 'set up what the OP interop lane needs on chain')
    .command('drips')
    .summary('give every relay and claim wallet a drip that tops it up')
    .description(
      'Create and activate a drip for every relay and claim wallet, on each chain of xrelay.yaml that has a drippie. ' +
        `The key of the Drippie's owner is read from ${OWNER_KEY} or ${OWNER_KEY}_FILE. It is safe to run again.`,
    )
    .requiredOption('--check <address>', 'the CheckBalanceLow contract', address)
    .requiredOption('--threshold <eth>', 'a wallet with less than this is topped up', wei)
    .requiredOption('--amount <eth>', 'what one drip sends', wei)
    .option('--interval <seconds>', 'the least time between drips to one wallet', seconds, 3600)
    .option('--chain <name>', 'only this chain, where its check contract or terms differ')
    .option('--dry-run', 'say what would be done, and send nothing; it needs no key')
    .action((request: DripsRequest) => exitWith(commands.interopDrips(request)));
}

const seconds = numberIn(/^\d+$/, 1, 2 ** 32, 'a whole number');

function address(text: string): Address {
  const read = readAddress(text);
  if (read) return read;
  throw new InvalidArgumentError(
    'Expected a non-zero address: 0x and 40 hex digits, with a right checksum if in mixed case.',
  );
}

function wei(ether: string): bigint {
  const [, whole = '0', fraction = ''] = /^(\d{1,30})(?:\.(\d{1,18}))?$/.exec(ether) ?? [];
  const amount = BigInt(whole + fraction.padEnd(18, '0'));
  if (amount > 0n) return amount;
  throw new InvalidArgumentError('Expected a number above zero such as 1.5, with at most 18 decimals.');
}
