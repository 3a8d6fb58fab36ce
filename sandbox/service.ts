import { mkdtemp, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { freePort, type Supervised, supervise } from './process.js';

/** An undefined value leaves the variable unset. */
export type Environment = Record<string, string | undefined>;

export interface ServiceOptions {
  /** Arguments of the `xrelay` command. Default: none, which serves. */
  args?: string[];
  /** Default: an empty folder, so that no `.env` is read. It goes when the service exits, and `./data` with it. */
  cwd?: string;
  readyTimeoutMs?: number;
  /** Default: `dist/main.js`. */
  main?: string;
}

const logLine = z.looseObject({ level: z.string(), msg: z.string() });
export type LogLine = z.infer<typeof logLine>;

/** The built service, in a process of its own. */
export class Service {
  /** The JSON lines of its standard output so far. */
  readonly logs: LogLine[] = [];
  /** The exit code, or null after death by a signal. */
  readonly exited: Promise<number | null>;
  private readonly child: Supervised['child'];
  private readonly lines: string[] = [];

  constructor(
    readonly url: string,
    { child, exited }: Supervised,
  ) {
    this.child = child;
    this.exited = exited;
    createInterface(child.stderr).on('line', (line) => this.lines.push(line));
    createInterface(child.stdout).on('line', (line) => {
      this.lines.push(line);
      const log = logLine.safeParse(parseJson(line));
      if (log.success) this.logs.push(log.data);
    });
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  get running(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  /** Everything that it has written to either stream. */
  output(): string {
    return this.lines.join('\n');
  }

  /** Waits for `/health/ready`. Throws with the output as soon as the process exits, and kills it at the deadline. */
  async ready(timeoutMs = 60_000): Promise<void> {
    const deadline = Date.now() + timeoutMs;
    while (Date.now() < deadline) {
      if (!this.running) {
        const code = await this.exited;
        throw new Error(`The service exited with code ${String(code)} before it was ready:\n${this.output()}`);
      }
      if (await this.answersReady()) return;
      await sleep(25);
    }
    await this.stop(2000);
    throw new Error(`The service was not ready within ${timeoutMs} ms:\n${this.output()}`);
  }

  /** Sends SIGTERM, and SIGKILL if that has not ended it in time. Resolves to the exit code. */
  stop(timeoutMs = 30_000): Promise<number | null> {
    this.child.kill('SIGTERM');
    this.child.kill('SIGCONT');
    const timer = setTimeout(() => this.child.kill('SIGKILL'), timeoutMs);
    return this.exited.finally(() => clearTimeout(timer));
  }

  /** Sends a signal. After SIGKILL it also waits for the process to be gone. */
  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    this.child.kill(signal);
    if (signal === 'SIGKILL') await this.exited;
  }

  private async answersReady(): Promise<boolean> {
    try {
      const response = await fetch(`${this.url}/health/ready`, { signal: AbortSignal.timeout(2000) });
      await response.arrayBuffer();
      return response.status === 200;
    } catch {
      return false;
    }
  }
}

/** Starts the service without waiting for it, as a test of a refused start needs. */
export async function spawnService(env: Environment, options: ServiceOptions = {}): Promise<Service> {
  const main = options.main ?? createRequire(import.meta.url).resolve('#dist/main.js');
  const port = env.API_PORT ?? String(await freePort());
  const cwd = options.cwd ?? (await mkdtemp(join(tmpdir(), 'xrelay-service-')));
  const { PATH, HOME } = process.env;

  const { child, exited } = supervise(process.execPath, [main, ...(options.args ?? [])], {
    cwd,
    env: { PATH, HOME, API_HOST: '127.0.0.1', ...env, API_PORT: port },
  });
  const tidied = exited.finally(async () => {
    if (options.cwd === undefined) await rm(cwd, { recursive: true, force: true, maxRetries: 5 });
  });
  return new Service(`http://127.0.0.1:${port}`, { child, exited: tidied });
}

export async function startService(env: Environment, options: ServiceOptions = {}): Promise<Service> {
  const service = await spawnService(env, options);
  await service.ready(options.readyTimeoutMs);
  return service;
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
