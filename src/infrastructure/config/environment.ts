import { existsSync } from 'node:fs';
import { parse } from 'dotenv';
import { codeOf, messageOf } from '../../application/errors.js';
import { ConfigError } from './config-error.js';
import { normalise, readText } from './read-text.js';
import { SECRETS, VARIABLE_NAMES } from './variables.js';

export type Environment = Record<string, string | undefined>;

/** Merges the process's variables with those of a `.env` file, if there is one. The process's own win. */
export function readEnvironment(real: Environment, path = '.env'): Environment {
  let text = '';
  try {
    text = readText(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw new ConfigError([`${path} cannot be read: ${messageOf(error)}`]);
    // Notepad adds `.txt` to the name, and the service would then start without its settings.
    if (existsSync(`${path}.txt`)) throw new ConfigError([`${path}.txt is not read: rename it to ${path}`]);
  }
  const own = Object.fromEntries(Object.entries(real).filter(([name]) => !isServiceLink(real, name)));
  const file = Object.entries(parseEnvFile(text, path));
  return { ...own, ...Object.fromEntries(file.filter(([name]) => !isSetInEitherForm(own, name))) };
}

/** Kubernetes gives every pod `API_PORT=tcp://…` when its namespace has a service called `api`. */
function isServiceLink(real: Environment, name: string): boolean {
  const hasHost = name.endsWith('_PORT') && real[name.replace(/_PORT$/, '_SERVICE_HOST')] !== undefined;
  return hasHost && /^(tcp|udp|sctp):\/\//.test(real[name] ?? '');
}

/** Tells whether NAME or NAME_FILE is set. Of xrelay's own variables, only the secrets have a `_FILE` form. */
export function isSetInEitherForm(environment: Environment, name: string): boolean {
  const plain = name.replace(/_FILE$/, '');
  const hasOneForm = VARIABLE_NAMES.includes(name) && !SECRETS.some((secret) => secret === plain);
  return (hasOneForm ? [name] : [plain, `${plain}_FILE`]).some((form) => valueOf(environment, form) !== undefined);
}

export function readValue(environment: Environment, name: string, hasFileForm: boolean): string | undefined {
  const path = hasFileForm ? valueOf(environment, `${name}_FILE`) : undefined;
  const direct = valueOf(environment, name);
  if (path === undefined) return direct;
  if (direct !== undefined) throw new ConfigError([`${name} and ${name}_FILE are both set: use one`]);
  let value: string | undefined;
  try {
    value = normalise.variable(name, readText(path));
  } catch (error) {
    // Only the code of a system error is shown. Its message holds the path, which may be the secret itself.
    const why = codeOf(error) || messageOf(error);
    throw new ConfigError([`${name}_FILE: expected the path of a readable file (${why})`]);
  }
  if (value === undefined) throw new ConfigError([`${name}_FILE: the file is empty`]);
  return value;
}

const valueOf = (environment: Environment, name: string): string | undefined =>
  Object.hasOwn(environment, name) ? normalise.variable(name, environment[name] ?? '') : undefined;

/** This finds an assignment that another value has swallowed. After `,`, `?` or `&` it is part of a list or a URL. */
const ASSIGNMENT = new RegExp(`(?<![_,?&])(${VARIABLE_NAMES.join('|')})[ \\t]*=`);

/**
 * Reads a `.env` file with dotenv, and refuses the three mistakes by which dotenv would quietly lose a variable such as
 * IS_TESTNET: a line that sets nothing, a second value for a name, and an assignment inside another value. The
 * ConfigError names the line and never a value, which may be a secret.
 */
export function parseEnvFile(text: string, path: string): Record<string, string> {
  const lines = normalise.envLines(text);
  // Blank lines are left out because dotenv's time is quadratic in them.
  const parsed = Object.entries(parse(lines.filter(Boolean).join('\n')));
  const continued = new Set(parsed.flatMap(([, value]) => value.split('\n').slice(1)));
  const earlier = new Map<string, { value: string; line: number }>();
  const problems: string[] = [];
  const refuse = (line: number, why: string) => problems.push(`${path}:${line}: ${why}`);

  for (const [index, written] of lines.entries()) {
    const isContinued = continued.has(written) || continued.has(written.replace(/["'`](\s*#.*)?$/, ''));
    if (written === '' || written.startsWith('#') || isContinued) continue;
    const [name, value] = Object.entries(parse(written))[0] ?? ['', ''];
    const first = earlier.get(name);
    if (!name) refuse(index + 1, 'expected NAME=value');
    // A name that .env.example leaves empty may be given its real value further down.
    else if (!first?.value || first.value === value) earlier.set(name, { value, line: index + 1 });
    else refuse(index + 1, `${shown(name)} has another value on line ${first.line}`);
  }
  for (const [name, value] of parsed) {
    const swallowed = ASSIGNMENT.exec(value)?.[1];
    const line = earlier.get(name)?.line ?? 1;
    if (swallowed) refuse(line, `${swallowed} is inside this value: close the quotes, or start a new line`);
  }
  if (problems.length > 0) throw new ConfigError(problems);
  return Object.fromEntries(parsed.map(([name, value]) => [name, normalise.envValue(value)]));
}

/** A misplaced private key can be read as a name, so an error shows only what looks like a variable's name. */
const shown = (name: string): string => (/^[A-Z_]{1,40}\d{0,3}$/i.test(name) ? name : 'this variable');
