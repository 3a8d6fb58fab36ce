import { Controller, Get, Res } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';

export abstract class MetricsSource {
  abstract readonly contentType: string;
  abstract scrape(): Promise<string>;
}

@ApiTags('operations')
@Controller('metrics')
export class MetricsController {
  constructor(private readonly source: MetricsSource) {}

  @Get()
  @ApiOperation({ summary: "Metrics, in Prometheus's text format" })
  @ApiResponse({ status: 200, description: 'The metrics', content: { 'text/plain': { schema: { type: 'string' } } } })
  getMetrics(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    void reply.type(this.source.contentType);
    return this.source.scrape();
  }
}
