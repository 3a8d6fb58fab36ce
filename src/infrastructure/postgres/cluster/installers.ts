import { accessSync, constants } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { isRoot } from './account.js';

const PREFERRED_MAJOR = 18;

export interface Installer {
  source: string;
  /** One line for a POSIX shell. */
  command: string;
}

export const pathDirectories = (): string[] => (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);

/** Where PostgreSQL from conda-forge goes. Not root's home, which the account that runs postgres cannot enter. */
export function installRoot(): string {
  return isRoot() ? '/opt/xrelay' : join(homedir(), '.local', 'share', 'xrelay');
}

/** The ways to install PostgreSQL on this machine, best first. */
export function installers(major?: number): Installer[] {
  const version = major ?? PREFERRED_MAJOR;
  const found: Installer[] = [];

  const conda = ['micromamba', 'mamba', 'conda'].find(isOnPath);
  if (conda) {
    const prefix = shellQuote(join(installRoot(), `postgresql-${version}`));
    const command = `${conda} create -y -p ${prefix} --override-channels -c conda-forge postgresql=${version}`;
    found.push({ source: 'conda-forge', command });
  }
  if (isOnPath('apt-get')) {
    const apt = isRoot() ? 'apt-get' : 'sudo apt-get';
    const name = major === undefined ? 'postgresql' : `postgresql-${major}`;
    found.push({ source: 'apt', command: `${apt} update && ${apt} install -y ${name}` });
  }
  // Homebrew refuses to run as root.
  if (isOnPath('brew') && !isRoot()) found.push({ source: 'Homebrew', command: `brew install postgresql@${version}` });
  return found;
}

function isOnPath(program: string): boolean {
  return pathDirectories().some((directory) => {
    try {
      accessSync(join(directory, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

function shellQuote(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
