import { SOURCE } from '../../addresses.js';
import type { Destination } from '../../destination.js';
import type { Service } from '../../service.js';
import type { World } from '../../world.js';
import type { Demo, Stage } from '../stage.js';
import { bold, formatUsdc, print, started } from '../terminal.js';
import { follow } from './follow.js';
import { ROUTES } from './routes.js';
import { type Story, storiesFor } from './stories.js';
import { judge, type Result } from './verdict.js';

export const cctpDemo: Demo = {
  subject: 'USDC from Base to Ethereum and Arbitrum over CCTP',
  success: 'All six transfers arrived where they should.',
  async play(stage) {
    const { world, arbitrum } = await openWorld(stage);
    const base = {
      chainId: SOURCE.chainId,
      rpc: (await world.source()).url,
      startBlock: 0,
      cctp: { domain: SOURCE.domain },
    };
    const chains = { base, arbitrum: { chainId: arbitrum.chainId, rpc: arbitrum.anvil.url } };
    const service = await stage.startService(world.env(), { chains, cctp: { routes: ROUTES } });
    started('xrelay', service.url, 'the real service, on a PostgreSQL of its own');
    return judge(world, arbitrum, await relayAll(storiesFor(arbitrum), world, service, stage.signal));
  },
};

/** Blocks and attestations take a moment here, so that each step can be seen. */
async function openWorld(stage: Stage): Promise<{ world: World; arbitrum: Destination }> {
  const world = await stage.startWorld({ ethereum: { blockTime: 0.5 } });
  world.iris.attestationDelayMs = 500;
  const [base, arbitrum] = await Promise.all([world.source(), world.chain('arbitrum', { blockTime: 0.25 })]);
  started('Base', base.url, 'anvil, where USDC is burned');
  started('Ethereum', world.ethereum.url, 'anvil, with stand-ins for CCTP, xReserve and the router');
  started('Arbitrum', arbitrum.anvil.url, 'anvil, with stand-ins for CCTP and a vault');
  started('Iris', world.iris.url, 'a stand-in for Circle’s attestation service');
  return { world, arbitrum };
}

async function relayAll(stories: Story[], world: World, service: Service, signal: AbortSignal): Promise<Result[]> {
  const results: Result[] = [];
  for (const [index, story] of stories.entries()) {
    print(`\n${bold(`${index + 1}. ${formatUsdc(story.burn.amount)} ${story.title}`)}`);
    const transfer = await world.burn(story.burn);
    results.push({ story, transfer, job: await follow(service.url, transfer, story, signal) });
  }
  return results;
}
