import { isIP } from 'node:net';
import { parseUnits, SigningKey } from 'ethers';
import { z } from 'zod';
import { SOURCE_DOMAINS } from '../../domain/cctp/domains.js';
import { eventTopic, type Hex, PARTY_FORM, readAddress, readParty, slice, toHex } from '../../domain/hex.js';
import { parseDatabaseUrl } from '../postgres/database-url.js';

/** No setting may hold an invisible or undecodable character, a stray quote or an unexpanded variable. */
const STRAY = /[\p{Cf}\uFFFD“”„]|^["'‘]|\$\{|(^|\/)\$[A-Z_][A-Z\d_]+($|\/)/u;

/** Makes a zod schema of `read`, which returns undefined for bad text. `outline` is JSON Schema for editors. */
function value<Value>(expected: string, read: (text: string) => Value | undefined, outline: z.GlobalMeta = {}) {
  return z
    .string()
    .meta(outline)
    .transform((text, context) => {
      const isStray = STRAY.test(text);
      const result = isStray ? undefined : read(text);
      const hint = isStray
        ? ' (it holds a stray quote, an invisible or undecodable character, or an unexpanded variable)'
        : '';
      if (result === undefined) context.addIssue(`expected ${expected}${hint}`);
      return result ?? z.NEVER;
    });
}

/** Lets an editor accept a value as YAML's own type, as text of this form, or as text with a variable in it. */
const written = (type: string, form: string) => ({ type: [type, 'string'], pattern: `^(${form})$|\\$\\{` });

function list<Item>(read: (text: string) => Item | undefined) {
  return (text: string): Item[] | undefined => {
    const items = text.split(/[,\n]/).flatMap((item) => (item.trim() ? [read(item.trim())] : []));
    return items.length > 0 && items.every((item) => item !== undefined) ? items : undefined;
  };
}

export const text = z.string();
export const texts = value('a comma-separated list', list(String));

// Between double quotes, the \n and \r of a Windows path have become line breaks.
// A private key in a path's place would be logged with the failure to read it.
const readPath = (written: string) => (/^~|\p{Cc}|^(0x)?[\da-f]{64}$/iu.test(written) ? undefined : written);
const PATH_RULES = 'with no leading ~, and in single quotes or none if it has backslashes';
export const path = value(`a path, ${PATH_RULES}`, readPath);
export const paths = value(`paths separated by commas, each ${PATH_RULES}`, list(readPath));

const readHost = (word: string) => (isIP(word) !== 0 || /^[\w.-]+$/.test(word) ? word : undefined);
export const host = value('an IP address or a host name, with no port', readHost);

export const name = value('a short name', (word) => (/^[^\p{Cc}]{1,64}$/u.test(word) ? word : undefined));

const readDomain = (digits: string) =>
  /^\d+$/.test(digits) && SOURCE_DOMAINS.has(Number(digits)) ? Number(digits) : undefined;
export const cctpDomain = value('a CCTP source domain, such as 6 for Base', readDomain, written('integer', '[0-9]+'));
export const cctpDomains = value('a CCTP domain, such as 6 for Base', list(readDomain), written('integer', '[0-9, ]+'));

// `ADMIN_TOKEN=#TODO` must not become the token.
const readToken = (word: string) => (/^(?!#)[!-~]+$/.test(word) ? word : undefined);
export const token = value('printable ASCII with no spaces, and no # first', readToken);

const MIN_KEY_LENGTH = 16;
export const apiKeys = value(
  `a key of at least ${MIN_KEY_LENGTH} printable ASCII characters with no spaces, or several separated by commas`,
  list((key) => (key.length >= MIN_KEY_LENGTH ? readToken(key) : undefined)),
);

const readFlag = (word: string) => (word === 'true' ? true : word === 'false' ? false : undefined);
export const flag = value('true or false', readFlag, written('boolean', 'true|false'));

function readInteger(digits: string, min: number, max: number): number | undefined {
  return /^\d+$/.test(digits) && Number(digits) >= min && Number(digits) <= max ? Number(digits) : undefined;
}

export const integer = (min: number, max: number) =>
  value(`a whole number from ${min} to ${max}`, (digits) => readInteger(digits, min, max), {
    ...written('integer', '[0-9]+'),
    minimum: min,
    maximum: max,
  });

/** Node's timers overflow above 2^31 ms. */
export const timerMs = integer(1, 2 ** 31 - 1);
export const durationMs = (min: number) => integer(min, 10 * 365 * 86_400_000);

const readUnits = (digits: string) => (/^\d{1,77}$/.test(digits) ? BigInt(digits) : undefined);
export const units = value('a whole number, with no separators', readUnits, written('integer', '[0-9]+'));

export function decimal(places: number, least: bigint) {
  const shape = new RegExp(`^\\d{1,30}(\\.\\d{1,${places}})?$`);
  return value(
    `a number${least > 0n ? ' above zero' : ''} such as 1.5, with at most ${places} decimals`,
    (digits) => (shape.test(digits) && parseUnits(digits, places) >= least ? parseUnits(digits, places) : undefined),
    written('number', '[0-9.]+'),
  );
}

export const address = value(
  'a non-zero address: 0x and 40 hex digits, with a right checksum if in mixed case',
  readAddress,
  // An editor reads an unquoted address as a hexadecimal number.
  written('number', '0x[0-9a-fA-F]{40}'),
);

export const parties = value(PARTY_FORM, list(readParty), written('number', '0x[0-9a-fA-FxX, ]+'));

function readSelector(typed: string): Hex | undefined {
  if (/^0x[0-9a-f]{8}$/i.test(typed)) return toHex(typed);
  // A signature that was copied from the source has the parameters' names and locations, which the selector leaves out.
  const name = /^(?:function\s+)?([A-Za-z_$][\w$]*)\s*\(\s*bytes(\s+\w+){0,2}\s*,\s*bytes(\s+\w+){0,2}\s*\)$/.exec(
    typed,
  )?.[1];
  return name === undefined ? undefined : slice(eventTopic(`${name}(bytes,bytes)`), 0, 4);
}

export const wrapperFunction = value(
  'a function of the message and the attestation, such as settle(bytes,bytes), or its selector',
  readSelector,
);

function readPrivateKey(key: string): Hex | undefined {
  const hex = toHex(`0x${key.replace(/^0x/i, '')}`);
  try {
    return hex.length === 66 && SigningKey.computePublicKey(hex) ? hex : undefined;
  } catch {
    return undefined;
  }
}

export const privateKeys = value(
  'a private key of 64 hex digits, or several separated by commas',
  list(readPrivateKey),
);

export const webhookSecrets = value(
  'whsec_ and the base64 of 16 or more random bytes, or several separated by commas',
  list((secret) => {
    const base64 = secret.replace(/^whsec_/, '');
    const key = Buffer.from(base64, 'base64');
    return key.length >= 16 && key.toString('base64') === base64 ? base64 : undefined;
  }),
);

const urlWith = (protocols: string[]) => (url: string) =>
  URL.canParse(url) && protocols.includes(new URL(url).protocol) && !/\s/.test(url) ? url : undefined;
const readHttpUrl = urlWith(['http:', 'https:']);

export const httpUrl = value('an http(s) URL', readHttpUrl);
export const httpUrls = value('an http(s) URL, or several separated by commas', list(readHttpUrl));
export const rpcUrls = value('an http(s) or ws(s) URL', list(urlWith(['http:', 'https:', 'ws:', 'wss:'])));
export const postgresUrl = value(
  'a postgres:// URL, with signs such as # and / in its password percent-encoded',
  (url) => (parseDatabaseUrl(url) ? url : undefined),
);

export const oneOf = <Word extends string>(words: Word[]) =>
  value(`one of ${words.join(', ')}`, (word) => words.find((known) => known === word.toLowerCase()));

const readFinality = (word: string) => (word === 'finalized' ? word : readInteger(word, 0, 1_000_000));
export const finality = value('finalized, or a depth in blocks', readFinality, written('integer', 'finalized|[0-9]+'));

function readNetwork(network: string): string | undefined {
  const [ip = '', bits, extra] = network.split('/');
  const family = isIP(ip);
  const fits = bits === undefined || readInteger(bits, 1, family === 4 ? 32 : 128) !== undefined;
  return family !== 0 && fits && extra === undefined ? network : undefined;
}

export const proxies = value("true, false, or the proxies' addresses or CIDR ranges, separated by commas", (words) =>
  words === 'true' ? true : words === 'false' || words === 'off' ? false : list(readNetwork)(words),
);
