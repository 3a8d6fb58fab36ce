import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { keccak256 } from 'ethers';
import { inject } from 'vitest';
import { stringify } from 'yaml';
import { startAnvil } from '../../sandbox/anvil.js';
import { startFaultProxy } from '../../sandbox/fault-proxy/fault-proxy.js';
import { spawnService } from '../../sandbox/service.js';
import { Api } from './api.js';
import { createDatabase, sql, tempFolder } from './database.js';
import { deployHyperlane } from './hyperlane-contracts.js';
import { atEnd, onFailure } from './lifetime.js';
import { QUICK } from './rig.js';

/** The path of an xrelay.yaml, for CONFIG_FILE. */
export async function configFile(content) {
  const path = join(await tempFolder(), 'xrelay.yaml');
  await writeFile(path, stringify(content));
  return path;
}

/** An anvil behind a fault proxy, with its entry for xrelay.yaml. Both end with the test. */
export async function startChain(chainId, options = {}, proxyOptions = {}) {
  const anvil = await startAnvil({ chainId, ...options });
  atEnd(() => anvil.stop());
  const proxy = await startFaultProxy(anvil.url, proxyOptions);
  atEnd(() => proxy.close());
  return { chainId, anvil, proxy, entry: { chainId, rpc: [proxy.url], startBlock: 0, pollIntervalMs: 50 } };
}

export async function startHyperlaneChain(chainId, domain = chainId, options = {}) {
  const chain = await startChain(chainId, options);
  const contracts = await deployHyperlane(chain.anvil, domain);
  async function dispatch(...args) {
    const receipt = await chain.anvil.transact(contracts.dispatch(...args));
    const [message] = contracts.messagesIn(receipt);
    return { id: keccak256(message), message, receipt };
  }
  const deliver = ({ message }) => chain.anvil.transact(contracts.process(message));
  return { ...chain, domain, contracts, dispatch, deliver, entry: { ...chain.entry, hyperlane: contracts.config } };
}

/** The built service with this xrelay.yaml and no CCTP variables, on a new database unless `env` names one. */
export async function startFollowing(file, env = {}) {
  const databaseUrl = env.DATABASE_URL ?? (await createDatabase());
  const service = await spawnService(
    {
      ...QUICK,
      CONFIG_FILE: await configFile(file),
      DATABASE_URL: databaseUrl,
      ...env,
    },
    { main: inject('bundle') },
  );
  atEnd(() => service.kill('SIGKILL'));
  onFailure(() => console.error(service.output().slice(-8000)));
  await service.ready();
  const query = (text, values = []) => sql(databaseUrl, text, values);
  return { service, api: new Api(service.url), databaseUrl, query, lines: () => service.logs.map(({ msg }) => msg) };
}
