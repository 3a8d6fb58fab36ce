import { Inject, Module, type OnModuleInit } from '@nestjs/common';
import { ClaimRefunds } from '../application/interop/claim-refunds.js';
import { CLAIM_POOL, claimLoop, RELAY_POOL, relayLoop, type InteropContext } from '../application/interop/context.js';
import { FollowReports } from '../application/interop/follow-reports.js';
import { publishInteropGauges } from '../application/interop/gauges.js';
import { IndexEvents } from '../application/interop/index-events.js';
import { interopMetrics } from '../application/interop/metrics.js';
import { OperateMessages } from '../application/interop/operate-messages.js';
import { ReadMessages } from '../application/interop/read-messages.js';
import { RelayMessages } from '../application/interop/relay-messages.js';
import { wakeMessages } from '../application/interop/save-changes.js';
import { TopUp } from '../application/interop/top-up.js';
import { reportsLoop } from '../application/sending/intents.js';
import { ZERO_ADDRESS } from '../domain/hex.js';
import type { InteropConfig } from '../infrastructure/config/chain-config.js';
import { EvmInteropChain } from '../infrastructure/evm/interop/evm-interop-chain.js';
import { explainRevert } from '../infrastructure/evm/interop/interop-abi.js';
import { pgInteropPorts } from '../infrastructure/postgres/interop/pg-interop-ports.js';
import { PgMessageIndex } from '../infrastructure/postgres/interop/pg-message-index.js';
import { InteropController } from '../interfaces/http/interop/interop.controller.js';
import type { LoopSpec } from '../interfaces/jobs/loop.js';
import { Loops } from '../interfaces/jobs/loops.js';
import { ChainModule, Followers } from './chain.module.js';
import { interopPools } from './interop-pools.js';
import { Platform } from './platform.js';
import { Senders, SendingModule } from './sending.module.js';

const CONFIG = Symbol('InteropConfig');
const CONTEXT = Symbol('InteropContext');

function createContext(
  { config, database, runtime, meter }: Platform,
  policy: InteropConfig,
  senders: Senders,
): InteropContext {
  const { relay, claim } = interopPools(policy);
  const relayWallets = relay.signers.map(({ address }) => address);
  const chains = config.chains.flatMap((chain) => {
    if (!chain.interop) return [];
    const sender = senders.on(chain);
    for (const pool of [relay, claim]) if (pool.signers.length > 0) sender.sendFrom(pool);
    return new EvmInteropChain(sender.rpc, sender.chain, chain.interop, relayWallets[0] ?? ZERO_ADDRESS);
  });
  const { events, messages, refunds } = pgInteropPorts(database.manager);
  return {
    ...runtime,
    ...{ events, messages, refunds },
    policy,
    chains: new Map(chains.map((chain) => [chain.chainId, chain])),
    relayWallets,
    claimWallets: claim.signers.map(({ address }) => address),
    unitOfWork: database.unitOfWork(runtime.wakeups, pgInteropPorts),
    metrics: interopMetrics(
      meter,
      chains.map(({ chainId }) => chainId),
    ),
    explain: explainRevert,
  };
}

@Module({
  imports: [SendingModule, ChainModule],
  controllers: [InteropController],
  providers: [
    { provide: CONFIG, inject: [Platform], useFactory: ({ config }: Platform) => config.interop },
    { provide: CONTEXT, inject: [Platform, CONFIG, Senders], useFactory: createContext },
    {
      provide: OperateMessages,
      inject: [CONTEXT],
      useFactory: (context: InteropContext) => new OperateMessages(context),
    },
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
