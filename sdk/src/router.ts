import type { RouterVariant } from './generated/index.js';

interface RouterAbi {
  /** Whether its hookData has `relayMaxFee`, and its call a `relayFee`. */
  takesRelayFee: boolean;
  receiveAndForward: `0x${string}`;
}

const FEELESS: RouterAbi = { takesRelayFee: false, receiveAndForward: '0x60297560' };
const ROUTERS: Record<RouterVariant, RouterAbi> = {
  forwarded: FEELESS,
  spec: FEELESS,
  'relay-fee': { takesRelayFee: true, receiveAndForward: '0x2acd85d7' },
};

/** A newer service may name a variant that this SDK has never heard of. Guessing its layout would lose the money. */
export function routerAbi(variant: RouterVariant | null, refuse: (message: string) => Error): RouterAbi {
  if (!variant) throw refuse('No router variant is given, so the quote is not for an xReserve router');
  if (!Object.hasOwn(ROUTERS, variant)) throw refuse(`Unknown router variant "${variant}": update xrelay-sdk`);
  return ROUTERS[variant];
}
