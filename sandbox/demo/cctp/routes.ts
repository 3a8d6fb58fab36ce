import { ROUTE_OF } from '../../destination.js';

/** This is 1 USDC. A route that is open to anyone needs a minimum, or strangers could make it pay for dust. */
export const MIN_AMOUNT = 1_000_000n;

const OPEN_ON_ARBITRUM = { chains: ['arbitrum'], allow: 'anyone', minAmount: String(MIN_AMOUNT) };

/** The demo and the development backend have these routes in xrelay.yaml, beside `default`. */
export const ROUTES = {
  payouts: { ...ROUTE_OF.mint, ...OPEN_ON_ARBITRUM },
  vault: { ...ROUTE_OF.wrapper, ...OPEN_ON_ARBITRUM },
};

export type RouteName = 'default' | keyof typeof ROUTES;
