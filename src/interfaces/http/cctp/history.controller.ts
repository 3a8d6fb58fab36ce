import { Controller, Get, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { publicJob } from '../../../application/cctp/public-views.js';
import { type JobProgress, ReadRelays } from '../../../application/cctp/read-relays.js';
import { referenceFor } from '../../../domain/cctp/client.js';
import { JOB_STATUSES } from '../../../domain/cctp/job.js';
import { ClientName, TakesKey } from '../access.js';
import { ApiError } from '../errors.js';
import { pageOf, paging, strictQuery } from '../schemas.js';
import { presentTransfer } from './presenters.js';
import { partyParameter } from './route-schemas.js';
import { clientJob, reference } from './schemas.js';

const historyQuery = strictQuery({
  reference: reference.optional(),
  sender: partyParameter('sender').optional(),
  recipient: partyParameter('recipient')
    .optional()
    .describe("The mintRecipient, or a deposit's remote or fallback recipient"),
  status: z.enum(JOB_STATUSES, `Invalid status: expected one of ${JOB_STATUSES.join(', ')}`).optional(),
  ...paging,
});

@ApiTags('relay')
@Controller('relays')
export class HistoryController {
  constructor(private readonly relays: ReadRelays) {}

  @Get()
  @TakesKey('required')
  @ApiOperation({ summary: "The calling client's jobs, newest first" })
  @ApiOkResponse({ description: 'A page of jobs', standardSchema: pageOf('ClientJobPage', clientJob) })
  @ApiError(400, 'A parameter is invalid or unknown; the error names it')
  async listRelays(
    @Query({ schema: historyQuery }) filter: z.infer<typeof historyQuery>,
    @ClientName() client: string,
  ) {
    const { items, nextCursor } = await this.relays.history({ ...filter, client });
    const present = ({ job, transfers }: JobProgress): z.infer<typeof clientJob> => ({
      ...publicJob(job),
      reference: referenceFor(job.claims, client),
      transfers: transfers.map(presentTransfer),
    });
    return { items: items.map(present), nextCursor };
  }
}
