import { Prune, type Prunable } from '../application/prune.js';
import type { Loops } from '../interfaces/jobs/loops.js';
import type { Platform } from './platform.js';

const EVERY_MS = 60_000;

/** With no `days`, everything is kept. */
export function retain(loops: Loops, platform: Platform, rows: Prunable, days = platform.config.retentionDays): void {
  if (days === null) return;
  const name = `prune:${rows.what.replaceAll(' ', '-')}`;
  const work = new Prune(platform.runtime, days, rows);
  loops.add({ name, title: 'Retention', intervalMs: EVERY_MS, lease: { name, handoverMs: 0 }, work });
}
