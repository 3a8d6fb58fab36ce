import { existsSync } from 'node:fs';
import { distance } from 'fastest-levenshtein';
import { type Document, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { messageOf } from '../../application/errors.js';
import { unquoted } from '../../domain/text.js';
import { ConfigError, MAX_PROBLEMS_SHOWN } from './config-error.js';
import { type Environment, readValue } from './environment.js';
import { conflictsIn, type FileProblem } from './file-conflicts.js';
import { configFile, type ConfigFile } from './file-schema.js';
import { normalise, readText } from './read-text.js';

const DEFAULT_CONFIG_FILE = './xrelay.yaml';
const OTHER_SPELLING = './xrelay.yml';
const MAX_BYTES = 1024 * 1024;
/** A chain takes about 100 YAML tokens. The parser needs 1 KB a token, and time quadratic in a mapping's keys. */
const MAX_TOKENS = 50_000;
const MAX_NESTING = 64;
/** The YAML parser's warnings are turned off, because they go to stderr and quote text that may be secret. */
const YAML_OPTIONS = { schema: 'failsafe', merge: true, prettyErrors: false, logLevel: 'error' } as const;

/** These characters stand in for `${` and `}` while YAML is parsed, to which braces are syntax. */
const [OPEN, CLOSE] = ['\uE000', '\uE001'];

export interface LoadedFile extends ConfigFile {
  /** The file names these environment variables as `${NAME}`. */
  uses: string[];
  /** Names a key for a message: the file, the line and the key's path. */
  locate(...path: PropertyKey[]): string;
}

/** Throws ConfigError, with a path and a line for each problem and never a value, which may be a secret. */
export function readConfigFile(environment: Environment, schema = configFile): LoadedFile {
  const named = readValue(environment, 'CONFIG_FILE', false);
  const path = named ?? DEFAULT_CONFIG_FILE;
  if (named === undefined && !existsSync(path)) {
    if (!existsSync(OTHER_SPELLING)) return { chains: {}, uses: [], locate: () => path };
    throw new ConfigError([`${OTHER_SPELLING} is not read: rename it to ${path}, or name it in CONFIG_FILE`]);
  }
  let text: string;
  try {
    text = readText(path, MAX_BYTES);
  } catch (error) {
    throw new ConfigError([`CONFIG_FILE cannot be read: ${messageOf(error)}`]);
  }
  return parseConfigFile(text, path, environment, schema);
}

export function parseConfigFile(text: string, path: string, environment: Environment, schema = configFile): LoadedFile {
  const lineCounter = new LineCounter();
  const masked = normalise.yaml(text).replace(/\$\{([A-Za-z_]\w*)\}/g, `${OPEN}$1${CLOSE}`);
  checkSize(masked, path);
  const document = parseDocument(masked, { ...YAML_OPTIONS, lineCounter });
  const at = (offset: number) => `${path}:${lineCounter.linePos(offset).line}`;
  const refuse = (problems: string[]) => {
    if (problems.length > 0) throw new ConfigError(problems);
  };
  // The parser's words can quote the text, so only the part before any quotation is kept.
  const [syntaxError] = document.errors;
  if (syntaxError) refuse([`${at(syntaxError.pos[0])}: ${syntaxError.message.replace(/(: |; |["']).*/s, '')}`]);

  const { uses, unset } = substitute(document, environment);
  refuse(unset.map(({ offset, message }) => `${at(offset)}: ${message}`));

  let data: unknown;
  try {
    data = document.toJS();
  } catch {
    refuse([`${path}: an alias names no anchor, or expands too far`]);
  }
  // A file with nothing but comments parses as empty, and counts as an empty mapping.
  const parsed = schema.safeParse(data === '' ? {} : (data ?? {}), { reportInput: true });
  const problems = parsed.success ? conflictsIn(parsed.data) : parsed.error.issues.flatMap(problemsOf);
  const locate = (...keys: PropertyKey[]) =>
    `${at(offsetOf(document, keys))}${keys.length > 0 ? `: ${keys.map(shown).join('.')}` : ''}`;
  const located = ({ path: keys, message }: FileProblem) => `${locate(...keys)}: ${message}`;
  const listed = problems.slice(0, MAX_PROBLEMS_SHOWN + 1);
  refuse(listed.toSorted((a, b) => offsetOf(document, a.path) - offsetOf(document, b.path)).map(located));
  return { chains: {}, ...parsed.data, uses, locate };
}

/** Refuses a huge or deeply nested file before the YAML parser, which recurses, can overflow the stack. */
function checkSize(text: string, path: string): void {
  let [tokens, brackets, indicators] = [0, 0, 0];
  for (const token of new Lexer().lex(text)) {
    if (token === '[' || token === '{') brackets++;
    if (token === ']' || token === '}') brackets = Math.max(0, brackets - 1);
    // YAML such as `- - - x` nests without brackets, so the indicators on one line count as levels too.
    indicators = token === '\n' ? 0 : indicators + Number(token === '-' || token === '?');
    if (++tokens > MAX_TOKENS) throw new ConfigError([`${path}: over the limit of ${MAX_TOKENS} tokens`]);
    if (brackets + indicators > MAX_NESTING)
      throw new ConfigError([`${path}: over the limit of ${MAX_NESTING} nested levels`]);
  }
}

/** A misplaced URL or private key is read as a YAML key, so an error shows only short, plain keys. */
const shown = (key: PropertyKey): string => (/^[\w .-]{1,30}$/.test(String(key)) ? String(key) : '…');

/** Fills in each `${NAME}`. This happens after parsing, so that a variable's value can never be read as YAML. */
function substitute(document: Document, environment: Environment) {
  const uses: string[] = [];
  const unset: { offset: number; message: string }[] = [];
  visit(document, {
    Scalar(role, node) {
      if (typeof node.value !== 'string') return;
      const offset = node.range?.[0] ?? 0;
      if (role === 'key' && node.value.includes(OPEN)) unset.push({ offset, message: 'a key cannot hold a variable' });
      // zod would silently drop a key called `__proto__`, and the chain under it.
      if (role === 'key' && node.value === '__proto__') unset.push({ offset, message: '__proto__ cannot be a key' });
      if (node.value.includes('${'))
        unset.push({ offset, message: 'expected ${NAME}, with letters, digits and _ alone' });
      // Keys stay as written: without its quotes a key could equal another, after the parser's check for duplicates.
      if (role === 'key') return;
      node.value = unquoted(node.value).replace(new RegExp(`${OPEN}(\\w+)${CLOSE}`, 'g'), (_all, name: string) => {
        const value = readValue(environment, name, true);
        uses.push(name);
        if (value === undefined) unset.push({ offset, message: `the variable ${name} is not set` });
        return value ?? '';
      });
    },
  });
  return { uses, unset };
}

function problemsOf(issue: z.core.$ZodIssue): FileProblem[] {
  const { path, message, input } = issue;
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => {
      // In a YAML mapping between braces, the comma of a number such as 6,000 starts another key.
      if (/^\d+$/.test(key)) return { path, message: 'expected numbers with no commas' };
      if (key.endsWith(')'))
        return { path, message: 'expected quotes around a function, whose comma starts another key' };
      const meant = message.split(',').find((known) => distance(key.toLowerCase(), known.toLowerCase()) <= 2);
      return { path: [...path, key], message: meant ? `unknown key: did you mean ${meant}?` : 'unknown key' };
    });
  if (input === undefined && issue.code === 'invalid_type') return [{ path, message: 'required' }];
  return [{ path, message: message.startsWith('Invalid input') ? 'expected a single value' : message }];
}

/** Finds where a key is in the text, or where its nearest parent is if the key is missing. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  let offset = 0;
  let node: unknown = document.contents;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const found = pair?.key ?? node;
    if (isNode(found)) offset = found.range?.[0] ?? offset;
  }
  return offset;
}
