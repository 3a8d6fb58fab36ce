import { formatEther } from 'ethers';
import { watch } from '../api.js';
import { mark, print, shorten } from '../terminal.js';
import { type Emitted, type InteropChain, messenger, tank } from './chains.js';
import { type Message, messageSchema } from './message.js';

export interface Journey {
  hash: string;
  root: string;
  depth: number;
  from: InteropChain;
  to: InteropChain;
  /** Where the gas provider's deposit is. */
  payer: InteropChain;
  relayer: string;
}

const isOnly = (events: Emitted[], txHash: string | null | undefined) =>
  events.length === 1 && events[0]?.txHash === txHash;

/** Prints each step of a message as the service reports it. Resolves to whether the chains bear all of them out. */
export async function follow(serviceUrl: string, journey: Journey, signal: AbortSignal): Promise<boolean> {
  const { hash, root, depth, from, to, payer, relayer } = journey;
  const until = (isDone: (message: Message) => boolean) =>
    watch(`${serviceUrl}/interop/messages/${hash}`, messageSchema, signal, isDone);
  const verdicts: boolean[] = [];
  const check = (ok: boolean, step: string, line: string) => {
    verdicts.push(ok);
    print(`  ${mark(ok)} ${step.padEnd(10)}${line}`);
  };

  const sent = await until(() => true);
  check(
    isOnly(await from.events(messenger, 'SentMessage'), sent.sourceTxHash) &&
      sent.rootMessageHash === root &&
      sent.depth === depth,
    'sent',
    `on ${from.name} in ${shorten(sent.sourceTxHash)}, at depth ${sent.depth} of root ${shorten(sent.rootMessageHash)}`,
  );

  const { relay } = await until(({ status, relay }) => status === 'relayed' && Boolean(relay?.txHash));
  const relays = await to.events(messenger, 'RelayedMessage');
  check(
    isOnly(relays, relay?.txHash) && relays[0]?.args.getValue('messageHash') === hash,
    'relayed',
    `on ${to.name} in ${shorten(relay?.txHash ?? '')}, through the gas tank`,
  );

  const { refund } = await until(({ refund }) => refund !== null && refund.status !== 'pending');
  const claims = await payer.events(tank, 'Claimed', hash, relayer);
  const amount = BigInt(refund?.amountWei ?? 0);
  check(
    refund?.status === 'claimed' && isOnly(claims, refund.txHash) && claims[0]?.args.getValue('relayCost') === amount,
    'refunded',
    `on ${payer.name} in ${shorten(refund?.txHash ?? '')}: ${formatEther(amount)} ETH to the relay wallet`,
  );
  return verdicts.every(Boolean);
}
