import { InvalidArgumentError, program } from 'commander';
import { compareMessages } from './hyperlane/compare-messages.js';
import { readMessages } from './hyperlane/read-messages.js';

const [DIFFERENT, NOT_COMPARED] = [1, 2];

function wholeNumber(text) {
  if (!/^\d{1,16}$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}

const chainIds = (text, earlier = []) => [...earlier, ...text.split(',').map(wholeNumber)];

/** The view's times are in UTC with no zone, and PostgreSQL would drop an offset without applying it. */
function utc(text) {
  if (!/^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?Z?)?$/.test(text))
    throw new InvalidArgumentError('Expected a time in UTC, such as 2026-03-01 or 2026-03-01T12:00Z.');
  return text;
}

program
  .description(
    "Compare xrelay's message_view with another database's. Exits 1 if they differ, and 2 if it cannot tell.",
  )
  .option('--ours <variable>', "the variable that holds xrelay's database URL", 'DATABASE_URL')
  .option('--theirs <variable>', 'the variable that holds the other', 'OTHER_DATABASE_URL')
  .option('--origin <chain ids>', 'only messages from these chains, separated by commas', chainIds)
  .option('--destination <chain ids>', 'only messages to these chains', chainIds)
  .option('--from <time>', 'only messages sent at or after this time', utc)
  .option('--to <time>', 'only messages sent before this time', utc)
  .option('--examples <count>', 'how many messages to list for each kind of difference', wholeNumber, 10)
  .exitOverride(({ exitCode }) => process.exit(exitCode && NOT_COMPARED))
  .parse();

const options = program.opts();
const [ourRows, theirRows] = [options.ours, options.theirs].map((variable) => readMessages(variable, options));
const { ours, theirs, differences } = await compareMessages(ourRows, theirRows, options.examples).catch((error) =>
  program.error(error.message),
);
// A mistyped chain id must not pass for agreement.
if (ours.messages + theirs.messages === 0) program.error('Neither database has such a message: nothing was compared');

const row = (name, ...cells) => console.log(name.padEnd(12) + cells.map((cell) => ` ${cell}`.padStart(26)).join(''));
row('', 'ours', 'theirs');
for (const name of Object.keys(ours)) row(name, ours[name], theirs[name]);
const found = Object.entries(differences).filter(([, { count }]) => count > 0);
for (const [kind, { count, examples }] of found) console.log([`\n${kind}: ${count}`, ...examples].join('\n  '));
if (found.length === 0) console.log('\nNo difference');
else process.exitCode = DIFFERENT;
