import type { Address } from '../../domain/hex.js';
import { isPricedOut, openingFees, type Fees } from '../../domain/sending/fees.js';
import type { SenderWait } from '../../domain/sending/intent.js';
import { planQueue, type Assignment, type Room } from '../../domain/sending/plan-queue.js';
import { TRANSFER_GAS } from '../../domain/sending/policy.js';
import { newSlot, type Slot } from '../../domain/sending/slot.js';
import { allEnded } from '../all-ended.js';
import { Unavailable } from '../errors.js';
import { broadcast } from './broadcast.js';
import type { ChainSnapshot } from './chain-snapshot.js';
import type { SenderContext, WalletPool } from './context.js';
import type { SpendingLimit } from './sender-store.js';
import { signAttempt } from './sign-attempt.js';
import type { Signer } from './signer.js';
import { simulateIntent } from './simulate-intent.js';

const DAY_MS = 86_400_000;

export interface QueueProgress {
  /** Whether any intent changed. */
  changed: boolean;
  /** Whether more are waiting for nothing but room in a wallet. */
  backlog: boolean;
}

const stalled = (reason: SenderWait) => ({ changed: false, backlog: false, reason });

/** Gives one pool's queued intents their nonces: simulate, sign, store, and only then broadcast. */
export class AssignQueue {
  private readonly signerDownUntil = new Map<Address, number>();
  private lastReason: SenderWait | null = null;

  constructor(readonly pool: WalletPool) {}

  async run(context: SenderContext, snapshot: ChainSnapshot, wallets: Room[]): Promise<QueueProgress> {
    const { clock, log } = context;
    const now = clock.now();
    const rooms = wallets
      .filter(({ address }) => !this.isSidelined(address, now))
      .map((room) => (room.stuck && this.pool.sparesStuckWallets ? { ...room, free: 0 } : room));
    const { reason, ...progress } =
      rooms.length > 0
        ? await this.assign(context, snapshot, rooms, now)
        : stalled(wallets.length > 0 ? 'signer_unavailable' : 'paused');

    if (reason && reason !== this.lastReason) log.warn(`The ${this.pool.name} queue is waiting for: ${reason}`);
    this.lastReason = reason;
    const explained = await context.intents.explain({ pool: this.pool.name }, reason, now);
    return { changed: progress.changed || explained > 0, backlog: progress.backlog && !reason };
  }

  private isSidelined(address: Address, now: number): boolean {
    return (this.signerDownUntil.get(address) ?? 0) > now;
  }

  private async assign(
    context: SenderContext,
    snapshot: ChainSnapshot,
    rooms: Room[],
    now: number,
  ): Promise<QueueProgress & { reason: SenderWait | null }> {
    const { pool } = this;
    const { policy } = context;
    const market = await snapshot.market();
    if (isPricedOut(market, policy.maxFeePerGas)) return stalled('fee_cap');

    const fees = openingFees(market, policy.maxFeePerGas);
    const free = rooms.reduce((total, room) => total + room.free, 0);
    const queue = await context.intents.due(pool.name, now, free + 1);
    const limit = pool.dailyBudget === null ? null : { pool: pool.name, limit: pool.dailyBudget, since: now - DAY_MS };
    const budget = limit && { limit: limit.limit, spent: await context.slots.spent(pool.name, limit.since) };

    // Dealt twice: first to learn which intents are worth simulating, then with the gas that they really need.
    const draft = planQueue(queue, rooms, fees, budget);
    const simulated = await allEnded(
      draft.assignments.map(({ intent, address }) => simulateIntent(context, snapshot.head, address, intent)),
    );
    const ready = simulated.filter((intent) => !intent.ending && intent.retryAt === null);
    const { assignments, shortOf } = planQueue(ready, rooms, fees, budget);

    const left = simulated.filter((intent) => !assignments.some((assigned) => assigned.intent === intent));
    if (left.length > 0) await context.intents.update(left);
    await allEnded(
      pool.signers.map((signer) => {
        const own = assignments.filter(({ address }) => address === signer.address);
        return this.send(
          context,
          snapshot,
          signer,
          own,
          fees,
          own.every(({ intent }) => intent.unbudgeted) ? null : limit,
        );
      }),
    );

    const outage = ready.length === 0 && simulated.some((intent) => !intent.ending);
    // Said now, or each end of a sideline would clear the reason and restart its age.
    const unsigned = assignments.length > 0 && rooms.every(({ address }) => this.isSidelined(address, now));
    const reason = outage ? 'node_unavailable' : unsigned ? 'signer_unavailable' : (shortOf ?? draft.shortOf);
    return { changed: simulated.length > 0, backlog: queue.length > simulated.length, reason };
  }

  private async send(
    context: SenderContext,
    snapshot: ChainSnapshot,
    signer: Signer,
    assignments: Assignment[],
    fees: Fees,
    budget: SpendingLimit | null,
  ): Promise<void> {
    const { pool } = this;
    const wallet = { chainId: context.chain.chainId, address: signer.address };
    if (assignments.length === 0) return;
    let slots: Slot[];
    try {
      slots = await allEnded(
        assignments.map(async ({ intent, nonce }) => {
          const draft = { kind: 'call', nonce, call: intent, gasLimit: intent.gasLimit ?? TRANSFER_GAS, fees } as const;
          return newSlot(wallet, nonce, pool.name, intent, await signAttempt(context, snapshot, signer, draft));
        }),
      );
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      context.log.error(`Cannot sign for ${signer.address}: ${error.message}`);
      // Sidelined, or as the emptiest wallet it would be dealt the most urgent intents again and again.
      this.signerDownUntil.set(signer.address, context.clock.now() + 5 * context.policy.intervalMs);
      return;
    }
    if (await context.slots.claim(slots, budget)) await broadcast(context, slots);
  }
}
