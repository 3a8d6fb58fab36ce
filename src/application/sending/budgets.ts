import type { Fees } from '../../domain/sending/fees.js';
import { type Intent, POOL_PAYS } from '../../domain/sending/intent.js';
import { type Budget, costAt } from '../../domain/sending/plan-queue.js';
import type { SlotStore, SpendingLimit } from './sender-store.js';
import type { WalletPool } from './signer.js';

const DAY_MS = 86_400_000;

type Spending = Pick<SlotStore, 'spent'>;

/**
 * Keeps a pool's daily budgets apart: its own, and one for each payer that has one. It remembers which have run out, so
 * that the intents which wait for them are left out of the queue and stand in front of nobody else's.
 */
export class Budgets {
  /** Each payer whose budget has run out is listed with the intent that it could not pay for. */
  private readonly waiting = new Map<string, Intent>();

  constructor(private readonly pool: WalletPool) {}

  get spentOut(): string[] {
    return [...this.waiting.keys()];
  }

  noteSpentOut(found: ReadonlyMap<string, Intent>): void {
    for (const [payer, intent] of found) this.waiting.set(payer, intent);
  }

  /** Lets every payer's intents be tried again, as the one that a payer waits for may be gone or wrongly estimated. */
  forget(): void {
    this.waiting.clear();
  }

  /** Lets in again the intents of each payer whose budget now has room. */
  async refresh(slots: Spending, fees: Fees, now: number): Promise<void> {
    for (const [payer, { limit, spent }] of await this.read(slots, this.spentOut, now)) {
      const intent = this.waiting.get(payer);
      if (intent && spent + costAt(fees, intent) <= limit) this.waiting.delete(payer);
    }
  }

  async read(slots: Spending, payers: string[], now: number): Promise<Map<string, Budget>> {
    const read = async ({ pool, since, payer, limit }: SpendingLimit) =>
      [payer, { limit, spent: await slots.spent(pool, since, payer) }] as const;
    return new Map(await Promise.all(this.limitsOf(payers, now).map(read)));
  }

  /** Gives the limits of those of these payers that have one. */
  limitsOf(payers: string[], now: number): SpendingLimit[] {
    const { name: pool, dailyBudget, payerBudgets } = this.pool;
    return [...new Set(payers)].flatMap((payer) => {
      const limit = payer === POOL_PAYS ? dailyBudget : payerBudgets?.get(payer);
      return limit === null ? [] : { pool, payer, limit: limit ?? 0n, since: now - DAY_MS };
    });
  }
}
