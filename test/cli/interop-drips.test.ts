import { HDNodeWallet, parseEther } from 'ethers';
import { expect, test } from 'vitest';
import { sandboxKey } from '../../sandbox/addresses.js';
import { configFile, startChain } from '../support/chains.js';
import { deployDrippie, OWNER } from '../support/interop-contracts.js';
import { xrelay } from './run.js';

const ownerKey = HDNodeWallet.fromPhrase(`${'test '.repeat(11)}junk`).privateKey;

test('it gives each wallet a working drip on the real Drippie, once', async () => {
  const { anvil, entry } = await startChain(901);
  const drippie = await deployDrippie(anvil);
  await drippie.fund(parseEther('5'));
  const [relay, claim] = ['relay', 'claim'].map(sandboxKey);
  const CONFIG_FILE = await configFile({
    chains: { a: { ...entry, interop: { drippie: drippie.address } } },
    interop: { relayKeys: '${RELAY_KEY}', claimKeys: claim.privateKey },
  });
  const terms = ['--check', drippie.check.address, '--threshold', '0.1', '--amount', '0.5'];
  const run = (DRIPPIE_OWNER_KEY, ...flags) =>
    xrelay(['interop', 'drips', ...terms, ...flags], { CONFIG_FILE, RELAY_KEY: relay.privateKey, DRIPPIE_OWNER_KEY });
  const refusal = (words) => ({ code: 1, stderr: expect.stringContaining(words) });
  const sent = async () => Number(await anvil.rpc('eth_getTransactionCount', OWNER, 'latest'));
  const before = await sent();

  expect((await run('', '--dry-run')).stdout).toContain(`a: would create and activate xrelay:${relay.address}`);
  await expect(run(relay.privateKey)).resolves.toMatchObject(refusal(`the Drippie's owner is ${OWNER}`));
  await expect(run(ownerKey, '--check', drippie.address)).resolves.toMatchObject(refusal('no CheckBalanceLow'));
  expect(await sent()).toBe(before);

  await expect(run(ownerKey)).resolves.toMatchObject({ code: 0, stderr: '' });
  expect((await run(ownerKey)).stdout.match(/is already active/g)).toHaveLength(2);
  await expect(run(ownerKey, '--amount', '1')).resolves.toMatchObject(refusal('exists with other terms'));
  expect(await sent()).toBe(before + 4);

  for (const { address } of [relay, claim]) {
    await anvil.setBalance(address, parseEther('0.1'));
    await expect(drippie.read('executable', `xrelay:${address}`)).rejects.toThrow('dripcheck failed');
    await anvil.setBalance(address, parseEther('0.09'));
    await anvil.transact(drippie.call('drip', `xrelay:${address}`));
    expect(BigInt(await anvil.rpc('eth_getBalance', address, 'latest'))).toBe(parseEther('0.59'));
  }
});
