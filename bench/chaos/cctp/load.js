import { ROUTERS } from '#dist/sandbox/addresses.js';
import { hookFor, ROUTE_OF } from '#dist/sandbox/destination.js';
import { randomHash } from '#dist/sandbox/messages.js';

export const DESTINATIONS = ['ethereum', 'arbitrum', 'polygon'];

/** The wrapper swallows a hook that runs out of gas, so a node's estimate leaves out this much. */
const HEAVY_HOOK_GAS = 400_000;

const everywhere = { chains: DESTINATIONS, allow: 'anyone' };

/** The variables add the route `default`, to another router. */
export const ROUTES = {
  payouts: { ...ROUTE_OF.mint, ...everywhere },
  vault: { ...ROUTE_OF.wrapper, ...everywhere },
  hooks: { ...ROUTE_OF['hook-wrapper'], ...everywhere },
  previous: { kind: 'xreserve', contract: ROUTERS.spec, chains: ['ethereum'], allow: 'anyone' },
};

function hooked(chain, gas) {
  const tag = randomHash();
  return { route: 'hooks', tag, fields: { ...chain.burnTo('hook-wrapper'), hookData: hookFor(tag, gas) } };
}

/** Each of these is sent to every destination. It names the route that must take the burn. */
const TO_ANY_CHAIN = [
  (chain) => ({ route: 'payouts', fields: chain.burnTo('mint') }),
  (chain, wallet) => ({ route: 'payouts', fields: { ...chain.burnTo('mint'), destinationCaller: wallet.address } }),
  (chain) => ({ route: 'vault', fields: chain.burnTo('wrapper') }),
  (chain) => hooked(chain, 0),
  (chain) => hooked(chain, HEAVY_HOOK_GAS),
];
const TO_ETHEREUM = [
  () => ({ route: 'default', fields: { router: 'forwarded' } }),
  () => ({ route: 'previous', fields: { router: 'spec' } }),
];

/** Posts one burn. The steps go round every sort of burn on every chain, and each round names another wallet. */
export async function postBurn({ world, chains, wallets, fleet, burns }, step, signal) {
  const round = chains.flatMap((chain) =>
    [...TO_ANY_CHAIN, ...(chain.name === 'ethereum' ? TO_ETHEREUM : [])].map((make) => ({ chain, make })),
  );
  const { chain, make } = round[step % round.length];
  const { fields, ...expected } = make(chain, wallets[Math.floor(step / round.length) % wallets.length]);
  // No two burns are for one amount and most pay Circle a fee, so that a wrong amountReceived shows.
  const amounts = { amount: 100_000_000n + 1000n * BigInt(step), feeExecuted: BigInt(step % 100) };
  const { sourceDomain, txHash, nonce } = world.fabricate({ ...fields, ...amounts });
  burns.push({ txHash, nonce, chain, ...expected });

  const init = { method: 'POST', headers: { 'content-type': 'application/json' } };
  const { status } = await fleet.request('/relay', { ...init, body: JSON.stringify({ sourceDomain, txHash }) }, signal);
  if (status >= 300) throw new Error(`POST /relay answered ${status}`);
}
