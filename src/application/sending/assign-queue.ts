import { type Address, checksummed, type Hex } from '../../domain/hex.js';
import { type Fees, isOutside, isPricedOut, openingFees, within } from '../../domain/sending/fees.js';
import { type Intent, payersOf, type SenderWait } from '../../domain/sending/intent.js';
import {
  type Assignment,
  type Budget,
  planQueue,
  type Room,
  type SetAside,
  type Trial,
} from '../../domain/sending/plan-queue.js';
import { TRANSFER_GAS } from '../../domain/sending/policy.js';
import { latestAttempt, newSlot, type Slot } from '../../domain/sending/slot.js';
import { backoff, waitFor } from '../../domain/waiting.js';
import { Unavailable } from '../errors.js';
import { ahead, allEnded } from '../runtime.js';
import { broadcast } from './broadcast.js';
import { Budgets } from './budgets.js';
import { CallSizer } from './call-sizer.js';
import type { ChainSnapshot, Head } from './chain.js';
import { signAttempt, type Signer, type WalletPool } from './signer.js';
import { type Simulated, simulateIntent } from './simulate-intent.js';
import type { TendWalletPorts } from './tend-wallet.js';

/** Intents are dealt to wallets for at most this many rounds. Any still changing wallet wait for the next pass. */
const MAX_DEALS = 3;
/** A wallet gets no work for this many intervals after its signer fails, or a call reverts only as that wallet. */
const COOL_DOWN_INTERVALS = { signer: 5, caller: 30 };

/** An intent that no wallet can pay for is simulated again after this many intervals, as its estimate may be wrong. */
const RESIMULATE_INTERVALS = 30;

type AssignQueuePorts = Omit<TendWalletPorts, 'pools'>;

interface QueueProgress {
  /** Whether any intent changed. */
  changed: boolean;
  /** Whether more intents are waiting for nothing but room in a wallet. */
  backlog: boolean;
  /** The hashes of the transactions that were signed. */
  signed: Hex[];
}

/** Simulations that were started before the wallets were read, by intent key. */
export type Anticipated = Map<string, { from: Address; at: number; trial: Promise<Simulated> }>;

/** A simulation that was made ahead is used for this long, since the wallets may have taken long to read. */
const ANTICIPATED_FOR_MS = 5000;

interface Terms {
  fees: Fees;
  budgets: Map<string, Budget>;
  now: number;
  anticipated: Anticipated;
}

const stalled = (reason: SenderWait) => ({ changed: false, backlog: false, signed: [], reason });
const isReady = (intent: Intent) => !intent.ending && intent.retryAt === null;

/**
 * Gives one pool's queued intents their nonces. Each intent is simulated as the wallet that will send it, and then
 * signed. One database transaction claims the nonce and stores the bytes, and the broadcast follows the commit, so a
 * crash at any point leaves either no nonce or bytes that the next pass sends again.
 */
export class AssignQueue {
  /** The emptiest wallet gets the most urgent intents, so a wallet that cannot send them is left out for a while. */
  private readonly coolDownUntil = new Map<Address, number>();
  private resimulatedAt = 0;
  private lastReason: SenderWait | null = null;
  private readonly budgets: Budgets;
  private readonly sizer = new CallSizer();
  /** The rooms and the terms of the last pass, from which the next one's deal is guessed. */
  private readonly lastRooms = new Map<Address, Room>();
  private last: { head: Head; fees: Fees } | null = null;

  constructor(readonly pool: WalletPool) {
    this.budgets = new Budgets(pool);
  }

  noteRooms(rooms: Room[], takesWork: (address: Address) => boolean): void {
    for (const room of rooms)
      this.lastRooms.set(room.address, takesWork(room.address) ? this.spared(room) : { ...room, free: 0 });
  }

  private spared(room: Room): Room {
    return room.stuck && this.pool.sparesStuckWallets ? { ...room, free: 0 } : room;
  }

