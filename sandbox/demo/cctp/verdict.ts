import { ROUTERS } from '../../addresses.js';
import type { Transfer, World } from '../../world.js';
import type { Job } from './follow.js';
import type { Story } from './stories.js';
import { bold, formatUsdc, mark, print, red, shorten } from '../terminal.js';

export interface Result {
  story: Story;
  transfer: Transfer;
  job: Job;
}

/** Holds what the service reported against the chain, and prints it. True if all of it is right. */
export async function judge(world: World, results: Result[]): Promise<boolean> {
  const verdicts: boolean[] = [];
  const check = (ok: boolean, name: string, found: string, problem: string) => {
    verdicts.push(ok);
    print(`  ${mark(ok)} ${name.padEnd(20)}${found}${ok ? '' : red(`  ${problem}`)}`);
  };

  print(bold('Outcomes, read from the router’s logs'));
  const settlements = await world.audit.settlements();
  for (const { story, transfer, job } of results) {
    const settled = settlements.find(({ nonce }) => nonce === transfer.nonce);
    const reported = job.status === 'confirmed' && job.outcome === story.outcome && job.ethTxHash === settled?.txHash;
    check(
      reported && settled.outcome === story.outcome,
      settled?.outcome ?? 'not settled',
      settled ? `block ${settled.blockNumber}, ${shorten(settled.txHash)}` : '',
      `expected ${story.outcome}; the service says ${job.outcome ?? job.status} in ${job.ethTxHash ?? 'no transaction'}`,
    );
  }

  print();
  print(bold('Balances, read from Ethereum'));
  const holders = new Map(results.map(({ story: { holder } }) => [holder.address, holder.name]));
  for (const [address, name] of holders.set(ROUTERS[world.router], 'router')) {
    const theirs = results.filter(({ story }) => story.holder.address === address);
    const expected = theirs.reduce((sum, { story }) => sum + story.burn.amount, 0n);
    const balance = await world.audit.usdcBalance(address);
    check(balance === expected, name, formatUsdc(balance).padStart(13), `expected ${formatUsdc(expected)}`);
  }
  return verdicts.every(Boolean);
}
