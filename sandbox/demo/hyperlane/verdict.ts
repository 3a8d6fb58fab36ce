import { bold, mark, print, shorten } from '../terminal.js';
import type { MailboxChain } from './chains.js';
import type { Message } from './message.js';

/** Holds the message's history against the chains, and prints it. `sent` has every transaction that was made for it. */
export async function judgeHistory(
  { history, reorgs }: Message,
  chains: MailboxChain[],
  sent: string[],
): Promise<boolean> {
  const verdicts: boolean[] = [];
  const check = (ok: boolean, line: string) => {
    verdicts.push(ok);
    print(`  ${mark(ok)} ${line}`);
  };

  print(bold('Its history, read from the service and checked against the chains'));
  // Two chains' blocks can share a second, so their times do not order the story.
  for (const entry of history.toSorted((a, b) => sent.indexOf(a.txHash) - sent.indexOf(b.txHash))) {
    const { status, blockNumber, txHash, orphaned } = entry;
    const chain = chains.find(({ chainId }) => chainId === entry.chainId);
    const where = `${(chain?.name ?? '?').padEnd(9)} block ${blockNumber}, ${shorten(txHash)}`;
    check((await chain?.holds(entry)) === !orphaned, `${status.padEnd(11)}${where}${orphaned ? '  orphaned' : ''}`);
  }
  const listed = history.map(({ txHash }) => txHash);
  check(
    listed.toSorted().join() === sent.toSorted().join(),
    `${listed.length} entries, for ${sent.length} transactions`,
  );
  const changes = reorgs.map(({ before, after }) => `${before?.status ?? 'nothing'} to ${after?.status ?? 'nothing'}`);
  check(changes.join() === 'delivered to dispatched', `the reorg took it from ${changes.join(', ') || 'nowhere'}`);
  return verdicts.every(Boolean);
}
