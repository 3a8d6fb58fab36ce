import { min } from '../../domain/bigint.js';
import { type Address, ZERO_ADDRESS } from '../../domain/hex.js';
import type { Fees } from '../../domain/sending/fees.js';
import { type Call, stopCause } from '../../domain/sending/intent.js';
import { type Room, roomOf } from '../../domain/sending/plan-queue.js';
import {
  attemptToBump,
  hasHoles,
  inFlight,
  planWallet,
  strandedSlots,
  type WalletAction,
  type WalletView,
} from '../../domain/sending/plan-wallet.js';
import { type SendingPolicy, TRANSFER_GAS } from '../../domain/sending/policy.js';
import {
  type Attempt,
  type Inclusion,
  isConfirmed,
  lacksReceipt,
  latestAttempt,
  minedAttempt,
  newSlot,
  type Slot,
  wantedIntent,
  worstCost,
} from '../../domain/sending/slot.js';
import { Unavailable } from '../errors.js';
import { inSpan } from '../telemetry.js';
import { abandon, broadcast, type BroadcastPorts, slotFields } from './broadcast.js';
import { canonicalHashAt, type ChainSnapshot, type MinedTransaction } from './chain.js';
import type { CountCheck } from './count-check.js';
import { attemptAttributes, type Draft, poolOf, signAttempt, type WalletPool } from './signer.js';
import type { SourceBlocks } from './source-block-check.js';

/** A plain transfer costs far less than this on any chain, so a higher estimate is a wrong answer. */
const MAX_NOOP_GAS = 4_000_000n;

export interface TendWalletPorts extends BroadcastPorts {
  sourceBlocks: SourceBlocks;
  pools: WalletPool[];
  policy: SendingPolicy;
}

export interface TendedWallet {
  room: Room;
  inFlight: Slot[];
  changed: boolean;
}

/** Makes one pass over one wallet: it records what was mined, and does what the planner says for the rest. */
export class TendWallet {
  private changed = false;

  constructor(
    private readonly ports: TendWalletPorts,
    private readonly snapshot: ChainSnapshot,
    private readonly address: Address,
  ) {}

  async run(counts: CountCheck, paused: boolean): Promise<TendedWallet> {
    const { ports, snapshot, address } = this;
    const [account, market] = await Promise.all([snapshot.account(address), snapshot.market()]);
    const readSlots = () => ports.slots.ofWallet(address, Math.max(0, account.nonce - 1));
    const chain = { headNumber: snapshot.head.number, market, account };
    const { policy, clock } = ports;
    const { sendsPrivately } = ports.chain;
    const view: WalletView = { slots: await readSlots(), chain, now: clock.now(), policy, paused, sendsPrivately };
    if (!(await counts.believes(address, account.nonce, view.slots, chain.headNumber))) {
      snapshot.forget(address);
      return { room: { ...roomOf(address, view), free: 0 }, inFlight: [], changed: false };
    }
    await this.recordMined(view.slots.filter((slot) => slot.nonce < account.nonce && lacksReceipt(slot)));
    if (await this.recordStranded(view)) view.slots = await readSlots();

    const actions = planWallet(view, hasHoles(view) ? await ports.chain.pendingNonce(address) : undefined);
    const due: Slot[] = [];
    for (const action of await this.checkSourceBlocks(actions)) {
      const slot = await this.perform(action);
      if (slot) due.push(slot);
    }
    due.sort((a, b) => a.nonce - b.nonce);
    const sent = await broadcast(ports, due);

    const slots = view.slots.map((slot) => sent.find(({ nonce }) => nonce === slot.nonce) ?? slot);
    const current = { ...view, slots };
    return { room: roomOf(address, current), inFlight: inFlight(current), changed: this.changed };
  }

  /** Stores which slots are stranded beyond a hole in the nonces, and returns whether any slot changed. */
  private async recordStranded(view: WalletView): Promise<boolean> {
    // A node that has not reached the block at which a slot was signed lags, and the hole that it shows is not real.
    const isCaughtUp = (slot: Slot) => view.chain.headNumber >= slot.attempts[0].signedAtBlock;
    const lost = strandedSlots(view).filter((slot) => !slot.stranded && isCaughtUp(slot));
    const regained = inFlight(view).filter((slot) => slot.stranded);
    if (lost.length + regained.length === 0) return false;
    // The intents are abandoned first, because nothing looks at an intent again once its slot is marked as stranded.
    for (const slot of lost) {
      const cause = (slot.intent && stopCause(slot.intent, view.now)) ?? 'stranded';
      await abandon(this.ports, slot, { state: 'dropped', cause });
    }
    await this.ports.slots.advance([...lost, ...regained].map((slot) => ({ ...slot, stranded: !slot.stranded })));
    return (this.changed = true);
  }

