import { setTimeout as sleep } from 'node:timers/promises';
import { Controller, Get, Res, ServiceUnavailableException } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { HealthCheck, type HealthCheckResult, HealthCheckService, HealthIndicatorService } from '@nestjs/terminus';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';

const DATABASE_DEADLINE_MS = 2000;

const checks = z.record(z.string(), z.object({ status: z.enum(['up', 'down']), message: z.string().optional() }));
/** The probes have a schema of our own, because the names of Terminus's schemas would become public interface. */
const probe = z
  .object({ status: z.enum(['ok', 'error', 'shutting_down']), info: checks, error: checks, details: checks })
  .meta({ id: 'Probe' });

/** Readiness never depends on a node or on Iris, because their outage must not take the API away. */
export abstract class Readiness {
  abstract draining: boolean;
  abstract isDatabaseUp(): Promise<boolean>;
}

@ApiTags('operations')
@Controller('health')
export class ProbesController {
  constructor(
    private readonly health: HealthCheckService,
    private readonly indicators: HealthIndicatorService,
    private readonly readiness: Readiness,
  ) {}

  @Get('live')
  @HealthCheck({ swaggerDocumentation: false })
  @ApiOperation({ summary: 'Liveness: checks nothing outside the process' })
  @ApiOkResponse({ description: 'The process answers', standardSchema: probe })
  getLiveness(): Promise<HealthCheckResult> {
    return this.health.check([]);
  }

  @Get('ready')
  @HealthCheck({ swaggerDocumentation: false })
  @ApiOperation({
    summary: 'Readiness: the database takes writes, its schema is current, and the service is not draining',
  })
  @ApiOkResponse({ description: 'Ready', standardSchema: probe })
  @ApiResponse({ status: 503, description: 'Not ready; `details` says why', standardSchema: probe })
  async getReadiness(@Res({ passthrough: true }) reply: FastifyReply): Promise<unknown> {
    const service = this.indicators.check('service');
    try {
      return await this.health.check([
        () => (this.readiness.draining ? service.down('draining') : service.up()),
        () => this.database(),
      ]);
    } catch (error) {
      if (!(error instanceof ServiceUnavailableException)) throw error;
      void reply.status(503);
      return error.getResponse();
    }
  }

  private async database() {
    const indicator = this.indicators.check('database');
    const up = await Promise.race([this.readiness.isDatabaseUp(), sleep(DATABASE_DEADLINE_MS, false, { ref: false })]);
    return up ? indicator.up() : indicator.down('unreachable, read-only, or its schema is not current');
  }
}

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
  @ApiOkResponse({ description: 'The metrics', content: { 'text/plain': { schema: { type: 'string' } } } })
  getMetrics(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    void reply.type(this.source.contentType);
    return this.source.scrape();
  }
}
