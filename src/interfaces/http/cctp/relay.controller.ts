import { Body, Controller, Get, Param, Post, Query, Res } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import type { z } from 'zod';
import { publicJob } from '../../../application/cctp/public-job.js';
import { ReadRelays } from '../../../application/cctp/read-relays.js';
import { RequestRelay } from '../../../application/cctp/request-relay.js';
import type { BurnTx } from '../../../domain/cctp/job.js';
import { ApiError } from '../errors.js';
import { ApiJobErrors, findJob, type JobQuery } from './find-job.js';
import { presentProgress } from './presenters.js';
import { jobQuery, relayJob, relayReceipt, relayRequest, relayTransfers } from './schemas.js';

@ApiTags('relay')
@ApiError(429, 'Too many requests from this address')
@ApiError(500, 'Internal server error')
@Controller('relay')
export class RelayController {
  constructor(
    private readonly requestRelay: RequestRelay,
    private readonly relays: ReadRelays,
  ) {}

  @Post()
  @ApiOperation({ summary: 'Relay the burns of a source transaction. Safe to repeat' })
  @ApiResponse({ status: 201, description: 'The job is stored', standardSchema: relayReceipt })
  @ApiResponse({
    status: 200,
    description: 'It already was; one that timed out starts again',
    standardSchema: relayReceipt,
  })
  @ApiError(400, 'The body is not JSON, or a field is invalid')
  @ApiError(413, 'The body is over 16 KB')
  @ApiError(415, 'The content type is not application/json')
  @ApiError(503, 'Too many open jobs; see Retry-After')
  async createRelay(@Body({ schema: relayRequest }) burn: BurnTx, @Res({ passthrough: true }) reply: FastifyReply) {
    const { created, status } = await this.requestRelay.run(burn);
    void reply.status(created ? 201 : 200);
    const message = created ? 'Relay job created. Poll GET /relay/:txHash for status.' : 'Relay job already exists.';
    return { txHash: burn.txHash, status, message };
  }

  @Get(':txHash')
  @ApiOperation({ summary: 'Where a job is' })
  @ApiResponse({ status: 200, description: 'The job, showing its least advanced transfer', standardSchema: relayJob })
  @ApiJobErrors()
  async getRelay(
    @Param('txHash') txHash: string,
    @Query({ schema: jobQuery }) query: JobQuery,
  ): Promise<z.infer<typeof relayJob>> {
    return publicJob(await findJob(this.relays, txHash, query));
  }

  @Get(':txHash/transfers')
  @ApiOperation({ summary: "A job's transfers, and what each is waiting for" })
  @ApiResponse({ status: 200, description: 'One transfer for each attested burn', standardSchema: relayTransfers })
  @ApiJobErrors()
  async getRelayTransfers(@Param('txHash') txHash: string, @Query({ schema: jobQuery }) query: JobQuery) {
    return presentProgress(await this.relays.progress(await findJob(this.relays, txHash, query)));
  }
}