  get hasRoom(): boolean {
    return [...this.lastRooms.values()].some(({ free }) => free > 0);
  }

  /** Lists the intents that this pass is likely to send. There are none while the queue waits for anything. */
  async upcoming({ intents, clock, policy }: AssignQueuePorts): Promise<Intent[]> {
    const rooms = [...this.lastRooms.values()];
    const free = rooms.length > 0 ? rooms.reduce((total, room) => total + room.free, 0) : policy.maxInFlight;
    if (this.lastReason !== null || free === 0) return [];
    return (await intents.due(this.pool.name, clock.now(), free)).filter(({ waitingFor }) => !waitingFor);
  }

  /** Starts to simulate upcoming intents as the wallets that would take them, while those wallets are being read. */
  anticipate(ports: AssignQueuePorts, upcoming: Intent[], takesWork: (address: Address) => boolean): Anticipated {
    const { last } = this;
    if (!last) return new Map();
    const at = ports.clock.now();
    const rooms = this.usable([...this.lastRooms.values()], at).filter(({ address }) => takesWork(address));
    return new Map(
      planQueue(upcoming, rooms, last.fees, new Map()).assignments.map(({ intent, address: from }) => [
        intent.key,
        { from, at, trial: ahead(simulateIntent(ports, last.head, from, intent, this.sizer)) },
      ]),
    );
  }

  async run(
    ports: AssignQueuePorts,
    snapshot: ChainSnapshot,
    wallets: Room[],
    anticipated: Anticipated,
  ): Promise<QueueProgress> {
    const { clock, log } = ports;
    const now = clock.now();
    const rooms = this.usable(wallets, now).map((room) => this.spared(room));
    const { reason, ...progress } =
      rooms.length > 0
        ? await this.assign(ports, snapshot, rooms, anticipated, now)
        : stalled(wallets.length > 0 ? 'signer_unavailable' : 'paused');

    const { spentOut } = this.budgets;
    const shown = reason ?? (spentOut.length > 0 ? 'budget' : null);
    if (shown && shown !== this.lastReason) log.warn({ pool: this.pool.name, reason: shown }, 'The queue is waiting');
    this.lastReason = shown;
    const explained = await ports.intents.explain({ pool: this.pool.name, spentOut }, reason, now);
    return { ...progress, changed: progress.changed || explained > 0, backlog: progress.backlog && !reason };
  }

  private usable(rooms: Room[], now: number): Room[] {
    return rooms.filter(({ address }) => (this.coolDownUntil.get(address) ?? 0) <= now);
  }

  private coolDown({ clock, policy }: AssignQueuePorts, address: Address, why: keyof typeof COOL_DOWN_INTERVALS): void {
    this.coolDownUntil.set(address, clock.now() + COOL_DOWN_INTERVALS[why] * policy.intervalMs);
  }

