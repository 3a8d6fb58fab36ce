import { ACCOUNTS, CONTRACTS, ROUTERS } from '../../addresses.js';
import type { Arrival, Destination } from '../../destination.js';
import type { Transfer, World } from '../../world.js';
import { bold, formatUsdc, mark, print, red, shorten } from '../terminal.js';
import type { Job } from './follow.js';
import type { Story } from './stories.js';

export interface Result {
  story: Story;
  transfer: Transfer;
  job: Job;
}

/** This is how a transfer ended, as its destination's logs show it. */
type Settled = Pick<Arrival, 'nonce' | 'txHash' | 'blockNumber'> & { outcome: string };

interface Check {
  ok: boolean;
  name: string;
  found: string;
  problem: string;
}

/** Holds what the service reported against the chains, and prints it. True if all of it is right. */
export async function judge(world: World, arbitrum: Destination, results: Result[]): Promise<boolean> {
  const toEthereum = results.filter(({ story }) => story.route === 'default');
  const toArbitrum = results.filter(({ story }) => story.route !== 'default');
  const arrivals = (await arbitrum.arrivals()).map((arrival) => ({ ...arrival, outcome: outcomeOf(world, arrival) }));
  const sections = {
    'Outcomes, read from the router’s logs on Ethereum': checkOutcomes(toEthereum, await world.audit.settlements()),
    'Balances, read from Ethereum': await checkEthereumBalances(world, toEthereum),
    'Outcomes, read from the transmitter’s logs on Arbitrum': checkOutcomes(toArbitrum, arrivals),
    'Balances, read from Arbitrum': await checkArbitrumBalances(arbitrum, toArbitrum),
  };

  for (const [title, checks] of Object.entries(sections)) {
    print(`\n${bold(title)}`);
    for (const { ok, name, found, problem } of checks) {
      print(`  ${mark(ok)} ${name.padEnd(20)}${found}${ok ? '' : red(`  ${problem}`)}`);
    }
  }
  return Object.values(sections).every((checks) => checks.every(({ ok }) => ok));
}

/** The transmitter logs its caller, which is the relayer for a plain mint and the vault for a wrapper's call. */
function outcomeOf({ relayer }: World, { caller }: Arrival): string {
  if (caller === CONTRACTS.vault) return 'executed';
  return caller === relayer.address ? 'minted' : 'sent by another';
}

function checkOutcomes(results: Result[], settlements: Settled[]): Check[] {
  return results.map(({ story, transfer, job }) => {
    const settled = settlements.find(({ nonce }) => nonce === transfer.nonce);
    const reported = job.status === 'confirmed' && job.outcome === story.outcome && job.ethTxHash === settled?.txHash;
    const claim = `${job.outcome ?? job.status} in ${job.ethTxHash ?? 'no transaction'}`;
    return {
      ok: reported && settled.outcome === story.outcome,
      name: settled?.outcome ?? 'not settled',
      found: settled ? `block ${settled.blockNumber}, ${shorten(settled.txHash)}` : '',
      problem: `expected ${story.outcome}; the service says ${claim}`,
    };
  });
}

function checkEthereumBalances(world: World, results: Result[]): Promise<Check[]> {
  const holders = holdersOf(results).set(ROUTERS[world.router], 'router');
  return checkHolders(holders, results, (address) => world.audit.usdcBalance(address));
}

/** A plain mint to the vault would give it the same balance. Only the credit shows that its function ran. */
async function checkArbitrumBalances(arbitrum: Destination, results: Result[]): Promise<Check[]> {
  const balances = await checkHolders(holdersOf(results), results, (address) => arbitrum.balanceOf(address));
  const credit = await arbitrum.creditOf(ACCOUNTS.payee);
  return [...balances, checkAmount('payee’s credit', credit, sentTo(CONTRACTS.vault, results))];
}

function checkHolders(
  holders: Map<string, string>,
  results: Result[],
  balanceOf: (address: string) => Promise<bigint>,
): Promise<Check[]> {
  return Promise.all(
    [...holders].map(async ([address, name]) => checkAmount(name, await balanceOf(address), sentTo(address, results))),
  );
}

function checkAmount(name: string, amount: bigint, expected: bigint): Check {
  const found = formatUsdc(amount).padStart(13);
  return { ok: amount === expected, name, found, problem: `expected ${formatUsdc(expected)}` };
}

const holdersOf = (results: Result[]) => new Map(results.map(({ story: { holder } }) => [holder.address, holder.name]));

const sentTo = (address: string, results: Result[]): bigint =>
  results.reduce((sum, { story }) => (story.holder.address === address ? sum + story.burn.amount : sum), 0n);
