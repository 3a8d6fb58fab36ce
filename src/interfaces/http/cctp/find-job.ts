import { applyDecorators, NotFoundException } from '@nestjs/common';
import type { z } from 'zod';
import type { ReadRelays } from '../../../application/cctp/read-relays.js';
import type { Job } from '../../../domain/cctp/job.js';
import { ApiError } from '../errors.js';
import type { jobQuery } from './schemas.js';

export type JobQuery = z.infer<typeof jobQuery>;

export const ApiJobErrors = () =>
  applyDecorators(ApiError(400, 'Invalid sourceDomain'), ApiError(404, 'Job not found'));

export async function findJob(relays: ReadRelays, txHash: string, { sourceDomain }: JobQuery): Promise<Job> {
  const job = await relays.job(txHash, sourceDomain);
  if (!job) throw new NotFoundException('Job not found');
  return job;
}
