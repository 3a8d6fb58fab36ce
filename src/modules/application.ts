import 'reflect-metadata';
import { Module, type DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { traceRequests } from '../infrastructure/telemetry/trace-requests.js';
import { configureHttp, createAdapter, ROUTINE } from '../interfaces/http/server.js';
import { AdminModule } from './admin.module.js';
import { CctpModule } from './cctp.module.js';
import { ConsoleModule } from './console.module.js';
import type { Platform } from './platform.js';
import { PlatformModule } from './platform.module.js';

@Module({})
export class AppModule {
  static on(platform: Platform, { admin }: { admin: boolean }): DynamicModule {
    const page = ConsoleModule.on({ admin, lanes: ['cctp', 'sending', 'admin-log'] });
    return {
      module: AppModule,
      imports: [PlatformModule.on(platform), CctpModule, page, ...(admin ? [AdminModule] : [])],
    };
  }
}

/** The whole service, wired and checked, but neither listening nor running its loops. */
export async function createApplication(
  platform: Platform,
  { traced }: { traced: boolean },
): Promise<NestFastifyApplication> {
  const { config, log } = platform;
  const app = await NestFactory.create<NestFastifyApplication>(
    AppModule.on(platform, { admin: config.api.adminToken !== null }),
    createAdapter(config.api, log),
    // Without Nest's parsers Fastify takes only JSON. A failed start is thrown, and logged by the caller.
    { logger: false, abortOnError: false, bodyParser: false },
  );
  if (traced) traceRequests(app.getHttpAdapter().getInstance(), ROUTINE);
  await configureHttp(app, config.api, log);
  return app.init();
}
