import { Inject, Module, type OnModuleInit } from '@nestjs/common';
import { ClaimRefunds } from '../../application/interop/claim-refunds.js';
import {
  CLAIM_POOL,
  claimLoop,
  RELAY_POOL,
  relayLoop,
  type InteropContext,
} from '../../application/interop/context.js';
import { FollowReports } from '../../application/interop/follow-reports.js';
import { publishInteropGauges } from '../../application/interop/gauges.js';
import { IndexEvents } from '../../application/interop/index-events.js';
import { OperateMessages } from '../../application/interop/operate-messages.js';
import { ReadMessages } from '../../application/interop/read-messages.js';
import { RelayMessages } from '../../application/interop/relay-messages.js';
import { wakeMessages } from '../../application/interop/save-changes.js';
import { TopUp } from '../../application/interop/top-up.js';
import { reportsLoop } from '../../application/sending/intents.js';
import type { InteropConfig } from '../../infrastructure/config/chain-config.js';
import { pgInteropPorts } from '../../infrastructure/postgres/interop/pg-interop-ports.js';
import { PgMessageIndex } from '../../infrastructure/postgres/interop/pg-message-index.js';
import { InteropController } from '../../interfaces/http/interop/interop.controller.js';
import type { LoopSpec } from '../../interfaces/jobs/loop.js';
import { Loops } from '../../interfaces/jobs/loops.js';
import { ChainModule, Followers } from '../chain/chain.module.js';
import { useCase } from '../use-case.js';
import { createContext } from './context.js';
import { Platform } from '../platform.js';
import { Senders, SendingModule } from '../sending/sending.module.js';

const CONFIG = Symbol('InteropConfig');
const CONTEXT = Symbol('InteropContext');

@Module({
  imports: [SendingModule, ChainModule],
  controllers: [InteropController],
  providers: [
    { provide: CONFIG, inject: [Platform], useFactory: ({ config }: Platform) => config.interop },
    { provide: CONTEXT, inject: [Platform, CONFIG, Senders], useFactory: createContext },
    useCase(OperateMessages, CONTEXT),
    {
      provide: ReadMessages,
      inject: [CONTEXT, Platform],
      useFactory: (context: InteropContext, { database }: Platform) =>
        new ReadMessages(context, new PgMessageIndex(database.manager)),
    },
  ],
  exports: [ReadMessages, OperateMessages],
})
export class InteropModule implements OnModuleInit {
  constructor(
    @Inject(CONTEXT) private readonly context: InteropContext,
    @Inject(CONFIG) private readonly config: InteropConfig,
    private readonly platform: Platform,
    private readonly followers: Followers,
    private readonly loops: Loops,
    private readonly read: ReadMessages,
  ) {}

  async onModuleInit(): Promise<void> {
    const { context } = this;
    for (const chain of context.chains.values()) {
      const { chainId } = chain;
      this.followers.subscribe(chainId, new IndexEvents(context, chain), pgInteropPorts);
      this.addLoop(relayLoop(chainId), `Interop relayer on chain ${chainId}`, new RelayMessages(context, chain));
      if (chain.gasTank)
        this.addLoop(claimLoop(chainId), `Refunds on chain ${chainId}`, new ClaimRefunds(context, chain));
      if (chain.drippie)
        this.addLoop(
          `interop:top-up:${chainId}`,
          `Top-up on chain ${chainId}`,
          new TopUp(context, chain),
          this.config.topUpIntervalMs,
        );
    }
    for (const pool of [RELAY_POOL, CLAIM_POOL])
      this.addLoop(reportsLoop(pool), 'Interop reports', new FollowReports(context, pool));
    publishInteropGauges(this.platform.meter, context, this.read.index);

    // The configuration may now sponsor more, or have another chain.
    await context.unitOfWork.run(async (tx) => {
      await tx.lockLane();
      await wakeMessages(context, tx, { chainIds: [...context.chains.keys()] });
    });
  }

  private addLoop(name: string, title: string, work: LoopSpec['work'], intervalMs = this.config.intervalMs): void {
    this.loops.add({ name, title, intervalMs, lease: { name, handoverMs: 0 }, work });
  }
}
