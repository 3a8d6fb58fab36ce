import { existsSync, statSync } from 'node:fs';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type Document } from 'yaml';
import type { z } from 'zod';
import { messageOf } from '../../application/errors.js';
import { ConfigError, readText, readValue, type Environment } from './environment.js';
import { conflictsIn, type FileProblem } from './file-conflicts.js';
import { configFile, type ConfigFile } from './file-schema.js';
import { nearestKey } from './misspellings.js';

export const DEFAULT_CONFIG_FILE = './xrelay.yaml';
const MAX_BYTES = 1024 * 1024;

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
    if (statSync(path).size > MAX_BYTES) throw new Error(`it is over ${MAX_BYTES} bytes`);
    text = readText(path);
  } catch (error) {
    throw new ConfigError([`CONFIG_FILE cannot be read: ${messageOf(error)}`]);
  }
  return parseConfigFile(text, path, environment);
}

export function parseConfigFile(text: string, path: string, environment: Environment): LoadedFile {
  const lineCounter = new LineCounter();
  const masked = text.replace(/\$\{([A-Za-z_]\w*)\}/g, `${OPEN}$1${CLOSE}`);
  const document = parseDocument(masked, { schema: 'failsafe', merge: true, prettyErrors: false, lineCounter });
  const at = (offset: number) => `${path}:${lineCounter.linePos(offset).line}`;
  const refuse = (problems: string[]) => {
    if (problems.length > 0) throw new ConfigError(problems);
  };
  // The parser's words can quote the text, so only the part before any quotation is kept.
  refuse(
    document.errors.slice(0, 1).map(({ pos, message }) => `${at(pos[0])}: ${message.replace(/(: |["']).*/s, '')}`),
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
      .toSorted((a, b) => offsetOf(document, a.path) - offsetOf(document, b.path))
      .map(({ path: keys, message }) => {
        const name = keys.length > 0 ? ` ${keys.map(shown).join('.')}:` : '';
        return `${at(offsetOf(document, keys))}:${name} ${message}`;
      }),
  );
  return { chains: {}, ...parsed.data, uses };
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
      if (node.value.includes('${'))
        unset.push({ offset, message: 'expected ${NAME}, with letters, digits and _ alone' });
      node.value = node.value.trim().replace(new RegExp(`${OPEN}(\\w+)${CLOSE}`, 'g'), (_all, name: string) => {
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
