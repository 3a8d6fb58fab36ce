import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import pg from 'pg';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { isRoot, serverAccount } from '../../src/infrastructure/postgres/cluster/account.js';
import { findBinaries } from '../../src/infrastructure/postgres/cluster/binaries.js';
import { isLivePostmaster, readPidFile } from '../../src/infrastructure/postgres/cluster/cluster-folder.js';
import { startPrivateCluster } from '../../src/infrastructure/postgres/cluster/private-cluster.js';

const BUILT = dirname(
  createRequire(import.meta.url).resolve('#dist/infrastructure/postgres/cluster/private-cluster.js'),
);

/** Stands in for the service: prints the URL, notes Ctrl-C, and stops the cluster when its input ends. */
const SERVICE = `
  const { startPrivateCluster } = await import(process.argv[1]);
  process.on('SIGINT', () => console.log('draining'));
  const cluster = await startPrivateCluster(process.argv[2]);
  console.log(cluster.url);
  process.stdin.on('end', () => cluster.stop()).resume();
`;

let scratch: string;
let dataDir: string;
let cleanups: (() => unknown)[];

beforeEach(() => {
  scratch = fs.mkdtempSync(join(tmpdir(), 'xrelay cluster '));
  fs.chmodSync(scratch, 0o755);
  dataDir = join(scratch, "it's data");
  cleanups = [];
});

afterEach(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
  vi.unstubAllEnvs();
  fs.rmSync(scratch, { recursive: true, force: true });
});

const inFolder = (...names: string[]) => join(dataDir, 'postgres', ...names);
const postmaster = () => readPidFile(inFolder('data')).pid!;
const mode = (path: string) => fs.statSync(path).mode & 0o777;
const until = (condition: () => boolean) => vi.waitUntil(condition, { timeout: 60_000, interval: 5 });

async function start(options?: Parameters<typeof startPrivateCluster>[1]) {
  const cluster = await startPrivateCluster(dataDir, options);
  cleanups.push(() => cluster.stop());
  return cluster;
}

