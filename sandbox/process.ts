import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { type Server, createServer, Socket } from 'node:net';
import type { Readable } from 'node:stream';

export interface Supervised {
  child: ChildProcessByStdio<null, Readable, Readable>;
  /** The exit code, or null after death by a signal. */
  exited: Promise<number | null>;
}

/** How long to wait for the last output after an exit. A grandchild can hold the pipes open for good. */
const DRAIN_MS = 250;

/**
 * Spawns a process that does not outlive this one. It gets a process group of its own, so that Ctrl-C reaches only
 * the parent, which can then stop its children in order.
 */
export function supervise(
  command: string,
  args: string[],
  options: { cwd?: string; env?: NodeJS.ProcessEnv } = {},
): Supervised {
  const child = spawn(command, args, { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = new Promise<number | null>((resolve, reject) => {
    child.once('error', reject);
    child.once('close', resolve);
    child.once('exit', (code) => setTimeout(resolve, DRAIN_MS, code).unref());
  });
  if (child.pid !== undefined) child.once('exit', watchOver(child.pid));
  return { child, exited };
}

/**
 * Exit handlers do not run after SIGKILL, but the kernel always closes a dead process's pipes. So a shell waits on one,
 * and ends `pid` if it closes without a word. Returns the function that stands the shell down.
 */
function watchOver(pid: number): () => void {
  const script = 'read -r _ || { kill -TERM "$0"; kill -CONT "$0"; }';
  const shell = spawn('/bin/sh', ['-c', script, String(pid)], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  const ignore = () => undefined;
  shell.on('error', ignore).unref();
  shell.stdin.on('error', ignore);
  if (shell.stdin instanceof Socket) shell.stdin.unref();
  return () => shell.stdin.end('\n');
}

/**
 * These ports are below the range from which the system hands out ports, where another server could get one before its
 * owner listens. They are above 10080, the highest port to which `fetch` and browsers refuse to connect.
 */
const PORTS = { first: 10_100, count: 10_000 };
const RESERVED_MS = 120_000;

/** Listening on a twin port for a while reserves it against other callers, in any process. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = PORTS.first + randomInt(PORTS.count);
    const twin = await listenOn(port + PORTS.count);
    if (!twin) continue;
    twin.unref();
    setTimeout(() => twin.close(), RESERVED_MS).unref();
    const probe = await listenOn(port);
    if (!probe) continue;
    await once(probe.close(), 'close');
    return port;
  }
}

/** Null if the port is taken. */
async function listenOn(port: number): Promise<Server | null> {
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
    return server;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return null;
    throw error;
  }
}
