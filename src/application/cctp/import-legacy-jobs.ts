import { importedJob, legacyTransfer, type ImportTerms, type LegacyJob } from '../../domain/cctp/legacy-job.js';
import type { Clock, Logger } from '../runtime.js';
import type { CctpSettings } from './context.js';
import type { ImportStore, ImportWriter, LegacyContents, LegacyFile } from './import-ports.js';

const BATCH = 500;
const JOBS_PER_PROGRESS_LINE = 10_000;

export interface ImportContext extends Pick<CctpSettings, 'deployment' | 'polling'> {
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

  /** Null if another replica got there first. */
  private importOnce(file: LegacyFile, fingerprint: string): Promise<{ found: number; added: number } | null> {
    const { log } = this.context;
    const onWait = () => log.info('Waiting for another replica to finish its import');
    // Outside the transaction, which would sit idle for as long as the file is checked.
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
    const { deployment, polling, clock, log } = this.context;
    const terms = { deployment, timeoutMs: polling.timeoutMs, now: clock.now() };
    let [found, added] = [0, 0];
    for (const batch of contents.batches(BATCH)) {
      added += await addBatch(batch, terms, writer);
      found += batch.length;
      if (found % JOBS_PER_PROGRESS_LINE === 0) log.info(`Import progress: ${found} of ${contents.total} jobs`);
    }
    return { found, added };
  }
}

/** A message that is already some job's stays so. If this job is unfinished, Iris's answer will tie it to that too. */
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
