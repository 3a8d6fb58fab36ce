import { distance } from 'fastest-levenshtein';
import { visible } from '../../domain/text.js';
import { isSetInEitherForm, readValue, type Environment } from './environment.js';
import { VARIABLE_NAMES } from './variables.js';

/** Names that any program might have lie close to other programs' own: DB_PATH to DB_PASS, MAX_RETRIES to MAX_ENTRIES. */
const COMMONPLACE = /^(API_(HOST|PORT)|OPS_|DB_|DATA|CONFIG_|LOG_|CHAIN_|WEBHOOK_URL|MAX_RETRIES|FINALITY)/;
/** With another short first word it is another name: APM_HOST, API_TIMEOUT_MS, MAX_AMOUNT. */
const SHORT_WORD = /^(API|DB|FEE|LOG|MAX|MIN|OPS|RPC)(?=_)/;
/** Close to one of ours, and yet someone's own, as ETHEREUM_RPC_URL_2 is. */
const FOREIGN = /\d$|^(KCONFIG_FILE|LOGLEVEL|RELAY_KEY|(API_HOST|API_PORT|CHAIN_ID|CONFIG_FILE|DATA_DIR)S)$/;
const UNIT = /_(MS|GWEI|ETH|PER_SECOND)$/;

/** A misspelt name would quietly leave its variable at the default, and for IS_TESTNET that is mainnet. */
export function misspellingsIn(environment: Environment, alsoKnown: string[]): string[] {
  const isSet = (name: string) => readValue(environment, name, false) !== undefined;
  const unset = VARIABLE_NAMES.filter((name) => !isSetInEitherForm(environment, name));
  return Object.keys(environment).flatMap((name) => {
    if (VARIABLE_NAMES.includes(name) || alsoKnown.includes(name.replace(/_FILE$/, '')) || !isSet(name)) return [];
    const meant = !FOREIGN.test(name) && unset.find((known) => resembles(name, known));
    return meant ? `${visible(name)} is not a variable of xrelay: did you mean ${meant}?` : [];
  });
}

const bare = (text: string): string => text.toUpperCase().replace(/[^A-Z\d]/g, '');

function resembles(name: string, known: string): boolean {
  // `docker run --env-file` leaves `export` in the name.
  const [typed, right] = [bare(name.replace(/^(export|set)\s+/i, '')), bare(known)];
  if (isSwapped(typed, right) || typed === `XRELAY${right}`) return true;
  const edits = typed.startsWith(SHORT_WORD.exec(known)?.[0] ?? '') ? distance(typed, right) : Infinity;
  if (COMMONPLACE.test(known)) return edits <= 1;
  return edits <= 2 || [`${right}FILE`, bare(known.replace(UNIT, ''))].includes(typed);
}

/** Two neighbouring letters, which is one slip of the hand and two edits. */
function isSwapped(typed: string, right: string): boolean {
  const swap = (at: number) => right.slice(0, at) + right.charAt(at + 1) + right.charAt(at) + right.slice(at + 2);
  return typed.length === right.length && Array.from(right, (_, at) => swap(at)).includes(typed);
}

/** The key of xrelay.yaml that an unknown one was probably meant to be. */
export const nearestKey = (key: string, known: string[]): string | undefined =>
  known.find((candidate) => distance(key.toLowerCase(), candidate.toLowerCase()) <= 2);
