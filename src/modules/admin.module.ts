import { Module, type DynamicModule, type Type } from '@nestjs/common';
import { PgAdminLog } from '../infrastructure/postgres/pg-admin-log.js';
import { ADMIN_LOG, AdminLogController } from '../interfaces/http/admin-log.controller.js';
import { JobAdminController } from '../interfaces/http/cctp/job-admin.controller.js';
import { ChainAdminController } from '../interfaces/http/chain/chain-admin.controller.js';
import { InteropAdminController } from '../interfaces/http/interop/interop-admin.controller.js';
import { SenderAdminController } from '../interfaces/http/sending/sender-admin.controller.js';
import { when, type Features } from './features.js';
import { Platform } from './platform.js';

/** Loaded only with an ADMIN_TOKEN: without one, these routes do not exist. */
@Module({})
export class AdminModule {
  static on({ cctp, chains, interop }: Features, imports: Type[]): DynamicModule {
    return {
      module: AdminModule,
      imports,
      controllers: [
        ...when(cctp, JobAdminController),
        ...when(cctp || interop, SenderAdminController),
        ...when(chains, ChainAdminController),
        ...when(interop, InteropAdminController),
        AdminLogController,
      ],
      providers: [
        {
          provide: ADMIN_LOG,
          inject: [Platform],
          useFactory: ({ database }: Platform) => new PgAdminLog(database.manager),
        },
      ],
    };
  }
}
