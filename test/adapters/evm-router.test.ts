import { describe, onTestFinished } from 'vitest';
import { CONTRACTS } from '../../sandbox/addresses.js';
import { EvmCircleState } from '../../src/infrastructure/evm/cctp/evm-circle-state.js';
import { EvmRouter } from '../../src/infrastructure/evm/cctp/evm-router.js';
import { EvmChain } from '../../src/infrastructure/evm/evm-chain.js';
import { RpcPool } from '../../src/infrastructure/evm/rpc-pool.js';
import { silentLog } from '../support/database.js';
import { routerContract } from './contracts/router.js';

describe('EvmRouter', () => {
  routerContract((url, addresses) => {
    const rpc = new RpcPool({ chainId: 1, urls: [url], timeoutMs: 20_000, intervalMs: 50 }, silentLog);
    onTestFinished(() => rpc.close());
    const router = new EvmRouter(rpc, new EvmChain(rpc, 'finalized'), addresses, silentLog);
    const ethereum = { rpc, ...addresses, tokenMessenger: CONTRACTS.tokenMessenger };
    return Object.assign(router, { circle: new EvmCircleState(ethereum, () => router.facts()) });
  });
});
