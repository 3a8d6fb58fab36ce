export type { ChainView } from './chain-view.js';
export { type FaultProxy, type FaultProxyOptions, startFaultProxy } from './fault-proxy.js';
export type { Answer, Fault, FaultHandle } from './faults.js';
export type { PoolSettings } from './geth-pool.js';
export type { OfferedTransaction, RecordedCall, Verdict } from './recorder.js';
export type { Call, Reply } from './rpc.js';
export { decodeTransaction } from './transaction.js';
