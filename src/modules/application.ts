import 'reflect-metadata';
import { Module, type DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { configureHttp, createAdapter } from '../interfaces/http/server.js';
import { CctpModule } from './cctp.module.js';
import type { Platform } from './platform.js';
import { PlatformModule } from './platform.module.js';

@Module({})
export class AppModule {
  static on(platform: Platform): DynamicModule {
    return { module: AppModule, imports: [PlatformModule.on(platform), CctpModule] };
  }
}

/** The whole service, wired and checked, but neither listening nor running its loops. */
export async function createApplication(platform: Platform): Promise<NestFastifyApplication> {
  const { config, log } = platform;
  const app = await NestFactory.create<NestFastifyApplication>(
    AppModule.on(platform),
    createAdapter(config.api, log),
    // Without Nest's parsers Fastify takes only JSON. A failed start is thrown, and logged by the caller.
    { logger: false, abortOnError: false, bodyParser: false },
  );
  await configureHttp(app, config.api, log);
  return app.init();
}
