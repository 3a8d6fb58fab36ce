import { onTestFinished } from 'vitest';
import { startAnvil } from '../../sandbox/anvil.js';
import { startFaultProxy } from '../../sandbox/fault-proxy/fault-proxy.js';
import { RpcPool } from '../../src/infrastructure/evm/rpc-pool.js';
import { logTo } from '../support/database.js';

export const refusal = (code, message, data?) => ({ error: { code, message, data } });

/** A bare node, fault proxies before it, and a pool of those. All end with the test. */
export async function startPool({ endpoints = 1, node = {}, urlOf = (proxy) => proxy.url, ...options } = {}) {
  const anvil = await startAnvil({ chainId: 1, ...node });
  onTestFinished(() => anvil.stop());
  const proxies = await Promise.all(Array.from({ length: endpoints }, () => startFaultProxy(anvil.url)));
  onTestFinished(() => Promise.all(proxies.map((proxy) => proxy.close())));

  const lines = [];
  const write = (line) => lines.push(line);
  const settings = { chainId: 1, urls: proxies.map(urlOf), timeoutMs: 30_000, intervalMs: 20, ...options };
  const pool = new RpcPool(settings, logTo(write));
  onTestFinished(() => pool.close());
  return { anvil, proxies, pool, lines };
}
