import { createHash } from 'node:crypto';
import { createReadStream, realpathSync, statSync, type Stats } from 'node:fs';
import type { LegacyContents, LegacyFile } from '../../application/cctp/import-ports.js';
import { checkWal } from './check-wal.js';

/** The SQLite indexer's database and its -wal, which are only ever opened for reading. */
export class SqliteFile implements LegacyFile {
  private readonly wal: string;
  private readonly firstStamp: string;

  private constructor(
    readonly path: string,
    private readonly main: string,
  ) {
    this.wal = `${main}-wal`;
    this.firstStamp = this.stamp();
  }

  /** Null if there is no file, or one that the indexer created and never wrote to. */
  static find(path: string): SqliteFile | null {
    const stats = statOf(path);
    if (!stats) return null;
    if (!stats.isFile()) throw new Error('it is not a file');
    // The -wal lies beside the file itself, not beside a link to it.
    const file = new SqliteFile(path, realpathSync(path));
    if (stats.size > 0) return file;
    if (file.hasWal()) throw new Error('the file is truncated: it is empty, and its -wal is not');
    return null;
  }

  async fingerprint(): Promise<string> {
    const hash = createHash('sha256');
    for (const path of this.hasWal() ? [this.main, this.wal] : [this.main]) {
      for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk as Buffer);
    }
    return hash.digest('hex');
  }

  async read<Result>(work: (contents: LegacyContents) => Promise<Result>): Promise<Result> {
    try {
      if (this.hasWal()) checkWal(this.wal);
      // Loaded only now: most starts have no file, or one that is already imported.
      const { readJobs } = await import('./read-jobs.js');
      return await readJobs(this.main, (contents) =>
        work({ ...contents, batches: (size) => this.whileUnchanged(contents.batches(size)) }),
      );
    } catch (error) {
      // A file that is being written to can look corrupt.
      this.assertUnchanged();
      throw error;
    }
  }

  /** No lock is held on the file, so what was read counts only if nobody wrote meanwhile. */
  private *whileUnchanged<Item>(items: Iterable<Item>): Iterable<Item> {
    yield* items;
    this.assertUnchanged();
  }

  private assertUnchanged(): void {
    if (this.stamp() !== this.firstStamp) throw new Error('it changed while it was read: stop the old indexer first');
  }

  private stamp(): string {
    return JSON.stringify([this.main, this.wal].map(statOf).map((stats) => [stats?.size, stats?.mtimeMs]));
  }

  private hasWal(): boolean {
    return (statOf(this.wal)?.size ?? 0) > 0;
  }
}

const statOf = (path: string): Stats | undefined => statSync(path, { throwIfNoEntry: false });
