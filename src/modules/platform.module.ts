import { Module, type DynamicModule } from '@nestjs/common';
import { ScheduleModule, SchedulerRegistry } from '@nestjs/schedule';
import { TerminusModule } from '@nestjs/terminus';
import { MetricsController, MetricsSource } from '../interfaces/http/metrics.controller.js';
import { ProbesController, Readiness } from '../interfaces/http/probes.controller.js';
import { Loops } from '../interfaces/jobs/loops.js';
import { Platform } from './platform.js';

@Module({
  imports: [ScheduleModule.forRoot(), TerminusModule.forRoot({ logger: false })],
  controllers: [ProbesController, MetricsController],
  providers: [
    {
      provide: Loops,
      inject: [SchedulerRegistry, Platform],
      useFactory: (scheduler: SchedulerRegistry, { wakeups, leases, log, meter }: Platform) =>
        new Loops(scheduler, wakeups, leases, log, meter),
    },
    {
      provide: MetricsSource,
      inject: [Platform],
      useFactory: ({ meter, database }: Platform): MetricsSource => {
        meter.gauge('xrelay_database_up', 'Whether the database answers', [], async () => [
          {
            value: await database.assertCurrent().then(
              () => 1,
              () => 0,
            ),
          },
        ]);
        meter.gauge('xrelay_database_size_bytes', 'The size of the database', [], async () => [
          { value: await database.sizeInBytes() },
        ]);
        return meter;
      },
    },
    {
      provide: Readiness,
      inject: [Platform],
      useFactory: ({ database }: Platform): Readiness => ({
        draining: false,
        checkDatabase: () => database.assertCurrent(),
      }),
    },
  ],
  exports: [Loops],
})
export class PlatformModule {
  static on(platform: Platform): DynamicModule {
    return {
      module: PlatformModule,
      global: true,
      providers: [{ provide: Platform, useValue: platform }],
      exports: [Platform],
    };
  }
}
