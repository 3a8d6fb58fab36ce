import { setTimeout as sleep } from 'node:timers/promises';
import { Controller, Get, Res, ServiceUnavailableException } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { HealthCheck, HealthCheckService, HealthIndicatorService, type HealthCheckResult } from '@nestjs/terminus';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';

const DATABASE_DEADLINE_MS = 2000;

const checks = z.record(z.string(), z.object({ status: z.enum(['up', 'down']), message: z.string().optional() }));
/** Ours and not Terminus's, whose schema names would become public interface. */
const probe = z
  .object({ status: z.enum(['ok', 'error', 'shutting_down']), info: checks, error: checks, details: checks })
  .meta({ id: 'Probe' });

/** What readiness rests on. Never the node or Iris: their outage must not take the API away. */
export abstract class Readiness {
  abstract draining: boolean;
  abstract checkDatabase(): Promise<void>;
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
  @ApiResponse({ status: 200, description: 'The process answers', standardSchema: probe })
  getLiveness(): Promise<HealthCheckResult> {
    return this.health.check([]);
  }

  @Get('ready')
  @HealthCheck({ swaggerDocumentation: false })
  @ApiOperation({ summary: 'Readiness: the database answers, its schema is current, and the service is not draining' })
  @ApiResponse({ status: 200, description: 'Ready', standardSchema: probe })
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
    const check = this.readiness.checkDatabase().then(
      () => true,
      () => false,
    );
    const up = await Promise.race([check, sleep(DATABASE_DEADLINE_MS, false, { ref: false })]);
    return up ? indicator.up() : indicator.down('unreachable, or its schema is not current');
  }
}
