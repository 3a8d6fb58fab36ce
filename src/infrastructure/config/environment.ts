import { readFileSync } from 'node:fs';
import { parse } from 'dotenv';
import { messageOf } from '../../application/errors.js';

export type Environment = Record<string, string | undefined>;

/** Every problem with the configuration, so that one failed start is enough to mend them all. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';

  constructor(readonly problems: string[]) {
    super(`Invalid configuration:\n${problems.map((problem) => `  ${problem}`).join('\n')}`);
  }
}

/** The real variables over those of a `.env` file, if there is one. */
export function readEnvironment(real: Environment, path = '.env'): Environment {
  let text = '';
  try {
    text = readText(path);
  } catch (error) {
    const absent = error instanceof Error && 'code' in error && error.code === 'ENOENT';
    if (!absent) throw new ConfigError([`${path} cannot be read: ${messageOf(error)}`]);
  }
  const file = parse(text);
  const stray = strayLines(text, file);
  if (stray.length > 0) throw new ConfigError(stray.map((line) => `${path}:${line}: expected NAME=value`));
  // A real variable also wins over the other form of the same secret.
  const isOverridden = (name: string) => real[`${name}_FILE`] ?? real[name.replace(/_FILE$/, '')];
  return { ...Object.fromEntries(Object.entries(file).filter(([name]) => !isOverridden(name))), ...real };
}

/** dotenv skips what it cannot read, which would leave a variable at its default. */
function strayLines(text: string, parsed: Environment): number[] {
  const values = Object.values(parsed).filter((value) => value?.includes('\n'));
  return text.split(/\r\n?|\n/).flatMap((written, index) => {
    const line = written.trim();
    if (line === '' || line.startsWith('#') || Object.keys(parse(line)).length > 0) return [];
    return values.some((value) => value?.includes(line.replace(/["'`]$/, ''))) ? [] : index + 1;
  });
}

/** As editors save it: UTF-8 or, from Windows, UTF-16, with or without a byte-order mark. */
export function readText(path: string): string {
  const bytes = readFileSync(path);
  const mark = bytes.subarray(0, 2).toString('hex');
  return new TextDecoder(mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8').decode(bytes);
}

/** An empty value counts as unset, which is how Compose and Helm pass one. */
export function readValue(environment: Environment, name: string, hasFileForm: boolean): string | undefined {
  const trimmed = (text: string | undefined) => (text?.trim() === '' ? undefined : text?.trim());
  const path = hasFileForm ? trimmed(environment[`${name}_FILE`]) : undefined;
  if (path === undefined) return trimmed(environment[name]);
  if (trimmed(environment[name])) throw new ConfigError([`${name} and ${name}_FILE are both set: use one`]);
  let text: string;
  try {
    text = readText(path);
  } catch (error) {
    // Without the path: a secret that was put there by mistake must not be shown.
    const code = error instanceof Error && 'code' in error ? String(error.code) : 'unknown error';
    throw new ConfigError([`${name}_FILE: expected the path of a readable file (${code})`]);
  }
  if (!trimmed(text)) throw new ConfigError([`${name}_FILE: the file is empty`]);
  return trimmed(text);
}
