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
  let file: Environment = {};
  try {
    file = parse(readText(path));
  } catch (error) {
    const absent = error instanceof Error && 'code' in error && error.code === 'ENOENT';
    if (!absent) throw new ConfigError([`${path} cannot be read: ${messageOf(error)}`]);
  }
  // A real variable also wins over the other form of the same secret.
  const isOverridden = (name: string) => real[`${name}_FILE`] ?? real[name.replace(/_FILE$/, '')];
  return { ...Object.fromEntries(Object.entries(file).filter(([name]) => !isOverridden(name))), ...real };
}

/** As editors save it: UTF-8 or, from Windows, UTF-16, with or without a byte-order mark. */
export function readText(path: string): string {
  const bytes = readFileSync(path);
  const mark = bytes.subarray(0, 2).toString('hex');
  return new TextDecoder(mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8').decode(bytes);
}
