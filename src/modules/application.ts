import 'reflect-metadata';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { type DynamicModule, Module } from '@nestjs/common';
import { DiscoveryModule, DiscoveryService, NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { ScheduleModule } from '@nestjs/schedule';
import { TerminusModule } from '@nestjs/terminus';
import { ReadShare } from '../application/read-share.js';
import { PgAdminLog } from '../infrastructure/postgres/pg-admin-log.js';
import { traceRequests } from '../infrastructure/telemetry/tracing.js';
import { ADMIN_LOG, AdminLogController } from '../interfaces/http/admin-log.controller.js';
import { ChainAdminController } from '../interfaces/http/chain/chains.controller.js';
import { ConsoleController, ConsoleManifest } from '../interfaces/http/console.controller.js';
import {
  MetricsController,
  MetricsSource,
  ProbesController,
  Readiness,
} from '../interfaces/http/monitoring.controller.js';
import { SenderAdminController } from '../interfaces/http/sending/sender-admin.controller.js';
import { configureHttp, createAdapter, ROUTINE } from '../interfaces/http/server.js';
import { Housekeeping } from '../interfaces/jobs/housekeeping.js';
import { Loops } from '../interfaces/jobs/loops.js';
import { ChainRoutesModule } from './chain/chain.module.js';
import type { Lane } from './lane.js';
import { Platform } from './platform.js';
import { provide, useCase } from './provide.js';
import { SendingModule } from './sending/sending.module.js';

const sends = (lane: Lane): boolean => lane.sendsOn !== undefined;

const takesWrites = (database: Platform['database']): Promise<boolean> =>
  database.assertWritable().then(
    () => true,
    () => false,
  );

/** Gives every module the shared `Platform` and the services built on it, and serves the probes and the metrics. */
@Module({
  imports: [DiscoveryModule, ScheduleModule.forRoot(), TerminusModule.forRoot({ logger: false })],
  controllers: [ProbesController, MetricsController],
  providers: [
    useCase(Loops, DiscoveryService, Platform),
    provide(Housekeeping, [Platform], ({ runtime, wakeups, config }) => {
      return new Housekeeping({ ...runtime, wakeups }, config.retentionDays);
    }),
    provide(ReadShare, [Platform], ({ lanes }) => {
      const time = { now: () => performance.now(), sleep: (ms: number) => (ms > 0 ? setTimeout(ms) : setImmediate()) };
      return lanes.some(sends) ? new ReadShare(time) : new ReadShare(time, null);
    }),
    provide(MetricsSource, [Platform], ({ config, meter, database }) => {
      const readUp = async () => [{ value: Number(await takesWrites(database)) }];
      const readSize = async () => [{ value: await database.sizeInBytes() }];
      meter.gauge('xrelay_database_up', 'Whether the database takes writes', [], readUp);
      meter.gauge('xrelay_database_size_bytes', 'The size of the database', [], readSize);
      const readThreshold = () => Promise.resolve([{ value: config.databaseSizeAlertBytes }]);
      meter.gauge('xrelay_database_size_alert_bytes', 'The size above which it raises an alert', [], readThreshold);
      return meter;
    }),
    provide(Readiness, [Platform], ({ database }) => ({ draining: false, isDatabaseUp: () => takesWrites(database) })),
  ],
  exports: [Housekeeping, ReadShare],
})
class PlatformModule {}

@Module({ providers: [provide(ADMIN_LOG, [Platform], ({ database }) => new PgAdminLog(database.manager))] })
class AdminModule {}

/** The console is served even without an ADMIN_TOKEN, so that its page can say what to set. */
@Module({ controllers: [ConsoleController] })
class ConsoleModule {}

/** These are the parts of the service that the configuration switches on. */
interface Features {
  lanes: Lane[];
  admin: boolean;
  chains: boolean;
}

/** The root module needs only this much of an engine or a lane. */
type Part = Pick<Lane, 'module' | 'adminControllers' | 'consoleTab'>;

const SENDING: Part = { module: SendingModule, adminControllers: [SenderAdminController], consoleTab: 'sending' };
const FOLLOWING: Part = { module: ChainRoutesModule, adminControllers: [ChainAdminController], consoleTab: 'chains' };

@Module({})
export class AppModule {
  static on(platform: Platform, { lanes, admin, chains }: Features): DynamicModule {
    const engines = [...(lanes.some(sends) ? [SENDING] : []), ...(chains ? [FOLLOWING] : [])];
    const modules = [...engines, ...lanes].map(({ module }) => module);
    // The tabs of the lanes that send come first, because their work is what an operator opens the console for.
    const parts = [...lanes.filter(sends), ...engines, ...lanes.filter((lane) => !sends(lane))];
    const tabs = parts.flatMap((part) => part.consoleTab ?? []);
    const manifest: ConsoleManifest = { admin, lanes: [...tabs, 'admin-log'] };
    // The order of this list sets the order of the admin routes in the published OpenAPI document.
    const operated = [...lanes.slice(0, 1), ...engines, ...lanes.slice(1)];
    const controllers = [...operated.flatMap((part) => part.adminControllers ?? []), AdminLogController];
    const platformProvider = provide(Platform, [], () => platform);
    return {
      module: AppModule,
      imports: [
        { module: PlatformModule, global: true, providers: [platformProvider], exports: [Platform] },
        ...modules,
        { module: ConsoleModule, providers: [provide(ConsoleManifest, [], () => manifest)] },
        // Without an ADMIN_TOKEN the admin routes do not exist.
        ...(admin ? [{ module: AdminModule, imports: modules, controllers }] : []),
      ],
    };
  }
}

/** Wires and checks the whole service, which does not yet listen or run its loops. */
export async function createApplication(platform: Platform, { traced }: { traced: boolean }) {
  const { config, lanes, log } = platform;
  const app = await NestFactory.create<NestFastifyApplication>(
    AppModule.on(platform, { lanes, admin: config.api.adminToken !== null, chains: config.chains.length > 0 }),
    createAdapter(config.api, log),
    // Without Nest's parsers Fastify takes only JSON. A failed start is thrown, and logged by the caller.
    { logger: false, abortOnError: false, bodyParser: false },
  );
  if (traced) traceRequests(app.getHttpAdapter().getInstance(), ROUTINE);
  await configureHttp(app, config.api, log);
  return app.init();
}
