import type { Hex } from '../../domain/hex.js';

export interface Header {
  number: number;
  hash: Hex;
  parentHash: Hex;
}

const KEPT_BLOCKS = 4096;

/** Block hashes below the last head. While heads build on one another, watching a hundred blocks costs no call. */
export class CanonicalHashes {
  private readonly hashes = new Map<number, Promise<Hex | null>>();
  private head: Header | null = null;

  constructor(private readonly read: (number: number) => Promise<Hex | null>) {}

  async follow(head: Header): Promise<void> {
    const last = this.head;
    if (last?.hash === head.hash) return;
    if (!last || !(await this.descends(head, last))) this.hashes.clear();
    for (const number of this.hashes.keys()) {
      if (number < head.number - KEPT_BLOCKS) this.hashes.delete(number);
    }
    this.hashes.set(head.number, Promise.resolve(head.hash));
    this.hashes.set(head.number - 1, Promise.resolve(head.parentHash));
    this.head = head;
  }

  async at(number: number): Promise<Hex | null> {
    const read = this.hashes.get(number) ?? this.read(number);
    this.hashes.set(number, read);
    let hash: Hex | null = null;
    try {
      return (hash = await read);
    } finally {
      // Only the head vouches for a hash, and it cannot for one above it.
      if (hash === null || number > (this.head?.number ?? -1)) this.hashes.delete(number);
    }
  }

  private async descends(head: Header, last: Header): Promise<boolean> {
    if (head.number <= last.number) return false;
    return (head.number === last.number + 1 ? head.parentHash : await this.read(last.number)) === last.hash;
  }
}
