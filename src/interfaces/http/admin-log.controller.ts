import { Get, Inject, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import { z } from 'zod';
import type { AdminAction, AdminLog } from '../../application/admin-log.js';
import { iso } from '../../application/listing.js';
import { AdminController } from './access.js';
import { pageOf, paging, strictQuery, time } from './schemas.js';

export const ADMIN_LOG = Symbol('AdminLog') as symbol & { prototype: AdminLog };

export const adminAction = z
  .object({
    at: time,
    action: z.string(),
    target: z.string(),
    detail: z.string().nullable(),
    from: z.string().describe("The caller's IP address"),
  })
  .meta({ id: 'AdminAction' });

export function presentAction({ at, action, target, detail, from }: AdminAction) {
  return { at: iso(at), action, target, detail, from };
}

const query = strictQuery(paging);

@AdminController('actions')
export class AdminLogController {
  constructor(@Inject(ADMIN_LOG) private readonly log: AdminLog) {}

  @Get()
  @ApiOperation({ summary: 'What operators have done, newest first' })
  @ApiOkResponse({ description: 'A page of actions', standardSchema: pageOf('AdminActionPage', adminAction) })
  async listAdminActions(@Query({ schema: query }) page: z.infer<typeof query>) {
    const { items, nextCursor } = await this.log.list(page);
    return { items: items.map(presentAction), nextCursor };
  }
}