  private async assign(
    ports: AssignQueuePorts,
    snapshot: ChainSnapshot,
    rooms: Room[],
    anticipated: Anticipated,
    now: number,
  ): Promise<QueueProgress & { reason: SenderWait | null }> {
    const { pool } = this;
    const { policy } = ports;
    const market = await snapshot.market();
    if (isPricedOut(market, policy.maxFeePerGas)) return stalled('fee_cap');

    const fees = openingFees(market, policy.maxFeePerGas);
    this.last = { head: snapshot.head, fees };
    const isShort = this.lastReason === 'funds' || this.lastReason === 'budget';
    const isDoubted = isShort && now - this.resimulatedAt >= RESIMULATE_INTERVALS * policy.intervalMs;
    if (isDoubted || !isShort) this.resimulatedAt = now;
    if (isDoubted) this.budgets.forget();
    await this.budgets.refresh(ports.slots, fees, now);

    const free = rooms.reduce((total, room) => total + room.free, 0);
    // While no wallet has room, one intent is still read, to learn whether there is a backlog.
    const full = free === 0 ? [] : rooms.filter((room) => room.free === 0).map(({ address }) => address);
    const queue = await ports.intents.due(pool.name, now, free + 1, { full, spentOut: this.budgets.spentOut });
    const terms = {
      fees,
      now,
      anticipated,
      budgets: await this.budgets.read(ports.slots, queue.flatMap(payersOf), now),
    };
    const mispriced = queue.filter(({ gasPrice }) => gasPrice && isOutside(gasPrice, market));
    const dealt = queue
      .filter((intent) => !mispriced.includes(intent))
      .map((intent, at) => (isDoubted && at === 0 ? { ...intent, gasLimit: null } : intent));
    const { assignments, lacksFunds, trials, setAside } = await this.deal(ports, snapshot.head, dealt, rooms, terms);
    const simulated = [...trials.values()].map(({ intent }) => intent);
    const removed = [
      ...setAside.map((aside) => this.postpone(ports, aside, now)),
      ...mispriced.map((intent): Intent => ({ ...intent, ending: { state: 'dropped', cause: 'mispriced' } })),
    ];
    const isPlaced = ({ key }: Intent) => [...assignments, ...setAside].some(({ intent }) => intent.key === key);
    const left = [...simulated.filter((intent) => !isPlaced(intent)), ...removed];
    for (const { key, ending, waitingFor } of left) {
      ports.log.debug({ intent: key, outcome: ending?.state, reason: waitingFor?.code }, 'An intent gets no nonce');
    }
    if (left.length > 0) await ports.intents.update(left);
    for (const { address } of assignments) {
      const room = this.lastRooms.get(address);
      if (room) this.lastRooms.set(address, { ...room, free: Math.max(0, room.free - 1) });
    }
    const signed = await allEnded(
      pool.signers.map((signer) => {
        const own = assignments.filter(({ address }) => address === signer.address);
        return this.send(ports, snapshot, signer, own, trials, terms);
      }),
    );

    const outage = !simulated.some(isReady) && simulated.some((intent) => !intent.ending);
    // The signer outage is reported in this pass. Otherwise the reason would be cleared each time a wallet's cool-down
    // ends, and the wait would look new.
    const unsigned = assignments.length > 0 && this.usable(rooms, now).length === 0;
    const reason = outage ? 'node_unavailable' : unsigned ? 'signer_unavailable' : lacksFunds ? 'funds' : null;
    // One intent more than there is room for was read, so a full read means that more may be waiting.
    return {
      changed: simulated.length + removed.length > 0,
      backlog: queue.length > free,
      signed: signed.flat(),
      reason,
    };
  }

  /** Takes an intent out of the queue for a while, so that it holds up no other. It is then simulated afresh. */
  private postpone({ policy }: AssignQueuePorts, { intent, lacks }: SetAside, now: number): Intent {
    const signer = this.pool.signers.find(({ address }) => address === intent.from);
    const isDrained = signer && (this.coolDownUntil.get(signer.address) ?? 0) <= now;
    const code = lacks !== 'wallet' ? lacks : isDrained ? 'paused' : 'signer_unavailable';
    const detail = intent.from && lacks !== 'budget' ? `only wallet ${checksummed(intent.from)} may send it` : null;
    const waitingFor = waitFor(intent.waitingFor, code, detail, now);
    return { ...intent, gasLimit: null, waitingFor, retryAt: now + backoff(now - waitingFor.since, policy.intervalMs) };
  }

