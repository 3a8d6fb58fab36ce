/** A file with more problems than this is probably the wrong file, so the rest are not listed. */
export const MAX_PROBLEMS_SHOWN = 60;

/** This error lists every problem with the configuration, so that one failed start is enough to mend them all. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';

  constructor(readonly problems: string[]) {
    const lines = problems.length > MAX_PROBLEMS_SHOWN ? [...problems.slice(0, MAX_PROBLEMS_SHOWN), '…'] : problems;
    super(`Invalid configuration:\n${lines.map((line) => `  ${line}`).join('\n')}`);
  }
}

/** Runs `read`. If that throws ConfigError, its problems are added to `problems` and the result is null. */
export function collect<Value>(problems: string[], read: () => Value): Value | null {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    problems.push(...error.problems);
    return null;
  }
}
