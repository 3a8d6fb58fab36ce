import { setTimeout as sleep } from 'node:timers/promises';
import { formatEther, parseEther } from 'ethers';
import { mark, print, shorten } from '../terminal.js';
import { drippie, type InteropChain } from './chains.js';

const [LOW, THRESHOLD, AMOUNT] = [parseEther('0.01'), parseEther('0.1'), parseEther('0.5')];
const DEADLINE_MS = 60_000;

/** Gives a wallet a drip and takes its money away. Resolves to whether `executor` then ran the drip, once. */
export async function showTopUp(
  chain: InteropChain,
  wallet: string,
  executor: string,
  signal: AbortSignal,
): Promise<boolean> {
  const name = `xrelay:${wallet}`;
  await chain.transact(drippie.call('add', name, [wallet, THRESHOLD, AMOUNT]));
  await chain.anvil.setBalance(wallet, LOW);
  const fall = `it falls to ${formatEther(LOW)} ETH on ${chain.name}, under its drip's ${formatEther(THRESHOLD)}`;
  print(`  ${mark(true)} ${'low'.padEnd(10)}${fall}`);

  const runs = () => chain.events(drippie, 'DripExecuted', name);
  for (const deadline = Date.now() + DEADLINE_MS; (await runs()).length === 0; await sleep(100, null, { signal })) {
    if (Date.now() > deadline) throw new Error(`The drip was not run within ${DEADLINE_MS / 1000} s`);
  }
  const [run, again] = await runs();
  const balance = await chain.balanceOf(wallet);
  const ok = !again && run?.args.getValue('executor') === executor && balance === LOW + AMOUNT;
  const rise = `xrelay runs the drip in ${shorten(run?.txHash ?? '')}, and the wallet has ${formatEther(balance)} ETH`;
  print(`  ${mark(ok)} ${'topped up'.padEnd(10)}${rise}`);
  return ok;
}
