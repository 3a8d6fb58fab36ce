import type { FeeRates } from '../../domain/cctp/quote.js';
import { TryLater } from '../errors.js';
import { POLL_LOOP, type CctpContext } from './context.js';

const FRESH_MS = 60_000;
/** An old rate is still safe to quote: if it has risen, Circle attests at standard speed instead of taking more. */
const USABLE_MS = 600_000;
const PATIENCE_MS = 5000;
const LOOK_EVERY_MS = 25;

/** Circle's fees for a chain. Only the poller may spend Iris's rate, so other replicas ask it through the database. */
export async function currentFeeRates(context: CctpContext, sourceDomain: number): Promise<FeeRates> {
  const { fees, clock, cooldown, wakeups } = context;
  const askedAt = clock.now();
  const known = await fees.read(sourceDomain);
  const age = askedAt - (known.fetchedAt ?? -Infinity);
  if (known.rates && age < FRESH_MS) return known.rates;
  await fees.want(sourceDomain);
  wakeups.wake(POLL_LOOP);
  if (known.rates && age < USABLE_MS) return known.rates;

  const blocked = await cooldown.current(askedAt);
  while (!blocked && clock.now() - askedAt < PATIENCE_MS) {
    await clock.sleep(LOOK_EVERY_MS);
    const { rates, fetchedAt, wanted } = await fees.read(sourceDomain);
    if (rates && fetchedAt !== known.fetchedAt) return rates;
    if (!wanted) break;
  }
  throw new TryLater("Circle's fees are unavailable", blocked ? Math.ceil((blocked.until - askedAt) / 1000) : 5);
}
