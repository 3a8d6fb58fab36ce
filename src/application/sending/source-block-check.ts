import type { Hex } from '../../domain/hex.js';
import type { Basis } from '../../domain/sending/intent.js';
import type { Clock } from '../runtime.js';
import { TtlCache } from '../ttl-cache.js';

/** An outage of the source chain may hold up this chain's sender for no longer than this. */
const PATIENCE_MS = 500;
/** A slow node's answer is kept just long enough for the pass that asks again. */
const SLOW_ANSWER_MS = 5000;
/** A source chain counts as slow for this long after a late answer, which outlasts any intent's backoff. */
const SLOW_SPELL_MS = 120_000;

export type SourceBlocks = Pick<SourceBlockCheck, 'stands' | 'backoffCeiling'>;

/**
 * Checks that the source block on which an intent rests (its `basis`) has not been reorged out. That block is on
 * another chain, whose node must not hold up this chain's sender. So a read gets half a second, and then goes on in
 * the background and leaves its answer for the next pass.
 */
export class SourceBlockCheck {
  private readonly hashes: TtlCache<string, Hex | null>;
  private readonly late = new Map<string, { hash: Hex | null; at: number }>();
  /** The chains on which a read has taken longer than `PATIENCE_MS`. */
  private readonly slow = new Set<number>();
  private readonly answeredLateAt = new Map<number, number>();

  constructor(
    private readonly clock: Clock,
    /** `readHash` must ask the node itself, because a sender's cached hashes are not updated while it is idle. */
    readHash: (chainId: number, blockNumber: number) => Promise<Hex | null>,
  ) {
    this.hashes = new TtlCache(clock, 0, (key) => {
      const [chainId = 0, number = 0] = key.split(':').map(Number);
      return readHash(chainId, number).catch(() => null);
    });
  }

  /** Says whether the source block is still on its chain, or gives null if that chain cannot say now. */
  async stands({ chainId, blockNumber, blockHash }: Basis): Promise<boolean | null> {
    const hash = await this.hashAt(chainId, `${chainId}:${blockNumber}`);
    return hash === null ? null : hash === blockHash;
  }

  /** Limits an intent's backoff while its source chain is slow, so that its next try still finds the late answer. */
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
