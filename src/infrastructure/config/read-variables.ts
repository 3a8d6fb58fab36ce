import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { visible } from '../../domain/text.js';
import { collect, ConfigError } from './config-error.js';
import { type Environment, isSetInEitherForm, readValue } from './environment.js';
import {
  CCTP_REQUIRED,
  SECRETS,
  VARIABLE_GROUPS,
  VARIABLE_NAMES,
  type VariableName,
  variables,
  type Variables,
} from './variables.js';

type Texts = Partial<Record<VariableName, string>>;

const missing = (name: string): string => `Missing required env var: ${name}`;

/** What `xrelay.yaml` leaves for the variables to give the CCTP lane. With routes in the file, that is only a key. */
type CctpNeeds = 'router' | 'key' | 'nothing' | 'unknown';

export function readVariables(environment: Environment, needs: CctpNeeds): Variables {
  return read(variables, environment, (texts) => {
    // Without routes, a transmitter can only be meant for a router.
    const meansRouter = texts.ROUTER_ADDRESS ?? (needs === 'nothing' ? texts.TRANSMITTER_ADDRESS : undefined);
    const required = needs === 'router' || meansRouter ? CCTP_REQUIRED : needs === 'key' ? [] : null;
    return [...(required ? unmetCctpNeeds(texts, required) : []), ...unmetNeeds(texts, environment)];
  });
}

/** Reads only the database's variables, so that commands such as `migrate` need no key. */
export const readStorageVariables = (environment: Environment) =>
  read(z.object(VARIABLE_GROUPS.storage), environment, unmetStorageNeeds);

function read<Schema extends z.ZodObject>(schema: Schema, environment: Environment, needs: typeof unmetNeeds) {
  const problems: string[] = [];
  const texts: Texts = {};
  const unreadable = new Set<string>();
  for (const name of Object.keys(schema.shape) as VariableName[]) {
    const text = collect(problems, () => readValue(environment, name, SECRETS.includes(name)));
    if (text === null) unreadable.add(missing(name));
    else texts[name] = text;
  }

  const parsed = schema.safeParse(texts);
  for (const { path, message } of parsed.error?.issues ?? []) {
    const name = path[0] as VariableName;
    const text = texts[name];
    problems.push(text === undefined ? missing(name) : `${name}: ${message}${quoted(name, text)}`);
  }
  problems.push(...needs(texts, environment));
  if (!parsed.success || problems.length > 0)
    throw new ConfigError(problems.filter((problem) => !unreadable.has(problem)));
  return parsed.data;
}

/** Quotes a bad value for its error, unless it is a secret or could be a key or a URL in the wrong variable. */
function quoted(name: VariableName, text: string): string {
  return SECRETS.includes(name) || text.length > 48 || text.includes('/') ? '' : `, got "${visible(text)}"`;
}

function unmetCctpNeeds(texts: Texts, required: VariableName[]): string[] {
  const key = texts.RELAYER_PRIVATE_KEY ?? texts.RELAYER_KEYSTORE ?? texts.RELAYER_KMS_KEY_ID;
  return [...required.filter((name) => !texts[name]), ...(key ? [] : ['RELAYER_PRIVATE_KEY'])].map(missing);
}

function unmetNeeds(texts: Texts, environment: Environment): string[] {
  const problems: string[] = [];
  if (texts.RELAYER_KEYSTORE && !texts.RELAYER_KEYSTORE_PASSWORD) problems.push(missing('RELAYER_KEYSTORE_PASSWORD'));
  if (texts.WEBHOOK_URL && !texts.WEBHOOK_SECRET) problems.push(missing('WEBHOOK_SECRET'));
  if (texts.OPS_PORT && Number(texts.OPS_PORT) === Number(texts.API_PORT ?? 3000))
    problems.push('OPS_PORT: expected another port than API_PORT');
  return [...problems, ...unmetStorageNeeds(texts, environment)];
}

/** A container must have DATABASE_URL, because a private cluster would be lost with the container. */
function unmetStorageNeeds(texts: Texts, environment: Environment): string[] {
  return environment.XRELAY_IN_CONTAINER && !texts.DATABASE_URL ? [missing('DATABASE_URL')] : [];
}

/** These names get a stricter match, since other programs have close ones: DB_PASS beside DB_PATH. */
const COMMONPLACE = /^(API_(HOST|PORT)|OPS_|DB_|DATA|CONFIG_|LOG_|CHAIN_|WEBHOOK_URL|MAX_RETRIES|FINALITY)/;
/** A name with a different short first word is no misspelling: APM_HOST, API_TIMEOUT_MS, MAX_AMOUNT. */
const SHORT_WORD = /^(API|DB|FEE|LOG|MAX|MIN|OPS|RPC)(?=_)/;
/** These names are close to xrelay's but belong to someone else, as ETHEREUM_RPC_URL_2 does. */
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

/** Detects two swapped neighbouring letters, which are one typing slip but an edit distance of two. */
function isSwapped(typed: string, right: string): boolean {
  const swap = (at: number) => right.slice(0, at) + right.charAt(at + 1) + right.charAt(at) + right.slice(at + 2);
  return typed.length === right.length && Array.from(right, (_, at) => swap(at)).includes(typed);
}
