import { min, sum } from '../../src/domain/bigint.js';
import { costOf } from '../../src/domain/sending/slot.js';
import { usesUpTo } from './chain/blocks.js';
import { gasNeededBy } from './chain/contract.js';
import { demand, place } from './invariants.js';
import { FEE_CAP } from './settings.js';

const raised = (fee, times) => (times === 0 ? fee : raised((fee * 11n + 9n) / 10n, times - 1));

/** Judges what our wallets have lost by the model chain's own accounts, once the run is over. */
export function checkSpending(world, slots) {
  const { chain, jobs, settings } = world;
  const depth = settings.policy.maxInFlight;
  const signed = new Map();
  for (const tx of world.signed.values()) signed.set(place(tx), [...(signed.get(place(tx)) ?? []), tx]);
  const ours = usesUpTo(chain.tip).filter(({ tx }) => !tx.foreign);
  const charged = sum(ours.map(({ cost }) => cost));

  // A no-op that replaces a call is paid for by that call's intent, so only those that fill holes make a run.
  const fills = ours.map(({ tx }) => tx).filter((tx) => signed.get(place(tx)).every(({ key }) => !key));
  for (const { from, nonce } of fills) {
    const run = fills.filter((tx) => tx.from === from && tx.nonce >= nonce && tx.nonce <= nonce + depth);
    demand(world, run.length <= depth, 'no run of no-ops is longer than the depth', () => place({ from, nonce }));
  }

  // An honest tip is never above the market's whole price, but for one bump at each replacement.
  const replacements = (tx) => signed.get(place(tx)).indexOf(tx);
  const mostBumps = Math.max(0, ...ours.map(({ tx }) => replacements(tx)));
  const price = min(
    raised(chain.highestPrice, mostBumps) + (settings.legacy ? 0n : chain.highestPrice),
    raised(FEE_CAP, 1),
  );
  const costAt = (nature) => gasNeededBy(nature) * price + settings.l1Fee;
  // Each intent may cost its call, a no-op in the call's place, and a hole before it.
  const bound = sum([...jobs.values()].map(({ nature }) => costAt(nature) + BigInt(1 + depth) * costAt(null)));
  demand(world, charged <= bound, 'spending is bounded', () => `${charged} wei, over ${bound}`);

  for (const { tx, tip } of ours) {
    const honest = raised(chain.highestPrice, replacements(tx));
    demand(world, tip <= honest, 'no tip follows a wild answer', () => `${tip}, over ${honest}, ${place(tx)}`);
  }

  const booked = sum(slots.filter(({ stranded }) => !stranded).map(costOf));
  demand(world, booked === charged, 'what is booked is what was charged', () => `${booked} wei, not ${charged}`);
}