  private async recordMined(slots: Slot[]): Promise<void> {
    const reads = slots.map((slot) => observeSlot(this.ports, this.snapshot, slot));
    // The answers that came are stored before a failure is thrown, so that the next pass asks only for the rest.
    const settled = await Promise.allSettled(reads);
    const mined = settled.flatMap((read) => (read.status === 'fulfilled' && read.value) || []);
    if (mined.length > 0) {
      await this.ports.slots.advance(mined);
      for (const slot of mined) {
        this.ports.metrics.paid(slot.receipt?.cost ?? 0n);
        this.ports.log.debug({ ...slotFields(slot), hash: slot.inclusion?.txHash }, 'A nonce was used on the chain');
      }
      this.changed = true;
    }
    await Promise.all(reads);
  }

  /** Drops the actions for calls whose source block is not confirmed. If the block is gone, the call is withdrawn. */
  private async checkSourceBlocks(actions: WalletAction[]): Promise<WalletAction[]> {
    const { sourceBlocks, intents, clock, policy } = this.ports;
    const kept = await Promise.all(
      actions.map(async (action) => {
        const slot = 'slot' in action ? action.slot : null;
        const intent = slot && wantedIntent(slot, clock.now());
        if (!slot || !intent?.basis) return [action];
        const stands = await sourceBlocks.stands(intent.basis);
        if (stands) return [action];
        // An outage of the source block's chain must not hold this wallet's nonce for good.
        const isOverdue =
          action.kind === 'bump' && clock.now() - latestAttempt(slot).signedAt >= 2 * policy.bumpAfterMs;
        if (stands === false || isOverdue) await intents.withdraw([intent.key]);
        return [];
      }),
    );
    return kept.flat();
  }

  /** Carries out an action, and returns the slot to broadcast if there is one. New bytes are always stored first. */
  private async perform(action: WalletAction): Promise<Slot | null> {
    const { clock } = this.ports;
    if (action.kind === 'broadcast') return action.slot;
    this.changed = true;
    switch (action.kind) {
      case 'explain':
        await this.ports.intents.explain({ key: action.intent.key }, action.reason, clock.now(), action.detail);
        return null;
      case 'reprice':
        await abandon(this.ports, action.slot, { state: 'dropped', cause: 'mispriced' });
        return null;
      case 'fill':
        return this.fill(action.nonce, action.fees);
      case 'cancel':
        return this.replace(action.slot, this.noop(action.slot.nonce, action.fees));
      case 'challenge': {
        const { slot, fees } = action;
        // A node that holds the call has taken it, whatever it answered.
        if (await this.ports.chain.holds(latestAttempt(slot).hash)) {
          await this.ports.slots.noteSends([{ ...slot, lastSend: { result: 'accepted', at: clock.now() } }]);
          return null;
        }
        return (await this.replace(slot, this.noop(slot.nonce, fees))) ?? slot;
      }
      case 'bump': {
        const { slot, fees } = action;
        const { kind, gasLimit, rollupFee } = attemptToBump(slot, clock.now());
        const call = kind === 'call' && slot.intent;
        const draft = call ? { kind, nonce: slot.nonce, call, gasLimit, rollupFee, fees } : this.noop(slot.nonce, fees);
        // If the bump cannot be signed or stored, the old bytes are still worth sending.
        return (await this.replace(slot, draft)) ?? slot;
      }
    }
  }

  private async replace(slot: Slot, draft: Draft | Promise<Draft>): Promise<Slot | null> {
    const attempt = await this.sign(slot.nonce, draft);
    const replaced = attempt && (await this.ports.slots.addAttempt(slot, attempt));
    if (replaced) {
      this.ports.metrics.replaced(attempt.kind === 'noop' && latestAttempt(slot).kind === 'call' ? 'cancel' : 'bump');
      const what = attempt.kind === 'noop' ? 'a no-op' : 'a higher fee';
      this.ports.log.info({ ...slotFields(slot), hash: attempt.hash }, `Replaced a transaction with ${what}`);
    }
    return replaced;
  }

