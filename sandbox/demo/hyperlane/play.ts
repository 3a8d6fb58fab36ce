import { ACCOUNTS } from '../../addresses.js';
import { watch } from '../api.js';
import type { Demo, Stage } from '../stage.js';
import { bold, dim, mark, print, shorten, started } from '../terminal.js';
import { MailboxChain } from './chains.js';
import { messageSchema } from './message.js';
import { judgeHistory } from './verdict.js';

export const hyperlaneDemo: Demo = {
  subject: 'A Hyperlane message from Base to Optimism, through a reorg',
  success: 'The index followed the message through the reorg, and kept its history.',
  play,
};

async function play(stage: Stage): Promise<boolean> {
  const base = await MailboxChain.start(stage, 'Base', 8453);
  const optimism = await MailboxChain.start(stage, 'Optimism', 10);
  for (const { name, anvil } of [base, optimism]) started(name, anvil.url, 'anvil, with a stand-in mailbox');
  const service = await stage.startService({}, { chains: { base: base.config, optimism: optimism.config } });
  started('xrelay', service.url, 'the real service, on a PostgreSQL of its own');

  const message = await base.dispatch(optimism, 'Hello from Base');
  const url = `${service.url}/hyperlane/messages/${message.id}`;
  print(
    `\n${bold(`Message ${shorten(message.id)}`)}  ${dim('as GET /hyperlane/messages/:id shows it after each step')}`,
  );
  const verdicts: boolean[] = [];
  const shows = async (status: string, step: string) => {
    const seen = await watch(url, messageSchema, stage.signal, ({ state }) => state?.status === status);
    const { dispatch, delivery } = seen.state ?? {};
    const isOnChain = dispatch && (await base.holds(dispatch)) && (!delivery || (await optimism.holds(delivery)));
    const ok = isOnChain === true && (await optimism.isDelivered(message)) === (status === 'delivered');
    verdicts.push(ok);
    print(`  ${mark(ok)} ${status.padEnd(11)}${step}`);
    return seen;
  };

  await shows('dispatched', `it is sent on Base in ${shorten(message.receipt.transactionHash)}`);
  const first = await optimism.deliver(message, ACCOUNTS.outsider);
  await shows('delivered', `a relayer delivers it on Optimism in ${shorten(first.transactionHash)}`);
  await optimism.anvil.reorg(1);
  await shows('dispatched', 'a reorg on Optimism takes the delivery back');
  const second = await optimism.deliver(message, ACCOUNTS.deployer);
  const last = await shows('delivered', `another relayer delivers it in ${shorten(second.transactionHash)}`);

  print();
  const sent = [message.receipt, first, second].map(({ transactionHash }) => transactionHash);
  return (await judgeHistory(last, [base, optimism], sent)) && verdicts.every(Boolean);
}
