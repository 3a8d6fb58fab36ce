export { type FaultProxy, type FaultProxyOptions, startFaultProxy } from './fault-proxy.js';
