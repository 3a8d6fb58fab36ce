import { Inject, Module, type OnModuleInit } from '@nestjs/common';
import { publishInteropGauges, publishWebhookGauges } from '../../application/interop/health.js';
import { IndexEvents } from '../../application/interop/index-events.js';
import { OperateMessages } from '../../application/interop/operate-messages.js';
import type { InteropContext } from '../../application/interop/ports.js';
import { ReadMessages } from '../../application/interop/read-messages.js';
import { RecallExpired } from '../../application/interop/recall-expired.js';
import { wakeMessages } from '../../application/interop/save-changes.js';
import { InteropWebhooks } from '../../application/interop/webhooks.js';
import type { InteropConfig } from '../../infrastructure/config/chain-config.js';
import { pgInteropPorts, RefundEntity } from '../../infrastructure/postgres/interop/pg-interop-ports.js';
import { pruneLockNames } from '../../infrastructure/postgres/interop/pg-locks.js';
import { MessageEntity, PgMessageIndex } from '../../infrastructure/postgres/interop/pg-messages.js';
import { pgNotices } from '../../infrastructure/postgres/interop/pg-notices.js';
import { StandardWebhook } from '../../infrastructure/standard-webhook.js';
import { InteropAdminController, InteropController } from '../../interfaces/http/interop/interop.controller.js';
import { InteropWebhookAdminController } from '../../interfaces/http/interop/webhook-admin.controller.js';
import { Housekeeping } from '../../interfaces/jobs/housekeeping.js';
import { InteropLoops } from '../../interfaces/jobs/interop.js';
import { ChainModule, Followers } from '../chain/chain.module.js';
import type { Lane } from '../lane.js';
import { Platform } from '../platform.js';
import { provide, token, useCase } from '../provide.js';
import { Senders, SendingModule } from '../sending/sending.module.js';
import { createContext } from './context.js';
import { diagnoseLane, diagnoseMember } from './doctor.js';

const CONFIG = token<InteropConfig>('InteropConfig');
const CONTEXT = token<InteropContext>('InteropContext');

const PRUNE_BATCH = 1000;

@Module({
  imports: [SendingModule, ChainModule],
  controllers: [InteropController],
  providers: [
    provide(CONFIG, [Platform], ({ config }) => {
      if (!config.interop) throw new Error('The interop lane is off');
      return config.interop;
    }),
    provide(CONTEXT, [Platform, CONFIG, Senders], createContext),
    provide(
      InteropWebhooks,
      [CONTEXT, Platform, CONFIG],
      (context, { database }, { webhook }) =>
        new InteropWebhooks(context, pgNotices(database.manager), webhook && new StandardWebhook(webhook)),
    ),
    useCase(InteropLoops, CONTEXT, CONFIG, InteropWebhooks),
    provide(PgMessageIndex, [Platform], ({ database }) => new PgMessageIndex(database.manager)),
    useCase(ReadMessages, CONTEXT, PgMessageIndex),
    useCase(OperateMessages, CONTEXT),
  ],
  exports: [ReadMessages, OperateMessages, InteropWebhooks],
})
class InteropModule implements OnModuleInit {
  constructor(
    @Inject(CONTEXT) private readonly context: InteropContext,
    private readonly platform: Platform,
    private readonly followers: Followers,
    private readonly index: PgMessageIndex,
    private readonly webhooks: InteropWebhooks,
    private readonly housekeeping: Housekeeping,
  ) {}

  async onModuleInit(): Promise<void> {
    const { context, housekeeping } = this;
    const { meter, database } = this.platform;
    const { notices } = this.webhooks;
    for (const chain of context.chains.values()) {
      this.followers.subscribe(chain.chainId, new IndexEvents(context, chain), pgInteropPorts);
    }
    publishInteropGauges(meter, context, this.index);
    publishWebhookGauges(meter, context, notices);
    housekeeping.prune('interop notices', { run: () => notices.prune(context.clock.now()).then(() => null) });
    const run = async () => ((await pruneLockNames(database.manager, PRUNE_BATCH)) < PRUNE_BATCH ? null : 0);
    housekeeping.prune('interop locks', { run });
    const recall = new RecallExpired(context);
    // The first pass ends before the sender starts, which could otherwise send a try that is too old.
    while ((await recall.run()) !== null);
    housekeeping.repeat('interop-expiry', recall);
    // Waiting messages are looked at again, because the configuration may now sponsor more or have another chain.
    await context.unitOfWork.run(async (tx) => {
      await tx.locks.enter();
      await wakeMessages(context, tx, { chainIds: [...context.chains.keys()] });
    });
  }
}

export const interopLane: Lane = {
  isOn: ({ interop }) => interop !== null,
  sendsOn: ({ chains }) => chains.filter(({ interop }) => interop),
  module: InteropModule,
  adminControllers: [InteropAdminController, InteropWebhookAdminController],
  entities: [MessageEntity, RefundEntity],
  consoleTab: 'interop',
  diagnose: async ({ interop }, database) => (interop ? diagnoseLane(interop, database) : []),
  diagnoseChain: async ({ interop }, chain, rpc, database) =>
    interop ? diagnoseMember(interop, chain, rpc, database) : [],
};
