import type { Service } from '../service.js';
import type { World } from '../world.js';
import { follow } from './follow.js';
import { Stage } from './stage.js';
import { STORIES } from './stories.js';
import { bold, dim, formatUsdc, green, mark, print, red } from './terminal.js';
import { judge, type Result } from './verdict.js';

const INTERRUPTED = 130;

/** Relays three burns through the real service in a local world. Resolves to the exit code. */
export async function runDemo(): Promise<number> {
  const stage = new Stage();
  try {
    print(`${bold('xrelay demo')}  ${dim('USDC from Base to Ethereum over CCTP, all on this machine')}\n`);
    const world = await openWorld(stage);
    const service = await stage.startService(world.env());
    started('xrelay', service.url, 'the real service, on a PostgreSQL of its own');

    const right = await judge(world, await relayAll(world, service, stage.signal));
    if (!right) throw new Error('The chain does not show what was expected');
    print(`\n${green('All three transfers arrived where they should.')}`);
    return 0;
  } catch (error) {
    if (stage.signal.aborted) {
      print(dim('\nInterrupted. Stopping…'));
      return INTERRUPTED;
    }
    print(`\n${red('The demo failed.')} ${stage.explain(error)}`);
    return 1;
  } finally {
    await stage.close();
  }
}

/** Blocks and attestations take a moment here, so that each step can be seen. */
async function openWorld(stage: Stage): Promise<World> {
  const world = await stage.startWorld({ ethereum: { blockTime: 1 } });
  world.iris.attestationDelayMs = 1000;
  started('Base', (await world.source()).url, 'anvil, where USDC is burned');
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
