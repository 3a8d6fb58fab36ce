/** More than this is some other file, and no list of mistakes. */
export const MAX_PROBLEMS_SHOWN = 60;

/** Every problem with the configuration, so that one failed start is enough to mend them all. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';

  constructor(readonly problems: string[]) {
    const lines = problems.length > MAX_PROBLEMS_SHOWN ? [...problems.slice(0, MAX_PROBLEMS_SHOWN), '…'] : problems;
    super(`Invalid configuration:\n${lines.map((line) => `  ${line}`).join('\n')}`);
  }
}
