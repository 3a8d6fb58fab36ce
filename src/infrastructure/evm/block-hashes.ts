import type { Header as FullHeader } from '../../domain/chain/blocks.js';
import type { Hex } from '../../domain/hex.js';

export type Header = Pick<FullHeader, 'number' | 'hash' | 'parentHash'>;

const KEPT_BLOCKS = 4096;

/** Caches the block hashes below the head. While each head builds on the last, watching a block costs no call. */
export class CanonicalHashes {
  private readonly hashes = new Map<number, Promise<Hex | null>>();
  private head: Header | null = null;
  private newest: Header | null = null;
  private catchingUp: Promise<void> | null = null;

  constructor(private readonly read: (number: number) => Promise<Hex | null>) {}

  /** Linking a head that has skipped blocks costs a call, which is made only when a hash is wanted. */
  follow(head: Header): void {
    this.newest = head;
    const isNext = head.number === (this.head?.number ?? NaN) + 1;
    if (isNext && !this.catchingUp) this.moveTo(head, head.parentHash === this.head?.hash);
  }

  private async catchUp(): Promise<void> {
    const { newest, head: last } = this;
    if (newest) this.moveTo(newest, last !== null && (await this.descends(newest, last)));
  }

  private moveTo(head: Header, descends: boolean): void {
    if (!descends) this.hashes.clear();
    for (const number of this.hashes.keys()) {
      if (number < head.number - KEPT_BLOCKS) this.hashes.delete(number);
    }
    this.hashes.set(head.number, Promise.resolve(head.hash));
    this.hashes.set(head.number - 1, Promise.resolve(head.parentHash));
    this.head = head;
  }

  async at(number: number): Promise<Hex | null> {
    while (this.newest?.hash !== this.head?.hash) {
      await (this.catchingUp ??= this.catchUp().finally(() => (this.catchingUp = null)));
    }
    const read = this.hashes.get(number) ?? this.read(number);
    this.hashes.set(number, read);
    let hash: Hex | null = null;
    try {
      return (hash = await read);
    } finally {
      // A hash above the head is not cached, because no later head would show that it was reorged out.
      if (hash === null || number > (this.head?.number ?? -1)) this.hashes.delete(number);
    }
  }

  private async descends(head: Header, last: Header): Promise<boolean> {
    if (head.number <= last.number) return false;
    return (head.number === last.number + 1 ? head.parentHash : await this.read(last.number)) === last.hash;
  }
}

/** Following parent hashes costs a call a block and holds up the sender, so a walk is limited to eight epochs. */
const LONGEST_WALK = 256;
const KEPT_LINKS = 4096;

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

  reaches(number: number): boolean {
    return this.anchor !== null && number <= this.anchor.number && number >= this.anchor.number - LONGEST_WALK;
  }

  /** Gives the hash at a height that the anchor `reaches`, or null if the node lacks a block on the way. */
  async hashAt(number: number): Promise<Hex | null> {
    let hash = this.anchor?.hash ?? null;
    for (let height = this.anchor?.number ?? 0; hash && height > number; height--) hash = await this.parentOf(hash);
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
