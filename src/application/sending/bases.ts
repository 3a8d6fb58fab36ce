import type { Hex } from '../../domain/hex.js';
import type { Basis } from '../../domain/sending/intent.js';
import { Recent } from '../recent.js';
import type { Clock } from '../runtime.js';

/** Another chain's outage may hold this chain's sender for no longer. */
const PATIENCE_MS = 500;
/** A slow node's answer is kept just long enough for the pass that asks again. */
const SLOW_ANSWER_MS = 5000;
/** Longer than any backoff, so that a chain which gave a slow answer is still known for it at the next try. */
const SLOW_SPELL_MS = 120_000;

/** Whether the blocks that intents rest on are still on their chains. */
export class Bases {
  private readonly hashes: Recent<string, Hex | null>;
  private readonly late = new Map<string, { hash: Hex | null; at: number }>();
  /** Chains with a read that has outlasted our patience. */
  private readonly slow = new Set<number>();
  private readonly answeredLateAt = new Map<number, number>();

  constructor(
    private readonly clock: Clock,
    /** Straight from the node: a sender's cached view stops moving while it is idle. */
    readHash: (chainId: number, blockNumber: number) => Promise<Hex | null>,
  ) {
    this.hashes = new Recent(clock, 0, (key) => {
      const [chainId = 0, number = 0] = key.split(':').map(Number);
      return readHash(chainId, number).catch(() => null);
    });
  }

  /** Null if its chain cannot say now. */
  async stands({ chainId, blockNumber, blockHash }: Basis): Promise<boolean | null> {
    const hash = await this.hashAt(chainId, `${chainId}:${blockNumber}`);
    return hash === null ? null : hash === blockHash;
  }

  /** The longest backoff for a basis that could not be checked. After a longer one, a slow node's answer is gone. */
  backoffCeiling({ chainId }: Basis): number | undefined {
    const isSlow = this.clock.now() - (this.answeredLateAt.get(chainId) ?? -Infinity) < SLOW_SPELL_MS;
    return isSlow ? SLOW_ANSWER_MS / 2 : undefined;
  }

  private async hashAt(chainId: number, key: string): Promise<Hex | null> {
    const { clock, late } = this;
    for (const [old, { at }] of late) if (clock.now() - at > SLOW_ANSWER_MS) late.delete(old);
    const known = late.get(key)?.hash;
    if (known) return known;
    const read = this.hashes.get(key);
    const answer = this.slow.has(chainId)
      ? 'late'
      : await Promise.race([read, clock.sleep(PATIENCE_MS).then(() => 'late' as const)]);
    if (answer !== 'late') return answer;
    this.slow.add(chainId);
    void read.then((hash) => {
      late.set(key, { hash, at: clock.now() });
      if (!hash) return;
      this.slow.delete(chainId);
      this.answeredLateAt.set(chainId, clock.now());
    });
    return null;
  }
}
