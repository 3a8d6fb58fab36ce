import { ZERO_ADDRESS, type Address } from '../../domain/hex.js';
import type { Fees } from '../../domain/sending/fees.js';
import type { Call } from '../../domain/sending/intent.js';
import { roomOf, type Room } from '../../domain/sending/plan-queue.js';
import { hasHoles, planWallet, type WalletAction, type WalletView } from '../../domain/sending/plan-wallet.js';
import { TRANSFER_GAS } from '../../domain/sending/policy.js';
import { lacksReceipt, latestAttempt, newSlot, type Attempt, type Slot } from '../../domain/sending/slot.js';
import { allEnded } from '../all-ended.js';
import { Unavailable } from '../errors.js';
import { broadcast } from './broadcast.js';
import type { ChainSnapshot } from './chain-snapshot.js';
import type { SenderContext } from './context.js';
import { observeSlot } from './observe-slot.js';
import { signAttempt, type Draft } from './sign-attempt.js';

/** One pass over one wallet: records what was mined, and does what the planner says for the rest. */
export class TendWallet {
  private changed = false;

  constructor(
    private readonly context: SenderContext,
    private readonly snapshot: ChainSnapshot,
    private readonly address: Address,
  ) {}

  async run(): Promise<{ room: Room; changed: boolean }> {
    const { context, snapshot, address } = this;
    const [account, market] = await Promise.all([snapshot.account(address), snapshot.market()]);
    const slots = await this.context.slots.ofWallet(address, account.nonce);
    await this.recordMined(slots.filter((slot) => slot.nonce < account.nonce && lacksReceipt(slot)));

    const chain = { headNumber: snapshot.head.number, market, account };
    const view: WalletView = { slots, chain, now: context.clock.now(), policy: context.policy };
    const actions = planWallet(view, hasHoles(view) ? await context.chain.pendingNonce(address) : undefined);
    const due: Slot[] = [];
    for (const action of await this.withoutBaseless(actions)) {
      const slot = await this.perform(action);
      if (slot) due.push(slot);
    }
    const sent = await broadcast(
      context,
      due.sort((a, b) => a.nonce - b.nonce),
    );

    const current = slots.map((slot) => sent.find(({ nonce }) => nonce === slot.nonce) ?? slot);
    return { room: roomOf(address, { ...view, slots: current }), changed: this.changed };
  }

  private async recordMined(slots: Slot[]): Promise<void> {
    const observed = await allEnded(slots.map((slot) => observeSlot(this.context, this.snapshot.head, slot)));
    const mined = observed.filter((slot) => slot !== null);
    if (mined.length === 0) return;
    await this.context.slots.advance(mined);
    for (const { receipt } of mined) this.context.metrics.paid(receipt?.cost ?? 0n);
    this.changed = true;
  }

  /** A call is sent only while its basis is seen to stand. If that is gone, it is withdrawn and the next pass cancels it. */
  private async withoutBaseless(actions: WalletAction[]): Promise<WalletAction[]> {
    const { bases, intents, clock, policy } = this.context;
    const kept = await Promise.all(
      actions.map(async (action) => {
        const slot = action.kind === 'broadcast' || action.kind === 'bump' ? action.slot : null;
        const intent = slot && latestAttempt(slot).kind === 'call' ? slot.intent : null;
        if (!slot || !intent?.basis) return [action];
        const stands = await bases.stands(intent.basis);
        if (stands) return [action];
        // Another chain's outage must not hold this nonce for good.
        const isOverdue =
          action.kind === 'bump' && clock.now() - latestAttempt(slot).signedAt >= 2 * policy.bumpAfterMs;
        if (stands === false || isOverdue) await intents.withdraw([intent.key]);
        return [];
      }),
    );
    return kept.flat();
  }

  /** Returns a slot to broadcast. New bytes are always stored first. */
  private async perform(action: WalletAction): Promise<Slot | null> {
    const { clock } = this.context;
    if (action.kind === 'broadcast') return action.slot;
    this.changed = true;
    switch (action.kind) {
      case 'explain':
        await this.context.intents.explain({ key: action.intent.key }, action.reason, clock.now());
        return null;
      case 'fill':
        return this.fill(action.nonce, action.fees);
      case 'cancel':
        return this.replace(action.slot, this.noop(action.slot.nonce, action.fees));
      case 'bump': {
        const { slot, fees } = action;
        const { kind, gasLimit } = latestAttempt(slot);
        const isCall = kind === 'call' && slot.intent;
        const draft = isCall ? { kind, nonce: slot.nonce, call: isCall, gasLimit, fees } : this.noop(slot.nonce, fees);
        // With no key at hand the old bytes are still worth sending.
        return (await this.replace(slot, draft)) ?? slot;
      }
    }
  }

  private async replace(slot: Slot, draft: Draft | Promise<Draft>): Promise<Slot | null> {
    const attempt = await this.sign(slot.nonce, draft);
    const replaced = attempt && (await this.context.slots.addAttempt(slot, attempt));
    if (replaced) {
      this.context.metrics.replaced(attempt.kind === latestAttempt(slot).kind ? 'bump' : 'cancel');
      const what = attempt.kind === 'noop' ? 'a no-op' : 'a higher fee';
      this.context.log.info(`Replaced nonce ${slot.nonce} of ${slot.address} with ${what}: ${attempt.hash}`);
    }
    return replaced;
  }

  private async fill(nonce: number, fees: Fees): Promise<Slot | null> {
    const { chain, log } = this.context;
    const attempt = await this.sign(nonce, this.noop(nonce, fees));
    if (!attempt || !this.pool) return null;
    const slot = newSlot({ chainId: chain.chainId, address: this.address }, nonce, this.pool.name, null, attempt);
    if (!(await this.context.slots.claim([slot], null))) return null;
    this.context.metrics.replaced('fill');
    log.warn(`Filled the hole at nonce ${nonce} of ${this.address} with a no-op: ${attempt.hash}`);
    return slot;
  }

  private async noop(nonce: number, fees: Fees): Promise<Draft> {
    // A transfer to a delegated account would run its code.
    const { delegated } = await this.snapshot.account(this.address);
    const call: Call = { to: delegated ? ZERO_ADDRESS : this.address, data: '0x', accessList: [] };
    // Rollups charge a plain transfer more than 21,000 gas.
    const estimate = await this.context.chain.estimate(this.address, call);
    const gasLimit = estimate.ok && estimate.gas > TRANSFER_GAS ? estimate.gas * 2n : TRANSFER_GAS;
    return { kind: 'noop', nonce, call, gasLimit, fees };
  }

  /** Null when the key is gone, its signer is down or the node will not estimate a no-op; other work carries on. */
  private async sign(nonce: number, drafting: Draft | Promise<Draft>): Promise<Attempt | null> {
    const signer = this.pool?.signers.find(({ address }) => address === this.address);
    try {
      const draft = await drafting;
      if (!signer) throw new Unavailable('its key is not configured');
      return await signAttempt(this.context, this.snapshot, signer, draft);
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      this.context.log.error(`Cannot sign for nonce ${nonce} of ${this.address}: ${error.message}`);
      return null;
    }
  }

  private get pool() {
    return this.context.pools.find(({ signers }) => signers.some(({ address }) => address === this.address));
  }
}
