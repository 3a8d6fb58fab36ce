import { describe, onTestFinished } from 'vitest';
import { EvmRouter } from '../../src/infrastructure/evm/cctp/evm-router.js';
import { EvmChain } from '../../src/infrastructure/evm/evm-chain.js';
import { RpcPool } from '../../src/infrastructure/evm/rpc-pool.js';
import { silentLog } from '../support/database.js';
import { routerContract } from './contracts/router.js';

describe('EvmRouter', () => {
  routerContract((url, addresses) => {
    const rpc = new RpcPool({ chainId: 1, urls: [url], timeoutMs: 20_000, intervalMs: 50 }, silentLog);
    onTestFinished(() => rpc.close());
    return new EvmRouter(rpc, new EvmChain(rpc, 'finalized'), addresses, silentLog);
  });
});
