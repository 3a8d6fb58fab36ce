import { distance } from 'fastest-levenshtein';
import { SECRETS, variables } from './variables.js';

const KNOWN = [...Object.keys(variables.shape), ...SECRETS.map((name) => `${name}_FILE`)];
/** Short names lie close to other programs' own: DB_PATH to DB_PASS, API_PORT to APP_PORT. */
const DISTINCTIVE_LENGTH = 10;
/** Close to one of ours, and yet other programs' own. */
const FOREIGN = ['DATABASE_SSL', 'DATABASE_DIR', 'CONFIG_SITE', 'CONFIG_FILES', 'KCONFIG_FILE', 'MAX_AMOUNT'];

/** A misspelt name would quietly leave its variable at the default, and for IS_TESTNET that is mainnet. */
export function misspellingsIn(environment: Record<string, string | undefined>, alsoKnown: string[]): string[] {
  const unset = KNOWN.filter((name) => environment[name] === undefined);
  return Object.keys(environment).flatMap((name) => {
    if (KNOWN.includes(name) || alsoKnown.includes(name.replace(/_FILE$/, '')) || !environment[name]) return [];
    const meant = unset.find((known) => resembles(name, known));
    return meant ? `${name} is not a variable of xrelay: did you mean ${meant}?` : [];
  });
}

function resembles(name: string, known: string): boolean {
  const bare = (text: string) => text.toUpperCase().replace(/[_-]/g, '');
  // ETHEREUM_RPC_URL_2 is someone's own.
  if (/\d$/.test(name) || FOREIGN.includes(name)) return false;
  return distance(bare(name), bare(known)) <= (known.length >= DISTINCTIVE_LENGTH ? 2 : 0);
}

/** The key of xrelay.yaml that an unknown one was probably meant to be. */
export const nearestKey = (key: string, known: string[]): string | undefined =>
  known.find((candidate) => distance(key.toLowerCase(), candidate.toLowerCase()) <= 2);
