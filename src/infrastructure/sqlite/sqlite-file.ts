import { createHash } from 'node:crypto';
import { closeSync, createReadStream, openSync, readSync, realpathSync, statSync } from 'node:fs';
import type { LegacyContents, LegacyFile } from '../../application/cctp/import-legacy-jobs.js';

/** Reads the old SQLite indexer's database and its -wal, and never writes to either. */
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

  /** Returns null if there is no file, or one that the indexer created and never wrote to. */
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
      // SQLite is loaded only now, because most starts have no file, or one that is already imported.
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

const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });

const HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
/** A -wal starts with this number, whose lowest bit is set if the file's checksums are big-endian. */
const MAGIC = 0x377f0682;

type Checksum = readonly [number, number];

/**
 * SQLite reads a -wal up to its first bad frame, and says nothing. That is right for a write which a crash
 * cut short, but if a commit follows, jobs would be lost: this throws then.
 * The layout is at https://sqlite.org/fileformat2.html#the_write_ahead_log.
 */
function checkWal(path: string): void {
  const descriptor = openSync(path, 'r');
  try {
    checkFrames((into) => readSync(descriptor, into) === into.byteLength);
  } finally {
    closeSync(descriptor);
  }
}

function checkFrames(readNext: (into: DataView) => boolean): void {
  const header = new DataView(new ArrayBuffer(HEADER_BYTES));
  if (!readNext(header)) return;
  const littleEndian = header.getUint32(0) === MAGIC;
  let checksum = extend([0, 0], header, 0, 24, littleEndian);
  if (header.getUint32(0) >>> 1 !== MAGIC >>> 1 || !isStoredAt(header, 24, checksum)) {
    throw new Error('its -wal has a damaged header');
  }

  const frame = new DataView(new ArrayBuffer(FRAME_HEADER_BYTES + header.getUint32(8)));
  let firstBad: number | null = null;
  for (let number = 1; readNext(frame); number++) {
    // A frame with another salt is left over from before the last checkpoint.
    const current = frame.getBigUint64(8) === header.getBigUint64(16);
    const commits = frame.getUint32(4) !== 0;
    if (firstBad === null) {
      checksum = extend(checksum, frame, 0, 8, littleEndian);
      checksum = extend(checksum, frame, FRAME_HEADER_BYTES, frame.byteLength, littleEndian);
      if (!current || !isStoredAt(frame, 16, checksum)) firstBad = number;
    } else if (current && commits) {
      throw new Error(`its -wal is damaged at frame ${firstBad}, and later commits would be lost`);
    }
  }
}

function extend([a, b]: Checksum, bytes: DataView, from: number, to: number, littleEndian: boolean): Checksum {
  for (let at = from; at < to; at += 8) {
    a = (a + bytes.getInt32(at, littleEndian) + b) | 0;
    b = (b + bytes.getInt32(at + 4, littleEndian) + a) | 0;
  }
  return [a, b];
}

const isStoredAt = (bytes: DataView, at: number, [a, b]: Checksum): boolean =>
  bytes.getInt32(at) === a && bytes.getInt32(at + 4) === b;
