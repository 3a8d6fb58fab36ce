import { Module } from '@nestjs/common';
import { PgAdminLog } from '../infrastructure/postgres/pg-admin-log.js';
import { ADMIN_LOG, AdminLogController } from '../interfaces/http/admin-log.controller.js';
import { JobAdminController } from '../interfaces/http/cctp/job-admin.controller.js';
import { SenderAdminController } from '../interfaces/http/sending/sender-admin.controller.js';
import { CctpModule } from './cctp.module.js';
import { Platform } from './platform.js';
import { SendingModule } from './sending.module.js';

/** Loaded only with an ADMIN_TOKEN: without one, these routes do not exist. */
@Module({
  imports: [CctpModule, SendingModule],
  controllers: [JobAdminController, SenderAdminController, AdminLogController],
  providers: [
    {
      provide: ADMIN_LOG,
      inject: [Platform],
      useFactory: ({ database }: Platform) => new PgAdminLog(database.manager),
    },
  ],
})
export class AdminModule {}
