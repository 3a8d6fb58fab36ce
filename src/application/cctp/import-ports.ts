import type { LegacyJob, NewJob } from '../../domain/cctp/legacy-job.js';
import type { Transfer } from '../../domain/cctp/transfer.js';
import type { Hex } from '../../domain/hex.js';

/** The SQLite indexer's database. Whatever cannot be trusted or understood is thrown, with its cause. */
export interface LegacyFile {
  path: string;
  /** Of its contents, wherever it lies. */
  fingerprint(): Promise<string>;
  /** Checks the whole file before `work` sees any of it. */
  read<Result>(work: (contents: LegacyContents) => Promise<Result>): Promise<Result>;
}

export interface LegacyContents {
  total: number;
  batches(size: number): Iterable<LegacyJob[]>;
}

export interface ImportStore {
  isImported(fingerprint: string): Promise<boolean>;
  /** One transaction, and one replica at a time. `onWait` is called if another is at work. */
  exclusively<Result>(work: (writer: ImportWriter) => Promise<Result>, onWait: () => void): Promise<Result>;
}

export interface ImportWriter {
  isImported(fingerprint: string): Promise<boolean>;
  knownTransfers(ids: Hex[]): Promise<Hex[]>;
  /** Leaves out each job that already exists, and its transfer. Returns how many were new. */
  add(entries: { job: NewJob; transfer: Transfer | null }[]): Promise<number>;
  finish(record: { fingerprint: string; path: string; found: number; added: number }): Promise<void>;
}
