import { messageOf } from '../../../application/errors.js';
import { compareMessages } from '../../../application/hyperlane/compare-messages.js';
import { type Environment, readEnvironment, readValue } from '../../../infrastructure/config/environment.js';
import { parseDatabaseUrl } from '../../../infrastructure/postgres/database-url.js';
import { readMessageSnapshot } from '../../../infrastructure/postgres/hyperlane/message-snapshot.js';
import { withoutSecrets } from '../../../interfaces/cli/arguments.js';
import { COMPARE_EXIT, type CompareRequest } from '../../../interfaces/cli/hyperlane/commands.js';
import { formatComparison } from '../../../interfaces/cli/hyperlane/printouts.js';

export async function compare({ ours, theirs, examples, ...filter }: CompareRequest): Promise<number> {
  try {
    const environment = readEnvironment(process.env);
    const messagesAt = (variable: string) => readMessageSnapshot(databaseIn(environment, variable), filter);
    const comparison = await compareMessages(messagesAt(ours), messagesAt(theirs), examples);
    // A mistyped chain id must not pass for agreement.
    if (comparison.ours.messages + comparison.theirs.messages === 0n)
      throw new Error('Neither database has such a message: nothing was compared');
    console.log(formatComparison(comparison));
    return comparison.differences.length > 0 ? COMPARE_EXIT.different : COMPARE_EXIT.same;
  } catch (error) {
    console.error(withoutSecrets(messageOf(error)));
    return COMPARE_EXIT.notCompared;
  }
}

function databaseIn(environment: Environment, name: string) {
  // What was given is not shown, because it may be the URL itself.
  if (!/^[A-Za-z_]\w*$/.test(name)) throw new Error('expected the name of a variable, not a URL');
  const url = readValue(environment, name, true);
  if (url === undefined || !parseDatabaseUrl(url)) throw new Error(`${name}: expected a postgres:// URL`);
  return { name, url };
}
