import { existsSync } from 'node:fs';
import { isMap, isNode, isScalar, isSeq, Lexer, LineCounter, parseDocument, visit, type Document } from 'yaml';
import type { z } from 'zod';
import { messageOf } from '../../application/errors.js';
import { unquoted } from '../../domain/text.js';
import { ConfigError, MAX_PROBLEMS_SHOWN } from './config-error.js';
import { readValue, type Environment } from './environment.js';
import { conflictsIn, type FileProblem } from './file-conflicts.js';
import { configFile, type ConfigFile } from './file-schema.js';
import { nearestKey } from './misspellings.js';
import { readText } from './read-text.js';

const DEFAULT_CONFIG_FILE = './xrelay.yaml';
const MAX_BYTES = 1024 * 1024;
/** A chain takes about a hundred. The parser needs a kilobyte for each, and time quadratic in a mapping's keys. */
const MAX_TOKENS = 50_000;
const MAX_NESTING = 64;

/** Stand in for `${` and `}` while YAML is parsed, to which braces are syntax. */
const [OPEN, CLOSE] = ['\uE000', '\uE001'];

export interface LoadedFile extends ConfigFile {
  /** The variables that it names. */
  uses: string[];
}

/** Throws ConfigError, with a path and a line for each problem and never a value, which may be a secret. */
export function readConfigFile(environment: Environment): LoadedFile {
  const named = readValue(environment, 'CONFIG_FILE', false);
  const path = named ?? DEFAULT_CONFIG_FILE;
  if (named === undefined && !existsSync(path)) return { chains: {}, uses: [] };
  let text: string;
  try {
    text = readText(path, MAX_BYTES);
  } catch (error) {
    throw new ConfigError([`CONFIG_FILE cannot be read: ${messageOf(error)}`]);
  }
  return parseConfigFile(text, path, environment);
}

export function parseConfigFile(text: string, path: string, environment: Environment): LoadedFile {
  const lineCounter = new LineCounter();
  const masked = text
    // To the parser a lone CR ends no line, so a first comment would hide the whole file.
    .replace(/\r\n?/g, '\n')
    // Text that is copied from a web page is often indented with no-break spaces.
    .replaceAll('\u00a0', ' ')
    .replace(/\$\{([A-Za-z_]\w*)\}/g, `${OPEN}$1${CLOSE}`);
  checkSize(masked, path);
  // Its warnings would go to stderr, and they quote the text.
  const document = parseDocument(masked, {
    schema: 'failsafe',
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
    lineCounter,
  });
  const at = (offset: number) => `${path}:${lineCounter.linePos(offset).line}`;
  const refuse = (problems: string[]) => {
    if (problems.length > 0) throw new ConfigError(problems);
  };
  // The parser's words can quote the text, so only the part before any quotation is kept.
  refuse(
    document.errors.slice(0, 1).map(({ pos, message }) => `${at(pos[0])}: ${message.replace(/(: |; |["']).*/s, '')}`),
  );

  const { uses, unset } = substitute(document, environment);
  refuse(unset.map(({ offset, message }) => `${at(offset)}: ${message}`));

  let data: unknown;
  try {
    data = document.toJS();
  } catch {
    refuse([`${path}: an alias names no anchor, or expands too far`]);
  }
  // A file with nothing but comments.
  const parsed = configFile.safeParse(data === '' ? {} : (data ?? {}), { reportInput: true });
  const problems = parsed.success ? conflictsIn(parsed.data) : parsed.error.issues.flatMap(problemsOf);
  refuse(
    problems
      .slice(0, MAX_PROBLEMS_SHOWN + 1)
      .toSorted((a, b) => offsetOf(document, a.path) - offsetOf(document, b.path))
      .map(({ path: keys, message }) => {
        const name = keys.length > 0 ? ` ${keys.map(shown).join('.')}:` : '';
        return `${at(offsetOf(document, keys))}:${name} ${message}`;
      }),
  );
  return { chains: {}, ...parsed.data, uses };
}

/** The parser and the walks over its document recurse, so this comes before them. */
function checkSize(text: string, path: string): void {
  let [tokens, brackets, indicators] = [0, 0, 0];
  for (const token of new Lexer().lex(text)) {
    if (token === '[' || token === '{') brackets++;
    if (token === ']' || token === '}') brackets = Math.max(0, brackets - 1);
    // `- - - x` nests too, within one line.
    indicators = token === '\n' ? 0 : indicators + Number(token === '-' || token === '?');
    if (++tokens > MAX_TOKENS) throw new ConfigError([`${path}: over the limit of ${MAX_TOKENS} tokens`]);
    if (brackets + indicators > MAX_NESTING)
      throw new ConfigError([`${path}: over the limit of ${MAX_NESTING} nested levels`]);
  }
}

/** A URL or a private key that has lost its place is read as a key. */
const shown = (key: PropertyKey): string => (/^[\w .-]{1,30}$/.test(String(key)) ? String(key) : '…');

/** After parsing, so that a value can never become YAML. */
function substitute(document: Document, environment: Environment) {
  const uses: string[] = [];
  const unset: { offset: number; message: string }[] = [];
  visit(document, {
    Scalar(role, node) {
      if (typeof node.value !== 'string') return;
      const offset = node.range?.[0] ?? 0;
      if (role === 'key' && node.value.includes(OPEN)) unset.push({ offset, message: 'a key cannot hold a variable' });
      // The schema would drop it, and its chain with it.
      if (role === 'key' && node.value === '__proto__') unset.push({ offset, message: '__proto__ cannot be a key' });
      if (node.value.includes('${'))
        unset.push({ offset, message: 'expected ${NAME}, with letters, digits and _ alone' });
      // Tidied, a key could become the same as another, after the parser has checked that none is.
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
      // Between braces, the comma of 6,000 starts another key.
      if (/^\d+$/.test(key)) return { path, message: 'expected numbers with no commas' };
      const meant = nearestKey(key, message.split(','));
      return { path: [...path, key], message: meant ? `unknown key: did you mean ${meant}?` : 'unknown key' };
    });
  if (input === undefined && issue.code === 'invalid_type') return [{ path, message: 'required' }];
  return [{ path, message: message.startsWith('Invalid input') ? 'expected a single value' : message }];
}

/** Of the key itself, or of the nearest parent that is there. */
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
