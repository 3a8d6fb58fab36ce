import { type Command, InvalidArgumentError } from 'commander';

/** Runs a command, and keeps its result as the exit code of the process. */
export type ExitWith = (command: Promise<number>) => Promise<void>;

export const numberIn = (pattern: RegExp, min: number, max: number, what: string) => (text: string) => {
  if (pattern.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new InvalidArgumentError(`Expected ${what} from ${min} to ${max}.`);
};

/** An error that quotes an argument must not show a URL or a private key that was typed in the wrong place. */
export const withoutSecrets = (text: string): string => text.replace(/\w+:\/\/\S+|(0x)?[\da-f]{64}/gi, '[redacted]');

/** Adds a command that only holds others. They inherit its way of printing errors. */
export const addGroup = (program: Command, name: string, description: string): Command =>
  program
    .command(name)
    .description(description)
    .configureOutput({ outputError: (text, write) => write(withoutSecrets(text)) });
