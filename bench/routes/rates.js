import { peakMemory, until } from '../relay/stage.js';
import { startProfile } from './profile.js';
import { jobsOf, onStage } from './stage.js';

const DESTINATIONS = ['ethereum', 'arbitrum', 'polygon', 'avalanche', 'optimism'];

/**
 * Reads the rate from the chain's own logs. The first and last blocks are left out, since the load only partly covers
 * them, but a chain that is served late must not look fast: every block after `firstBlock` counts, even an empty one.
 */
async function perBlock(chain, burns, firstBlock) {
  const nonces = new Set(burns.map(({ nonce }) => nonce));
  const blocks = (await chain.arrivals())
    .filter(({ nonce }) => nonces.has(nonce))
    .map(({ blockNumber }) => blockNumber);
  if (blocks.length !== burns.length) throw new Error(`${blocks.length} of ${burns.length} arrived on ${chain.name}`);
  const [first, last] = [Math.min(blocks[0], firstBlock), blocks.at(-1)];
  if (last - first < 2) throw new Error(`The backlog on ${chain.name} took too few blocks to give a rate`);
  return blocks.filter((block) => block > first && block < last).length / (last - first - 1);
}

/** Posts a backlog for each of the chains at once, and follows it until every relay is confirmed. */
async function drain(stage, { service, api }, chains, relays) {
  const rounds = Array.from({ length: relays }, () => chains.map(stage.burnTo));
  const expected = ((await jobsOf(api)).confirmed ?? 0) + relays * chains.length;
  const readProfile = startProfile(stage, service);
  await Promise.all(rounds.flat().map((burn) => api.post(burn)));
  const heads = await Promise.all(chains.map(({ anvil }) => anvil.blockNumber()));
  await until(async () => (await jobsOf(api)).confirmed === expected, 'the relays', 60_000 + 500 * relays);
  const profile = readProfile();
  const burnsTo = (at) => rounds.map((round) => round[at]);
  return { profile, rates: await Promise.all(chains.map((chain, at) => perBlock(chain, burnsTo(at), heads[at] + 1))) };
}

/** Gives each destination's relays a block when only it has work, and when all have. One service does it all. */
export function aloneAndTogether(relays) {
  return onStage(DESTINATIONS, async (stage) => {
    const { chains } = stage;
    const served = await stage.serve(chains.map(({ name, chainId, anvil }) => ({ name, chainId, rpc: anvil.url })));
    const alone = [];
    for (const chain of chains) {
      alone.push(await drain(stage, served, [chain], relays));
      // The sender watches a transaction until it is final, which would be work beside the next chain's turn.
      await chain.anvil.finalize();
    }
    const together = await drain(stage, served, chains, relays);
    return {
      destinations: chains.map(({ name }, at) => ({
        name,
        alone: alone[at].rates[0],
        together: together.rates[at],
        profile: alone[at].profile,
      })),
      profile: together.profile,
      memory: await peakMemory(served.service.pid),
    };
  });
}
