import { existsSync } from 'node:fs';
import { codeOf, messageOf } from '../../application/errors.js';
import { unquoted } from '../../domain/text.js';
import { ConfigError } from './config-error.js';
import { parseEnvFile } from './env-file.js';
import { readText, UnreadableText } from './read-text.js';
import { SECRETS, VARIABLE_NAMES } from './variables.js';

export type Environment = Record<string, string | undefined>;

/** Of `.env` and of a secret's file. Linux allows one variable as much. */
const MAX_BYTES = 128 * 1024;

/** The real variables over those of a `.env` file, if there is one. */
export function readEnvironment(real: Environment, path = '.env'): Environment {
  let text = '';
  try {
    text = readText(path, MAX_BYTES);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw new ConfigError([`${path} cannot be read: ${messageOf(error)}`]);
    // As Notepad saves it.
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

/** As a value or as a file. Of xrelay's own variables only the secrets have both forms. */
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
    value = tidied(name, readText(path, MAX_BYTES));
  } catch (error) {
    // Without the path: a secret that was put there by mistake must not be shown.
    const why = error instanceof UnreadableText ? error.message : codeOf(error);
    throw new ConfigError([`${name}_FILE: expected the path of a readable file (${why})`]);
  }
  if (value === undefined) throw new ConfigError([`${name}_FILE: the file is empty`]);
  return value;
}

const valueOf = (environment: Environment, name: string): string | undefined =>
  Object.hasOwn(environment, name) ? tidied(name, environment[name] ?? '') : undefined;

/** An empty value counts as unset, which is how Compose and Helm pass one. Quotes can be part of a password. */
const tidied = (name: string, text: string): string | undefined =>
  (name.endsWith('_PASSWORD') ? text.trim() : unquoted(text)) || undefined;
