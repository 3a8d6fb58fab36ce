import {
  importedJob,
  type ImportTerms,
  type LegacyJob,
  legacyTransfer,
  type NewJob,
} from '../../domain/cctp/legacy-job.js';
import type { Transfer } from '../../domain/cctp/transfer.js';
import type { Hex } from '../../domain/hex.js';
import type { Clock, Logger } from '../runtime.js';
import type { CctpSettings } from './ports.js';

/** The SQLite indexer's database file. Its methods throw, with the cause, on data that is corrupt or unknown. */
export interface LegacyFile {
  path: string;
  /** The fingerprint depends on the file's contents, not on its path. */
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
  /** The import runs in one transaction, on one replica at a time. `onWait` is called if another is at work. */
  exclusively<Result>(work: (writer: ImportWriter) => Promise<Result>, onWait: () => void): Promise<Result>;
}

export interface ImportWriter {
  isImported(fingerprint: string): Promise<boolean>;
  knownTransfers(ids: Hex[]): Promise<Hex[]>;
  /** Stores jobs with their transfers, skipping each job that already exists. Returns how many jobs were new. */
  add(entries: { job: NewJob; transfer: Transfer | null }[]): Promise<number>;
  finish(record: { fingerprint: string; path: string; found: number; added: number }): Promise<void>;
}

const BATCH = 500;
const JOBS_PER_PROGRESS_LINE = 10_000;

export interface ImportContext extends Pick<CctpSettings, 'polling'>, Pick<ImportTerms, 'route'> {
  clock: Clock;
  log: Logger;
}

/** Takes over the SQLite indexer's jobs: all or none, and only ever by adding. It writes no events, so no webhooks. */
export class ImportLegacyJobs {
  constructor(
    private readonly context: ImportContext,
    private readonly store: ImportStore,
  ) {}

  async run(file: LegacyFile): Promise<void> {
    const { clock, log } = this.context;
    const startedAt = clock.now();
    const fingerprint = await file.fingerprint();
    const counts = (await this.store.isImported(fingerprint)) ? null : await this.importOnce(file, fingerprint);
    if (!counts) return log.info(`${file.path} is already imported`);
    const seconds = ((clock.now() - startedAt) / 1000).toFixed(1);
    const kept = counts.found > counts.added ? `; ${counts.found - counts.added} more were already here` : '';
    log.info(`Imported ${counts.added} jobs from ${file.path} in ${seconds} s${kept}`);
  }

  /** Gives the counts of the import, or null if another replica got there first. */
  private importOnce(file: LegacyFile, fingerprint: string): Promise<{ found: number; added: number } | null> {
    const { log } = this.context;
    const onWait = () => log.info('Waiting for another replica to finish its import');
    // The file is checked outside the database transaction, which would otherwise sit idle meanwhile.
    return file.read((contents) =>
      this.store.exclusively(async (writer) => {
        if (await writer.isImported(fingerprint)) return null;
        log.info(`Importing ${contents.total} jobs from ${file.path}`);
        const counts = await this.copy(contents, writer);
        await writer.finish({ fingerprint, path: file.path, ...counts });
        return counts;
      }, onWait),
    );
  }

  private async copy(contents: LegacyContents, writer: ImportWriter): Promise<{ found: number; added: number }> {
    const { route, polling, clock, log } = this.context;
    const terms = { route, timeoutMs: polling.timeoutMs, now: clock.now() };
    let [found, added] = [0, 0];
    for (const batch of contents.batches(BATCH)) {
      added += await addBatch(batch, terms, writer);
      found += batch.length;
      if (found % JOBS_PER_PROGRESS_LINE === 0) log.info(`Import progress: ${found} of ${contents.total} jobs`);
    }
    return { found, added };
  }
}

/** Imports a batch of jobs. A transfer that is already stored is skipped, and polling may tie it to the job later. */
async function addBatch(batch: LegacyJob[], terms: ImportTerms, writer: ImportWriter): Promise<number> {
  const candidates = batch.map((old) => ({ old, stored: legacyTransfer(old, terms) }));
  const taken = new Set(await writer.knownTransfers(candidates.flatMap(({ stored }) => stored?.id ?? [])));
  return writer.add(
    candidates.map(({ old, stored }) => {
      const transfer = stored && !taken.has(stored.id) ? stored : null;
      if (transfer) taken.add(transfer.id);
      return { job: importedJob(old, transfer !== null, terms), transfer };
    }),
  );
}