  private async fill(nonce: number, fees: Fees): Promise<Slot | null> {
    const { chain, log } = this.ports;
    const attempt = await this.sign(nonce, this.noop(nonce, fees));
    const pool = poolOf(this.ports.pools, this.address);
    if (!attempt || !pool) return null;
    const slot = newSlot({ chainId: chain.chainId, address: this.address }, nonce, pool.name, null, attempt);
    if (!(await this.ports.slots.claim([slot], []))) return null;
    this.ports.metrics.replaced('fill');
    log.warn({ ...slotFields(slot), hash: attempt.hash }, 'Filled a hole in the nonces with a no-op');
    return slot;
  }

  private async noop(nonce: number, fees: Fees): Promise<Draft> {
    // A no-op sent to a wallet with EIP-7702 code would run that code, so such a wallet does not send it to itself.
    const { delegated } = await this.snapshot.account(this.address);
    const call: Call = { to: delegated ? ZERO_ADDRESS : this.address, data: '0x', accessList: [] };
    // Rollups charge a plain transfer more than 21,000 gas.
    const estimate = await this.ports.chain.estimate(this.address, call);
    const gasLimit = estimate.ok && estimate.gas > TRANSFER_GAS ? estimate.gas * 2n : TRANSFER_GAS;
    if (gasLimit > MAX_NOOP_GAS) throw new Unavailable('the node gave an impossible estimate for a no-op');
    return { kind: 'noop', nonce, call, gasLimit, rollupFee: await this.ports.chain.rollupFee(call, gasLimit), fees };
  }

  /** Signs a draft. It gives null, so that other work goes on, if the key, its signer or a no-op's estimate fails. */
  private async sign(nonce: number, drafting: Draft | Promise<Draft>): Promise<Attempt | null> {
    const signer = poolOf(this.ports.pools, this.address)?.signers.find(({ address }) => address === this.address);
    try {
      const draft = await drafting;
      if (!signer) throw new Unavailable('its key is not configured');
      return await signAttempt(this.ports, this.snapshot, signer, draft);
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      const fields = { wallet: this.address, nonce, err: error };
      this.ports.log.error(fields, `Cannot sign for nonce ${nonce} of ${this.address}: ${error.message}`);
      return null;
    }
  }
}

/** Finds what used a slot's nonce, or gives null if nothing new is known. A missing receipt proves nothing. */
async function observeSlot(ports: TendWalletPorts, snapshot: ChainSnapshot, slot: Slot): Promise<Slot | null> {
  const { head } = snapshot;
  const includedBy = (inclusion: Inclusion): Slot => {
    const confirmed = isConfirmed(inclusion.blockNumber, head.number, ports.policy.confirmations);
    return { ...slot, inclusion, stranded: false, stage: confirmed ? 'confirmed' : 'mined' };
  };

  const known = minedAttempt(slot);
  for (const attempt of known ? [known] : slot.attempts.toReversed()) {
    const span = { parent: slot.intent?.traceparent ?? null, attributes: attemptAttributes(slot, attempt) };
    const mined = await inSpan(ports, 'relay.receipt', span, async (note) => {
      const found = await canonicalReceipt(ports, snapshot, attempt);
      note({
        'xrelay.block_number': found?.inclusion.blockNumber ?? null,
        'xrelay.gas_paid': found && String(found.cost),
      });
      return found;
    });
    if (!mined) continue;
    const { inclusion, rollupFee, ...receipt } = mined;
    // A wrong receipt must not use up the day's budget, and gas cannot have cost more than was signed for.
    const cost = min(receipt.cost, worstCost({ ...attempt, rollupFee }));
    const revertData =
      !receipt.success && slot.intent && attempt.kind === 'call'
        ? await ports.chain.revertDataAt(inclusion.blockNumber, slot.address, slot.intent, attempt.gasLimit)
        : null;
    return { ...includedBy(inclusion), receipt: { ...receipt, cost, revertData } };
  }

  if (slot.inclusion) return null;
  const inclusion = await ports.chain.findNonceUse(slot.address, slot.nonce, head.number);
  return inclusion && includedBy(inclusion);
}

/** Gives an attempt's receipt only if its block is canonical, as a node can go on serving one after a reorg. */
async function canonicalReceipt(
  { chain }: TendWalletPorts,
  snapshot: ChainSnapshot,
  attempt: Attempt,
): Promise<MinedTransaction | null> {
  const mined = await snapshot.receipt(attempt.hash);
  if (!mined) return null;
  const { blockNumber: number, blockHash: hash } = mined.inclusion;
  return (await canonicalHashAt(chain, { number, hash })) === hash ? mined : null;
}