  /**
   * Deals intents to wallets in rounds. The first round shows which intents are worth simulating, and as which wallet.
   * The next uses their real costs, which can move an intent to a richer wallet, where it must be simulated again.
   */
  private async deal(ports: AssignQueuePorts, head: Head, queue: Intent[], rooms: Room[], terms: Terms) {
    const { fees, budgets } = terms;
    const trials = new Map<string, Simulated>();
    const guesses = new Map([...terms.anticipated].map(([key, { from }]) => [key, { from, rollupFee: 0n }]));
    const draft = planQueue(queue, rooms, fees, budgets, guesses);
    let plan = draft;
    for (let deals = 1; ; deals++) {
      const moved = plan.assignments.filter(({ intent, address }) => trials.get(intent.key)?.from !== address);
      if (moved.length === 0) {
        const setAside = [...new Set([...draft.setAside, ...plan.setAside])];
        this.budgets.noteSpentOut(new Map([...draft.spentOut, ...plan.spentOut]));
        return { assignments: plan.assignments, lacksFunds: plan.lacksFunds || draft.lacksFunds, setAside, trials };
      }
      if (deals <= MAX_DEALS) {
        const fresh = await allEnded(moved.map((assignment) => this.simulate(ports, head, assignment, rooms, terms)));
        for (const trial of fresh) trials.set(trial.intent.key, trial);
      } else {
        for (const { intent } of moved) trials.delete(intent.key);
      }
      const ready = [...trials.values()].map(({ intent }) => intent).filter(isReady);
      plan = planQueue(ready, this.usable(rooms, ports.clock.now()), fees, budgets, trials);
    }
  }

  /** Simulates an intent. If the caller matters to the pool, the intent ends only if it reverts from every wallet. */
  private async simulate(
    ports: AssignQueuePorts,
    head: Head,
    { intent, address }: Assignment,
    rooms: Room[],
    { anticipated }: Terms,
  ) {
    const early = anticipated.get(intent.key);
    const isUsable = early?.from === address && ports.clock.now() - early.at < ANTICIPATED_FOR_MS;
    const first = await (isUsable ? early.trial : simulateIntent(ports, head, address, intent, this.sizer));
    if (!this.pool.callerMatters || intent.from || first.intent.ending?.state !== 'reverted') return first;
    const reverting = [address];
    for (const { address: other } of rooms.filter((room) => room.address !== address)) {
      const trial = await simulateIntent(ports, head, other, intent);
      if (trial.intent.ending?.state === 'reverted') {
        reverting.push(other);
        continue;
      }
      if (!isReady(trial.intent)) return trial;
      ports.log.warn({ intent: intent.key, wallet: other, reverting }, 'A call reverts only when some wallets send it');
      for (const wallet of reverting) this.coolDown(ports, wallet, 'caller');
      return trial;
    }
    return first;
  }

  private async send(
    ports: AssignQueuePorts,
    snapshot: ChainSnapshot,
    signer: Signer,
    assignments: Assignment[],
    trials: Map<string, Trial>,
    { fees, now }: Terms,
  ): Promise<Hex[]> {
    const wallet = { chainId: ports.chain.chainId, address: signer.address };
    if (assignments.length === 0) return [];
    let slots: Slot[];
    try {
      slots = await allEnded(
        assignments.map(async ({ intent, nonce, payer }) => {
          const gasLimit = intent.gasLimit ?? TRANSFER_GAS;
          const rollupFee = trials.get(intent.key)?.rollupFee ?? 0n;
          const draft = {
            kind: 'call',
            nonce,
            call: intent,
            gasLimit,
            rollupFee,
            fees: within(intent.gasPrice, fees),
          } as const;
          const attempt = await signAttempt(ports, snapshot, signer, draft);
          return { ...newSlot(wallet, nonce, this.pool.name, intent, attempt), payer };
        }),
      );
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      ports.log.error({ wallet: signer.address, err: error }, `Cannot sign for ${signer.address}: ${error.message}`);
      this.coolDown(ports, signer.address, 'signer');
      return [];
    }
    const payers = assignments.flatMap(({ intent, payer }) => (intent.unbudgeted ? [] : payer));
    if (!(await ports.slots.claim(slots, this.budgets.limitsOf(payers, now)))) {
      ports.log.debug({ wallet: signer.address }, 'A nonce, an intent or the budget was gone before the claim');
      return [];
    }
    await broadcast(ports, slots);
    return slots.map((slot) => latestAttempt(slot).hash);
  }
}
