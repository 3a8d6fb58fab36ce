import { expect, onTestFinished, test } from 'vitest';
import { spawnService } from '../../../sandbox/service.js';
import { PASSWORD, writeKeystore } from '../../adapters/signers-support.js';
import { configFile } from '../../support/chains.js';
import { createDatabase } from '../../support/database.js';
import { KEYS, RELAYERS, startInteropChain, startRelayer } from './support.js';

test('the start warns when nothing could be relayed', async () => {
  const { entry } = await startInteropChain(901);
  const warning = 'OP interop has no gas tank and sponsors nothing, so nothing will be relayed';
  const { lines } = await startRelayer([{ chainId: 901, entry: { ...entry, interop: {} } }]);
  await expect.poll(lines).toContain(warning);
});

test.for(['a key', 'a keystore'])('%s in both pools stops the start, and is not shown', async (form) => {
  const { entry } = await startInteropChain(901);
  const [key] = KEYS.relayKeys;
  const claimers =
    form === 'a key'
      ? { claimKeys: [key] }
      : { claimKeystores: await writeKeystore(RELAYERS[0]), keystorePassword: PASSWORD };
  const CONFIG_FILE = await configFile({ chains: { op: entry }, interop: { ...KEYS, ...claimers } });
  const service = await spawnService({ CONFIG_FILE, DATABASE_URL: await createDatabase() });
  onTestFinished(() => service.kill());

  expect(await service.exited).toBeGreaterThan(0);
  expect(service.output()).toContain('the two pools must not share one');
  expect(service.output()).not.toContain(key.slice(2));
});
