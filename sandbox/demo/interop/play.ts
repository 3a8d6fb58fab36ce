import { parseEther } from 'ethers';
import { ACCOUNTS, sandboxKey } from '../../addresses.js';
import type { Demo, Stage } from '../stage.js';
import { bold, dim, print, shorten, started } from '../terminal.js';
import { InteropChain, messenger, tank, target } from './chains.js';
import { follow } from './follow.js';
import { showTopUp } from './top-up.js';

export const interopDemo: Demo = {
  subject: 'An OP interop message from Optimism to Base and its answer, paid for by a gas tank',
  success: 'Both messages were relayed, both refunds claimed, and the low wallet topped up.',
  play,
};

const heading = (title: string, note: string) => print(`\n${bold(title)}  ${dim(note)}`);

async function play(stage: Stage): Promise<boolean> {
  const [relayer, claimer] = [sandboxKey('interop relay'), sandboxKey('interop claim')];
  const wallets = [relayer.address, claimer.address];
  const optimism = await InteropChain.start(stage, 'Optimism', 10, wallets);
  const base = await InteropChain.start(stage, 'Base', 8453, wallets);
  for (const { name, anvil } of [optimism, base])
    started(name, anvil.url, 'anvil, with stand-ins for the messenger, inbox, gas tank and Drippie');
  const interop = { relayKeys: relayer.privateKey, claimKeys: claimer.privateKey, topUpIntervalMs: 500 };
  const service = await stage.startService({}, { chains: { optimism: optimism.config, base: base.config }, interop });
  started('xrelay', service.url, 'the real service, on a PostgreSQL of its own');

  const answer = [optimism.chainId, target.address, target.call('ping', 1).data];
  await optimism.transact(tank.call('deposit', ACCOUNTS.user), parseEther('1'));
  await optimism.transact(
    messenger.call('sendMessage', base.chainId, target.address, target.call('send', [answer]).data),
  );
  const root = await optimism.firstMessage();
  await optimism.transact(tank.call('authorizeClaim', [root]));
  const shared = { root, payer: optimism, relayer: relayer.address };

  heading(`Message ${shorten(root)}`, 'as GET /interop/messages/:hash shows it, checked against the chains');
  const first = await follow(service.url, { ...shared, hash: root, depth: 0, from: optimism, to: base }, stage.signal);

  const hash = await base.firstMessage();
  heading(`Nested message ${shorten(hash)}`, 'sent by that relay, and authorized by its claim');
  const second = await follow(service.url, { ...shared, hash, depth: 1, from: base, to: optimism }, stage.signal);

  heading(`Relay wallet ${shorten(relayer.address)}`, 'it spends on Base, and was repaid on Optimism');
  return (await showTopUp(base, relayer.address, claimer.address, stage.signal)) && first && second;
}
