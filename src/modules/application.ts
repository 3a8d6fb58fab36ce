import 'reflect-metadata';
import { Module, type DynamicModule, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { traceRequests } from '../infrastructure/telemetry/trace-requests.js';
import { configureHttp, createAdapter, ROUTINE } from '../interfaces/http/server.js';
import { AdminModule } from './admin.module.js';
import { CctpModule } from './cctp/cctp.module.js';
import { ChainModule, ChainRoutesModule } from './chain/chain.module.js';
import { ConsoleModule } from './console.module.js';
import { featuresOf, when, type Features } from './features.js';
import { HyperlaneModule } from './hyperlane/hyperlane.module.js';
import { InteropModule } from './interop/interop.module.js';
import type { Platform } from './platform.js';
import { PlatformModule } from './platform.module.js';
import { SendingModule } from './sending/sending.module.js';

@Module({})
export class AppModule {
  static on(platform: Platform, on: Features): DynamicModule {
    const sends = on.cctp || on.interop;
    const parts = [
      ...when(sends, SendingModule),
      ...when<Type>(on.chains, ChainModule, ChainRoutesModule),
      ...when(on.cctp, CctpModule),
      ...when(on.hyperlane, HyperlaneModule),
      ...when(on.interop, InteropModule),
    ];
    const tabs = [
      ...when(on.cctp, 'cctp'),
      ...when(on.interop, 'interop'),
      ...when(sends, 'sending'),
      ...when(on.chains, 'chains'),
      ...when(on.hyperlane, 'hyperlane'),
      'admin-log',
    ];
    const page = ConsoleModule.on({ admin: on.admin, lanes: tabs });
    return {
      module: AppModule,
      imports: [PlatformModule.on(platform), ...parts, page, ...when(on.admin, AdminModule.on(on, parts))],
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
    AppModule.on(platform, featuresOf(config)),
    createAdapter(config.api, log),
    // Without Nest's parsers Fastify takes only JSON. A failed start is thrown, and logged by the caller.
    { logger: false, abortOnError: false, bodyParser: false },
  );
  if (traced) traceRequests(app.getHttpAdapter().getInstance(), ROUTINE);
  await configureHttp(app, config.api, log);
  return app.init();
}
