import type { Hex } from '../../domain/hex.js';
import type { Header } from './canonical-hashes.js';

/** Eight of Ethereum's epochs. A longer walk, as after a long outage, would hold up the sender for a call a block. */
const LONGEST_WALK = 256;
const KEPT_LINKS = 4096;

/**
 * Hashes below one block, by following parent links. Two calls can be answered by two nodes, and one that is still on
 * a lost fork gives the wrong block for a number, though never for a hash.
 */
export class Ancestry {
  private readonly parents = new Map<Hex, Hex>();
  private anchor: Header | null = null;

  constructor(private readonly read: (hash: Hex) => Promise<Header | null>) {}

  /** A link that has been seen costs no call later. */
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

  /** For a number that it `reaches`. Null if the node lacks a block on the way. */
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
