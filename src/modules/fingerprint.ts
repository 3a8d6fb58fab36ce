import { createHash } from 'node:crypto';

/** A short name for a set, for leases that only replicas with the same configuration should contend for. */
export const fingerprint = (items: string[]): string =>
  createHash('sha256').update(items.toSorted().join()).digest('hex').slice(0, 8);
