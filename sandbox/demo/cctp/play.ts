import { SOURCE } from '../../addresses.js';
import type { Service } from '../../service.js';
import type { World } from '../../world.js';
import type { Demo, Stage } from '../stage.js';
import { bold, formatUsdc, print, started } from '../terminal.js';
import { follow } from './follow.js';
import { STORIES } from './stories.js';
import { judge, type Result } from './verdict.js';

export const cctpDemo: Demo = {
  subject: 'USDC from Base to Ethereum over CCTP',
  success: 'All four transfers arrived where they should.',
  async play(stage) {
    const world = await openWorld(stage);
    const base = {
      chainId: SOURCE.chainId,
      rpc: (await world.source()).url,
      startBlock: 0,
      cctp: { domain: SOURCE.domain },
    };
    const service = await stage.startService(world.env(), { chains: { base } });
    started('xrelay', service.url, 'the real service, on a PostgreSQL of its own');
    return judge(world, await relayAll(world, service, stage.signal));
  },
};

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
    results.push({ story, transfer, job: await follow(service.url, transfer, story.posted, signal) });
  }
  print();
  return results;
}
