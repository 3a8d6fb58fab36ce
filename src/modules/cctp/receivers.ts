import { GasPrices, type PriceStore } from '../../application/cctp/gas-prices.js';
import type { ServedContract } from '../../application/cctp/ports.js';
import type { Logger } from '../../application/runtime.js';
import type { Route } from '../../domain/cctp/route.js';
import { DEFAULT_ROUTE } from '../../domain/cctp/transfer.js';
import type { Address } from '../../domain/hex.js';
import { type CctpChain, EvmCircleState } from '../../infrastructure/evm/cctp/evm-circle-state.js';
import { evmGasReader } from '../../infrastructure/evm/cctp/evm-gas-reader.js';
import { EvmRouter } from '../../infrastructure/evm/cctp/evm-router.js';
import { readDepositNonce } from '../../infrastructure/evm/cctp/find-deposit.js';
import { HookWrapperReceiver, MintReceiver, WrapperReceiver } from '../../infrastructure/evm/cctp/mint-receivers.js';
import type { LinkedContracts } from '../../infrastructure/evm/cctp/router-abi.js';
import type { SettlementSearch } from '../../infrastructure/evm/cctp/settlement-search.js';
import { xReserveReceiver } from '../../infrastructure/evm/cctp/xreserve-receiver.js';
import type { EvmChain } from '../../infrastructure/evm/evm-chain.js';
import type { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import { systemClock } from '../../infrastructure/system-clock.js';

/** The clients through which the routes of one chain are served. */
export interface ChainClients {
  rpc: RpcPool;
  chain: EvmChain;
  search: SettlementSearch;
  quoteRpc: RpcPool;
  /** The source chains that we have endpoints for, by domain. */
  sources: Map<number, CctpChain>;
  priceMaxAgeMs: number;
  priceStore(feed: Address): PriceStore;
  wallets: Address[];
}

export interface Adapters extends Pick<ServedContract, 'receiver' | 'forQuotes' | 'gasPrices' | 'depositNonceOf'> {
  /** Gives the transmitter in use. A router may have named another than the configured one. */
  transmitter(): Address;
}

const MINT_RECEIVERS = { mint: MintReceiver, wrapper: WrapperReceiver, 'hook-wrapper': HookWrapperReceiver };

/** Makes the adapters for a route's contract. This is the one place that maps a route's kind to its Receiver. */
export function adaptersFor(route: Route, clients: ChainClients, log: Logger): Adapters {
  const { rpc, chain, search, quoteRpc, sources, wallets } = clients;
  const { name, kind, contract, transmitter, usdc } = route;
  const circleOn = (pool: RpcPool, linked: () => Promise<LinkedContracts>) =>
    new EvmCircleState({ ...route, rpc: pool }, linked, sources);
  if (kind === 'xreserve') {
    const addresses = {
      router: contract,
      transmitter,
      callers: wallets,
      route: name === DEFAULT_ROUTE ? undefined : route,
    };
    const router = new EvmRouter(rpc, chain, addresses, log, search);
    const linked = () => router.facts();
    const feed = route.policy.fee.priceFeed;
    const pricing = { route, log, clock: systemClock, maxAgeMs: clients.priceMaxAgeMs };
    return {
      receiver: xReserveReceiver(router, circleOn(rpc, linked)),
      gasPrices:
        feed &&
        new GasPrices({ ...pricing, reader: evmGasReader(rpc, chain, router, feed), store: clients.priceStore(feed) }),
      depositNonceOf: (transfer) => readDepositNonce(quoteRpc, router, route.domain, transfer),
      forQuotes: {
        variant: () => router.variant(),
        onlyCaller: () => Promise.resolve(null),
        circle: circleOn(quoteRpc, linked),
      },
      transmitter: () => router.transmitter,
    };
  }
  const receiver = new MINT_RECEIVERS[kind](route, clients);
  const circle = circleOn(quoteRpc, () => Promise.resolve({ transmitter, usdc, xReserve: null }));
  return {
    receiver,
    gasPrices: null,
    depositNonceOf: () => Promise.resolve(null),
    forQuotes: { variant: () => receiver.verify().then(() => null), onlyCaller: () => receiver.onlyCaller(), circle },
    transmitter: () => transmitter,
  };
}
