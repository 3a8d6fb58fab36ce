import { BlockCadence } from '../../domain/chain/block-cadence.js';
import type { Address, Hex } from '../../domain/hex.js';
import type { SendingPolicy } from '../../domain/sending/policy.js';
import { latestAttempt, type Slot } from '../../domain/sending/slot.js';
import type { Clock } from '../runtime.js';
import { type Chain, ChainSnapshot } from './chain.js';

const QUICKEST_POLL_MS = 200;
/** A transaction is expected in the next blocks for this long after its signing. An older one is stuck. */
const EXPECTED_FOR_MS = 30_000;

/** Decides when the sender looks at the chain, and how much it reads at once when it does. */
export class HeadWatch {
  private snapshot: ChainSnapshot | null = null;
  private lookedAt = -Infinity;
  /** A count that was read beside a new head may be from just before it, so such a snapshot serves only one pass. */
  private mayLag = false;
  /** The hashes of the transactions that the next block is likely to hold. */
  private expected: Hex[] = [];
  private readonly pollMs: number;
  private readonly cadence: BlockCadence;

  constructor(private readonly ports: { chain: Chain; clock: Clock; policy: SendingPolicy }) {
    this.pollMs = Math.min(ports.policy.intervalMs, QUICKEST_POLL_MS);
    this.cadence = new BlockCadence(this.pollMs);
  }

  /**
   * Reads the head, and gives the last snapshot if that still serves. A snapshot expires even at the same head, because
   * a balance can change and a block become final meanwhile. `urgent` names the wallets that a new intent is waiting for.
   */
  async look(urgent: Address[]): Promise<{ snapshot: ChainSnapshot; isNew: boolean }> {
    const { chain, clock, policy } = this.ports;
    const [last, now] = [this.snapshot, clock.now()];
    const isFresh = last !== null && !this.mayLag && now - last.takenAt < policy.intervalMs;
    const mayHaveMoved = now - this.lookedAt > 2 * this.pollMs && this.cadence.quietMs(now) === 0;
    const whole = urgent.length > 0 && (!isFresh || mayHaveMoved) ? await ChainSnapshot.take(chain, now, urgent) : null;
    const head = whole?.head ?? (await chain.head());
    this.lookedAt = now;
    this.cadence.note(head.number, now);
    if (!whole && isFresh && last.head.hash === head.hash) return { snapshot: last, isNew: false };

    const snapshot = (this.snapshot = whole ?? new ChainSnapshot(chain, head, now));
    const hasMoved = last !== null && last.head.hash !== head.hash;
    if (hasMoved) snapshot.readReceiptsAhead(this.expected);
    this.mayLag = hasMoved && whole !== null && this.isExpecting;
    return { snapshot, isNew: true };
  }

  /** Drops the snapshot after a failure, since it may hold the read that failed. */
  forget(): void {
    this.snapshot = null;
  }

  expect(inFlight: Slot[], justSigned: Hex[]): void {
    const since = this.ports.clock.now() - EXPECTED_FOR_MS;
    const young = inFlight
      .filter(({ inclusion }) => !inclusion)
      .map(latestAttempt)
      .filter(({ signedAt }) => signedAt > since);
    this.expected = [...young.map(({ hash }) => hash), ...justSigned];
  }

  get isExpecting(): boolean {
    return this.expected.length > 0;
  }

  /** Says in how many milliseconds to look again, so that the next block is seen soon after it comes. */
  nextLookInMs(): number {
    const now = this.ports.clock.now();
    return Math.max(0, this.lookedAt + this.pollMs - now, this.cadence.quietMs(now));
  }
}
