import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Service, spawnService } from '../service.js';
import { startWorld, type World } from '../world.js';
import { follow } from './follow.js';
import { STORIES } from './stories.js';
import { bold, dim, formatUsdc, green, mark, print, red } from './terminal.js';
import { judge, type Result } from './verdict.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
const INTERRUPTED = 130;

/** Relays three burns through the real service in a local world. Resolves to the exit code. */
export async function runDemo(): Promise<number> {
  const interruption = new AbortController();
  const { signal } = interruption;
  const interrupt = () => interruption.abort();
  for (const name of SIGNALS) process.on(name, interrupt);

  const dataDir = await mkdtemp(join(tmpdir(), 'xrelay-demo-'));
  let world: World | undefined;
  let service: Service | undefined;
  try {
    print(`${bold('xrelay demo')}  ${dim('USDC from Base to Ethereum over CCTP, all on this machine')}\n`);
    world = await openWorld();
    signal.throwIfAborted();

    const intervals = { POLL_CYCLE_INTERVAL_MS: '200', SUBMITTER_POLL_INTERVAL_MS: '200' };
    service = await spawnService({ ...world.env(), ...intervals, DATA_DIR: dataDir });
    await unlessAborted(service.ready(), signal);
    started('xrelay', service.url, 'the real service, on a PostgreSQL of its own');

    const right = await judge(world, await relayAll(world, service, signal));
    if (!right) throw new Error('The chain does not show what was expected');
    print(`\n${green('All three transfers arrived where they should.')}`);
    return 0;
  } catch (error) {
    if (signal.aborted) {
      print(dim('\nInterrupted. Stopping…'));
      return INTERRUPTED;
    }
    explain(error, service);
    return 1;
  } finally {
    await service?.stop();
    await world?.stop();
    await rm(dataDir, { recursive: true, force: true, maxRetries: 5 });
    for (const name of SIGNALS) process.off(name, interrupt);
  }
}

/** Blocks and attestations take a moment here, so that each step can be seen. */
async function openWorld(): Promise<World> {
  const world = await startWorld({ ethereum: { blockTime: 1 } });
  world.iris.attestationDelayMs = 1000;
  try {
    started('Base', (await world.source()).url, 'anvil, where USDC is burned');
  } catch (error) {
    await world.stop();
    throw error;
  }
  started('Ethereum', world.ethereum.url, 'anvil, with stand-ins for CCTP, xReserve and the router');
  started('Iris', world.iris.url, 'a stand-in for Circle’s attestation service');
  return world;
}

async function relayAll(world: World, service: Service, signal: AbortSignal): Promise<Result[]> {
  const results: Result[] = [];
  for (const [index, story] of STORIES.entries()) {
    print(`\n${bold(`${index + 1}. ${formatUsdc(story.burn.amount)} ${story.title}`)}`);
    const transfer = await world.burn(story.burn);
    results.push({ story, transfer, job: await follow(service.url, transfer, signal) });
  }
  print();
  return results;
}

function started(name: string, url: string, role: string): void {
  print(`  ${mark(true)} ${name.padEnd(9)} ${url}  ${dim(role)}`);
}

function explain(error: unknown, service: Service | undefined): void {
  const message = error instanceof Error ? error.message : String(error);
  print(`\n${red('The demo failed.')} ${message}`);
  const output = service?.output() ?? '';
  if (!message.includes(output)) print(`\nThe service’s last lines:\n${dim(output.split('\n').slice(-20).join('\n'))}`);
}

function unlessAborted(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(new Error('Interrupted'));
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject);
  });
}
