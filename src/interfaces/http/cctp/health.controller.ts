import { Controller, Get, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { ReadRelays } from '../../../application/cctp/read-relays.js';
import { presentCounts } from './presenters.js';
import { health, unhealthy } from './schemas.js';

@ApiTags('operations')
@Controller('health')
export class HealthController {
  constructor(private readonly relays: ReadRelays) {}

  @Get()
  @ApiOperation({ summary: 'The number of jobs in each status' })
  @ApiOkResponse({ description: 'The database answers', standardSchema: health })
  @ApiResponse({ status: 500, description: 'It does not', standardSchema: unhealthy })
  async getHealth(@Res({ passthrough: true }) reply: FastifyReply) {
    try {
      return { status: 'healthy', jobs: presentCounts(await this.relays.counts()) };
    } catch {
      void reply.status(500);
      return { status: 'unhealthy' };
    }
  }
}
