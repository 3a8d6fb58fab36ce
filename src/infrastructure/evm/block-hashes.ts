import type { Header as FullHeader } from '../../domain/chain/blocks.js';
import type { Hex } from '../../domain/hex.js';

export type Header = Pick<FullHeader, 'number' | 'hash' | 'parentHash'>;

/** A hash is forgotten when nobody has asked for it in this many blocks. Its depth does not count, as finality can take hours. */
const KEPT_BLOCKS = 4096;
/** A node that lacks the last head is only behind. So this many heads in a row are passed over before the cache is emptied. */
const MOST_UNLINKED_HEADS = 3;

/** Caches the block hashes below the head. While each head builds on the last, watching a block costs no call. */
export class CanonicalHashes {
  private readonly hashes = new Map<number, { hash: Promise<Hex | null>; wantedAt: number; isFromHead?: true }>();
  private head: Header | null = null;
  private newest: Header | null = null;
  private unlinkedHeads = 0;
  private catchingUp: Promise<void> | null = null;

  constructor(private readonly read: (number: number) => Promise<Hex | null>) {}

  /** Linking a head that has skipped blocks costs a call, which is made only when a hash is wanted. */
  follow(head: Header): void {
    this.newest = head;
    const isNext = head.number === (this.head?.number ?? NaN) + 1;
    if (isNext && !this.catchingUp) this.moveTo(head, head.parentHash === this.head?.hash ? this.head.number : -1);
  }

  private async catchUp(): Promise<void> {
    const { newest, head: last } = this;
    if (!newest) return;
    const sharedHeight = last ? await this.sharedHeight(newest, last) : -1;
    if (sharedHeight !== null || ++this.unlinkedHeads > MOST_UNLINKED_HEADS) this.moveTo(newest, sharedHeight ?? -1);
    else if (this.newest === newest) this.newest = last;
  }

  private moveTo(head: Header, sharedHeight: number): void {
    for (const [number, { wantedAt }] of this.hashes) {
      if (number > sharedHeight || wantedAt < head.number - KEPT_BLOCKS) this.hashes.delete(number);
    }
    this.hashes.set(head.number, { hash: Promise.resolve(head.hash), wantedAt: head.number, isFromHead: true });
    this.hashes.set(head.number - 1, {
      hash: Promise.resolve(head.parentHash),
      wantedAt: head.number,
      isFromHead: true,
    });
    this.head = head;
    this.unlinkedHeads = 0;
  }

  async at(number: number): Promise<Hex | null> {
    while (this.newest?.hash !== this.head?.hash) {
      await (this.catchingUp ??= this.catchUp().finally(() => (this.catchingUp = null)));
    }
    const entry = this.hashes.get(number) ?? { hash: this.read(number) };
    this.hashes.set(number, { ...entry, wantedAt: this.head?.number ?? 0 });
    let hash: Hex | null = null;
    try {
      return (hash = await entry.hash);
    } finally {
      // A hash above the head is not cached, because no later head would show that it was reorged out.
      if (hash === null || number > (this.head?.number ?? -1)) this.hashes.delete(number);
    }
  }

  /**
   * Gives the height up to which the cache still holds under a new head, -1 if it does not hold at all, or null if the
   * node cannot say. The head can be lower than the last, because a provider's nodes differ by a few blocks.
   */
  private async sharedHeight(head: Header, last: Header): Promise<number | null> {
    const ceiling = Math.min(last.number, head.number - 1);
    // Only an earlier head vouches for the hashes below it. One that was read by number may come from a newer branch.
    let height = -1;
    for (const [number, { isFromHead }] of this.hashes) {
      if (isFromHead && number <= ceiling) height = Math.max(height, number);
    }
    const known = await this.hashes.get(height)?.hash;
    if (!known) return -1;
    const present = height === head.number - 1 ? head.parentHash : await this.read(height);
    return present === null ? null : present === known ? height : -1;
  }
}

/** Following parent hashes costs a call a block, so a walk is limited to eight epochs. */
const LONGEST_WALK = 256;
const KEPT_LINKS = 4096;

type Anchor = Pick<Header, 'number' | 'hash'>;

/**
 * Finds the hashes below an anchor block by following parent links. Two calls can be answered by two nodes, and one
 * that is still on a lost fork gives the wrong block for a number, though never for a hash.
 */
export class Ancestry {
  private readonly parents = new Map<Hex, Hex>();
  private anchor: Header | null = null;

  constructor(private readonly read: (hash: Hex) => Promise<Header | null>) {}

  /** Remembers a block's parent, which saves a call when a later walk passes it. */
  note({ hash, parentHash }: Header): void {
    this.parents.set(hash, parentHash);
    for (const oldest of this.parents.keys()) {
      if (this.parents.size <= KEPT_LINKS) break;
      this.parents.delete(oldest);
    }
  }

  anchorAt(header: Header): void {
    this.note(header);
    this.anchor = header;
  }

  reaches(number: number, anchor: Anchor | null = this.anchor): boolean {
    return anchor !== null && number <= anchor.number && number >= anchor.number - LONGEST_WALK;
  }

  /** Gives the hash at a height that the anchor `reaches`, or null if the node lacks a block on the way. */
  async hashAt(number: number, anchor: Anchor | null = this.anchor): Promise<Hex | null> {
    let hash = anchor?.hash ?? null;
    for (let height = anchor?.number ?? 0; hash && height > number; height--) hash = await this.parentOf(hash);
    return hash;
  }

  private async parentOf(hash: Hex): Promise<Hex | null> {
    if (!this.parents.has(hash)) {
      const header = await this.read(hash);
      if (header) this.note(header);
    }
    return this.parents.get(hash) ?? null;
  }
}