async function query(url: string, sql: string): Promise<unknown[]> {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

const store = (url: string) => query(url, 'create table kept as select 42 as answer');
const expectKept = async (url: string) => expect(await query(url, 'table kept')).toEqual([{ answer: 42 }]);

function spawnService({ code = BUILT, account = {} } = {}) {
  const entry = pathToFileURL(join(code, 'private-cluster.js')).href;
  const child = spawn(process.execPath, ['--input-type=module', '-e', SERVICE, entry, dataDir], {
    ...account,
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exit = once(child, 'exit');
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const stop = () => (child.stdin.end(), exit);
  cleanups.push(stop);
  return { pid: child.pid!, stop, nextLine: async () => String((await lines.next()).value) };
}

function childOf(parent: number, name: string): number | undefined {
  const line = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .split('\n')
    .find((row) => Number(row.trim().split(/\s+/)[1]) === parent && row.includes(name));
  return line === undefined ? undefined : parseInt(line);
}

function endAfterTest(child: ChildProcess, signal: NodeJS.Signals) {
  const exit = once(child, 'exit');
  cleanups.push(() => (child.kill(signal), exit));
}

describe('a private cluster', () => {
  it('keeps its data across a stop and a start', async () => {
    const first = await start();
    const exited = vi.fn();
    void first.exited.then(exited);
    await store(first.url);
    await Promise.all([first.stop(), first.stop()]);

    await expectKept((await start()).url);
    expect(exited).not.toHaveBeenCalled();
    expect(fs.readdirSync(dataDir)).toEqual(['postgres']);
  });

  it('listens on loopback only, behind scram and a password that only its owner reads', async () => {
    const { url } = await start({ settings: { listen_addresses: 'localhost', work_mem: '7MB' } });

    expect(await query(url, 'show listen_addresses')).toEqual([{ listen_addresses: '127.0.0.1' }]);
    expect(await query(url, 'show unix_socket_directories')).toEqual([{ unix_socket_directories: '' }]);
    expect(await query(url, 'show work_mem')).toEqual([{ work_mem: '7MB' }]);
    expect(await query(url, 'select distinct auth_method from pg_hba_file_rules')).toEqual([
      { auth_method: 'scram-sha-256' },
    ]);
    await expect(query(url.replace('@', 'x@'), 'select')).rejects.toThrow('password authentication failed');
    expect(mode(inFolder('password'))).toBe(0o600);
  });

  it('says why it cannot start, without the password, and leaves the folder usable', async () => {
    const squatter = createServer().listen(0, '127.0.0.1');
    await once(squatter, 'listening');
    const { port } = squatter.address() as AddressInfo;
    await expect(start({ port })).rejects.toThrow(`cannot listen on 127.0.0.1:${port}`);
    squatter.close();

    const failure = String(await start({ settings: { no_such_setting: '1' } }).catch((error: unknown) => error));
    expect(failure).toContain('no_such_setting');
    expect(failure).not.toContain(new URL((await start()).url).password);
  });

  it('refuses a second service on the same DATA_DIR and leaves the first alone', async () => {
    const service = spawnService();
    const url = await service.nextLine();
    await store(url);

    await expect(start()).rejects.toThrow(`DATA_DIR ${dataDir} is in use by another xrelay (pid ${service.pid})`);
    await expectKept(url);
  });

  it('lets exactly one of two simultaneous first starts in', async () => {
    const results = await Promise.allSettled([start(), start()]);
    expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  });

  it('stays up after Ctrl-C until the service stops it', async () => {
    const service = spawnService();
    const url = await service.nextLine();
    const server = postmaster();
    process.kill(-service.pid, 'SIGINT');
    expect(await service.nextLine()).toBe('draining');

    await store(url);
    expect(await service.stop()).toEqual([0, null]);
    expect(isLivePostmaster(server)).toBe(false);
  });

  it('leaves alone a server that someone started on its data by hand', async () => {
    const first = await start();
    await first.stop();
    const args = ['-D', inFolder('data'), '-h', '', '-k', inFolder('data')];
    const manual = spawn(findBinaries().postgres, args, { ...serverAccount(), cwd: '/', stdio: 'ignore' });
    endAfterTest(manual, 'SIGINT');
    await until(() => readPidFile(inFolder('data')).ready);

    await expect(start()).rejects.toThrow('"postmaster.pid" already exists');
    expect(isLivePostmaster(manual.pid!)).toBe(true);
  });

  it('names the version that made the data when the machine lacks it', async () => {
    fs.mkdirSync(inFolder('data'), { recursive: true });
    fs.writeFileSync(inFolder('data', 'PG_VERSION'), '99\n');
    await expect(start()).rejects.toThrow('made by PostgreSQL 99');
  });
});

describe('after kill -9', () => {
  const watchdog = (service: number) => childOf(service, 'xrelay-watchdog')!;

  it.each<[string, (service: number) => number[]]>([
    ['the service', (service) => [service]],
    ['its process group', (service) => [-service]],
    ['the watchdog and the service', (service) => [watchdog(service), service]],
    ['everything', (service) => [watchdog(service), postmaster(), service]],
  ])('of %s, it starts again at once with its data', async (_, victims) => {
    const service = spawnService();
    await store(await service.nextLine());
    for (const pid of victims(service.pid)) process.kill(pid, 'SIGKILL');

    await expectKept((await start()).url);
  });

  it('of the service, postgres does not stay behind', async () => {
    const service = spawnService();
    await service.nextLine();
    const server = postmaster();
    process.kill(service.pid, 'SIGKILL');
    await until(() => !isLivePostmaster(server));
  });

  it('of postgres, it reports the end and starts again with its data', async () => {
    const cluster = await start();
    await store(cluster.url);
    process.kill(postmaster(), 'SIGKILL');
    await cluster.exited;

    await expectKept((await start()).url);
  });

  it('a zombie or an empty file in place of the old server does not stop the start', async () => {
    const cluster = await start();
    await store(cluster.url);
    const { path, text } = readPidFile(inFolder('data'));
    await cluster.stop();

    // `sleep` never reaps the child that it inherits from the shell.
    const parent = spawn('/bin/sh', ['-c', 'sleep 600 & echo $!; exec sleep 600'], { ...serverAccount(), cwd: '/' });
    endAfterTest(parent, 'SIGKILL');
    const zombie = parseInt(String(await once(parent.stdout, 'data')));
    await until(() => childOf(process.pid, 'sh -c sleep') === undefined);
    process.kill(zombie, 'SIGKILL');

    for (const leftover of [text.replace(/^\d+/, String(zombie)), '']) {
      fs.writeFileSync(path, leftover);
      const next = await start();
      await expectKept(next.url);
      await next.stop();
    }
  });

  it.each([
    ['the service', false],
    ['the service and initdb', true],
  ])('of %s during the first start, the folder is not wedged', async (_, initdbToo) => {
    const service = spawnService();
    await until(() => fs.existsSync(inFolder('data.new', 'PG_VERSION')) || fs.existsSync(inFolder('data')));
    // Stopped, the service cannot reap initdb, whose pid therefore stays valid.
    process.kill(service.pid, 'SIGSTOP');
    const initdb = childOf(service.pid, 'initdb');
    if (initdbToo && initdb) process.kill(-initdb, 'SIGKILL');
    process.kill(service.pid, 'SIGKILL');

    await store((await start()).url);
  });
});

describe.skipIf(!isRoot())('as root', () => {
  it.skipIf(process.platform !== 'linux')('works under a 0700 folder, and loosens nothing', async () => {
    fs.chmodSync(scratch, 0o700);
    fs.mkdirSync(dataDir, { mode: 0o700 });
    const service = spawnService();
    await store(await service.nextLine());
    for (const pid of [childOf(service.pid, 'xrelay-watchdog')!, service.pid]) process.kill(pid, 'SIGKILL');

    const { url } = await start();
    await expectKept(url);
    await query(url, 'create database another');
    expect([mode(scratch), mode(dataDir)]).toEqual([0o700, 0o700]);
    expect(fs.lstatSync(inFolder('data', 'PG_VERSION')).uid).toBe(65534);
  });

  it('opens a copy of its data that belongs to root', async () => {
    const original = await start();
    await store(original.url);
    await original.stop();
    execFileSync('cp', ['-R', dataDir, (dataDir = join(scratch, 'copy'))]);

    await expectKept((await start()).url);
  });

  it("works for another user under that user's 0700 folder, and root can take over", async (context) => {
    const account = { uid: 65534, gid: 65534 };
    try {
      execFileSync(process.execPath, ['--version'], { ...account, cwd: '/' });
      findBinaries({ account });
    } catch {
      context.skip('only root can run this Node');
    }
    const code = join(scratch, 'code');
    fs.cpSync(BUILT, code, { recursive: true });
    fs.writeFileSync(join(code, 'package.json'), '{ "type": "module" }');
    execFileSync('chown', ['-R', '65534:65534', scratch]);
    fs.chmodSync(scratch, 0o700);
    vi.stubEnv('PATH', `${dirname(findBinaries().postgres)}:/usr/bin:/bin`);

    const service = spawnService({ code, account });
    await store(await service.nextLine());
    await service.stop();
    await expectKept((await start()).url);
  });
});

describe('finding the binaries', () => {
  function fakeBin(name: string, programs: string[], version = ''): string {
    const directory = join(scratch, name);
    fs.mkdirSync(directory);
    for (const program of programs) {
      fs.writeFileSync(join(directory, program), `#!/bin/sh\necho 'postgres (PostgreSQL) ${version}'\n`);
      fs.chmodSync(join(directory, program), 0o755);
    }
    fs.chmodSync(directory, 0o755);
    return directory;
  }
  const server = (version: string) => fakeBin(version, ['postgres', 'initdb'], version);

  it('takes the first that is new enough, or the one that made the cluster', () => {
    const directories = [server('14.9'), fakeBin('client', ['initdb']), server('18beta1'), server('16.2')];
    expect(findBinaries({ directories }).major).toBe(18);
    expect(findBinaries({ directories, major: 16 }).postgres).toMatch(/16\.2\/postgres$/);
    expect(() => findBinaries({ directories: directories.slice(0, 2) })).toThrow('is version 14');
  });

  it.skipIf(!isRoot())('passes over a copy that only root can reach', () => {
    const hidden = server('17.1');
    fs.chmodSync(hidden, 0o700);
    expect(() => findBinaries({ directories: [hidden] })).toThrow('cannot be run by uid 65534');
  });

  it.each([
    [['apt-get', 'micromamba'], /with: micromamba create -y -p .+ --override-channels -c conda-forge postgresql=18$/],
    [['apt-get'], /with: (sudo )?apt-get update && (sudo )?apt-get install -y postgresql$/],
    [[], /Set DATABASE_URL, or install it and put its initdb and postgres on PATH/],
  ])('with none, names the one command for a machine with %j', (tools, message) => {
    vi.stubEnv('PATH', fakeBin('tools', tools));
    expect(() => findBinaries({ directories: [] })).toThrow(message);
  });
});
