import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { type Account, isRoot, serverAccount, spawnOptions } from './account.js';

const OLDEST_MAJOR = 15;

interface BinariesQuery {
  /** An existing cluster can be opened only by the major version that made it. */
  major?: number;
  account?: Account;
  directories?: string[];
}

export class PostgresNotFoundError extends Error {
  override readonly name = 'PostgresNotFoundError';

  constructor(major: number | undefined, passedOver: string[]) {
    const problem =
      major === undefined
        ? `PostgreSQL ${OLDEST_MAJOR} or newer was not found`
        : `The database in DATA_DIR was made by PostgreSQL ${major}, which was not found`;
    const detail = passedOver.length > 0 ? ` (${passedOver.join('; ')})` : '';
    const command = installers(major)[0]?.command;
    const cure = command ? `install it with: ${command}` : 'install it and put its initdb and postgres on PATH.';
    super(`${problem}${detail}. Set DATABASE_URL, or ${cure}`);
  }
}

/** Finds the first suitable PostgreSQL on this machine. */
export function findBinaries(query: BinariesQuery = {}): { major: number; initdb: string; postgres: string } {
  const { major: wanted, account = serverAccount(), directories = searchDirectories() } = query;
  const passedOver: string[] = [];

  for (const directory of installations(directories)) {
    const postgres = join(directory, 'postgres');
    const major = majorVersion(postgres, account);
    if (major === undefined) {
      passedOver.push(`${postgres} cannot be run${account.uid === undefined ? '' : ` by uid ${account.uid}`}`);
    } else if (wanted === undefined ? major >= OLDEST_MAJOR : major === wanted) {
      return { major, postgres, initdb: join(directory, 'initdb') };
    } else {
      passedOver.push(`${postgres} is version ${major}`);
    }
  }
  throw new PostgresNotFoundError(wanted, passedOver);
}

function searchDirectories(): string[] {
  const { CONDA_PREFIX, HOMEBREW_PREFIX } = process.env;
  const homebrew = [HOMEBREW_PREFIX, '/opt/homebrew', '/usr/local', '/home/linuxbrew/.linuxbrew'];
  return [
    ...pathDirectories(),
    ...(CONDA_PREFIX ? [join(CONDA_PREFIX, 'bin')] : []),
    ...newestFirst(installRoot(), /^postgresql-\d+$/),
    ...newestFirst('/usr/lib/postgresql', /^\d+$/),
    ...newestFirst('/usr', /^pgsql-\d+$/),
    ...homebrew.flatMap((prefix) => (prefix ? newestFirst(join(prefix, 'opt'), /^postgresql(@\d+)?$/) : [])),
  ];
}

function newestFirst(parent: string, pattern: RegExp): string[] {
  try {
    return readdirSync(parent)
      .filter((name) => pattern.test(name))
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
      .map((name) => join(parent, name, 'bin'));
  } catch {
    return [];
  }
}

/** Links are followed, because initdb needs the postgres that was built with it. Client-only packages drop out. */
function installations(directories: string[]): Set<string> {
  const real = directories
    .map((directory) => join(directory, 'postgres'))
    .filter((postgres) => existsSync(postgres))
    .map((postgres) => dirname(realpathSync(postgres)));
  return new Set(real.filter((directory) => existsSync(join(directory, 'initdb'))));
}

/** Asks postgres for its version as the account that will run it, which may be unable to enter root's home. */
function majorVersion(postgres: string, account: Account): number | undefined {
  const result = spawnSync(postgres, ['--version'], { ...spawnOptions(account), encoding: 'utf8', timeout: 10_000 });
  if (result.status !== 0) return undefined;
  const major = /\(PostgreSQL\) (\d+)/.exec(result.stdout)?.[1];
  return major === undefined ? undefined : Number(major);
}

const PREFERRED_MAJOR = 18;

const pathDirectories = (): string[] => (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);

/** PostgreSQL from conda-forge is installed here. Root's home would be closed to the account that runs postgres. */
function installRoot(): string {
  return isRoot() ? '/opt/xrelay' : join(homedir(), '.local', 'share', 'xrelay');
}

/** Lists the ways to install PostgreSQL on this machine, best first. Each command is one line for a POSIX shell. */
export function installers(major?: number) {
  const version = major ?? PREFERRED_MAJOR;
  const found: { source: string; command: string }[] = [];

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
