import { applyDecorators, Get, HttpCode, Ip, Param, Post, Query, UseGuards } from '@nestjs/common';
import { ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import { z } from 'zod';
import { InspectJobs } from '../../../application/cctp/inspect-jobs.js';
import { OperateJobs } from '../../../application/cctp/operate-jobs.js';
import { ReadRelays } from '../../../application/cctp/read-relays.js';
import type { JobAction } from '../../../domain/cctp/job-actions.js';
import { AdminController } from '../access.js';
import { ApiError } from '../errors.js';
import { pageOf, strictQuery, TakesNoQuery } from '../schemas.js';
import { presentListing, presentOverview, presentTimeline } from './admin-presenters.js';
import { jobListing, jobTimeline, overview, searchQuery } from './admin-schemas.js';
import { ApiJobErrors, findJob, type JobQuery } from './relay.controller.js';
import { SourceGuard } from './route-list.js';
import { jobQuery } from './schemas.js';

const AnswersWithTimeline = (summary: string) =>
  applyDecorators(
    HttpCode(200),
    ApiOperation({ summary }),
    ApiOkResponse({ description: 'The job as it is now', standardSchema: jobTimeline }),
    ApiJobErrors(),
  );
const ActsOnJob = (summary: string) =>
  applyDecorators(AnswersWithTimeline(summary), ApiError(409, "The job's state does not allow it"));

const oneJob = strictQuery(jobQuery.shape);
const releaseQuery = strictQuery({
  ...jobQuery.shape,
  fallBack: z
    .enum(['true', 'false'], 'Invalid fallBack: expected true or false')
    .optional()
    .describe('Needed to release a job that waits for a paused xReserve, or whose hook would fail'),
});
type ReleaseQuery = z.infer<typeof releaseQuery>;

@UseGuards(SourceGuard)
@AdminController()
export class JobAdminController {
  constructor(
    private readonly relays: ReadRelays,
    private readonly inspect: InspectJobs,
    private readonly operate: OperateJobs,
  ) {}

  @Get('overview')
  @TakesNoQuery()
  @ApiOperation({ summary: 'What is waiting and why, and the last hour' })
  @ApiOkResponse({ description: 'The overview', standardSchema: overview })
  async getOverview() {
    return presentOverview(await this.inspect.overview());
  }

  @Get('jobs')
  @ApiOperation({ summary: 'Search jobs, newest first' })
  @ApiOkResponse({ description: 'A page of jobs', standardSchema: pageOf('JobPage', jobListing) })
  @ApiError(400, 'A field is invalid; the error names it')
  async searchJobs(@Query({ schema: searchQuery }) { q, ...filter }: z.infer<typeof searchQuery>) {
    const { items, nextCursor } = await this.inspect.search({ ...filter, text: q === '' ? undefined : q });
    return { items: items.map(presentListing), nextCursor };
  }

  @Get('jobs/:txHash')
  @AnswersWithTimeline("A job's timeline, with its amounts, fees and every attempt")
  async getJobTimeline(@Param('txHash') txHash: string, @Query({ schema: oneJob }) query: JobQuery) {
    return presentTimeline(await this.inspect.timeline(await findJob(this.relays, txHash, query)));
  }

  @Post('jobs/:txHash/retry')
  @ActsOnJob('Start a failed job again, with its retries restored')
  retryJob(@Param('txHash') txHash: string, @Query({ schema: oneJob }) query: JobQuery, @Ip() from: string) {
    return this.act('retry', txHash, query, from);
  }

  @Post('jobs/:txHash/release')
  @ActsOnJob("Exempt a held job from the spending policy and its route's lists and delays, or let it fall back")
  releaseJob(
    @Param('txHash') txHash: string,
    @Query({ schema: releaseQuery }) query: ReleaseQuery,
    @Ip() from: string,
  ) {
    return this.act('release', txHash, query, from);
  }

  @Post('jobs/:txHash/cancel')
  @ActsOnJob('Fail an unfinished job as `cancelled`. A transaction already sent may still win, and confirm it')
  cancelJob(@Param('txHash') txHash: string, @Query({ schema: oneJob }) query: JobQuery, @Ip() from: string) {
    return this.act('cancel', txHash, query, from);
  }

  private async act(action: JobAction, txHash: string, query: ReleaseQuery, from: string) {
    const found = await findJob(this.relays, txHash, query);
    const job = await this.operate.run(action, found, from, { fallBack: query.fallBack === 'true' });
    return presentTimeline(await this.inspect.timeline(job));
  }
}
