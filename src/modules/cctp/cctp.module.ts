import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Module, type OnModuleInit } from '@nestjs/common';
import type { CctpContext } from '../../application/cctp/context.js';
import { DiscoverBurns } from '../../application/cctp/discover-burns.js';
import { publishCctpGauges } from '../../application/cctp/gauges.js';
import { InspectJobs } from '../../application/cctp/inspect-jobs.js';
import { OpenJobs } from '../../application/cctp/open-jobs.js';
import { OperateJobs } from '../../application/cctp/operate-jobs.js';
import { QuoteRelay } from '../../application/cctp/quote-relay.js';
import { ReadRelays } from '../../application/cctp/read-relays.js';
import { RequestRelay } from '../../application/cctp/request-relay.js';
import { StreamEvents } from '../../application/cctp/stream-events.js';
import { Misconfigured, Unavailable } from '../../application/errors.js';
import { logProblems } from '../../application/finding.js';
import { ReadWallets } from '../../application/sending/read-wallets.js';
import type { CctpConfig } from '../../infrastructure/config/cctp-config.js';
import { diagnoseSettings } from '../../infrastructure/evm/cctp/diagnose-router.js';
import { junkJobs } from '../../infrastructure/postgres/cctp/junk-jobs.js';
import { pgCctpPorts } from '../../infrastructure/postgres/cctp/pg-cctp-stores.js';
import { EventsController } from '../../interfaces/http/cctp/events.controller.js';
import { HealthController } from '../../interfaces/http/cctp/health.controller.js';
import { QuoteController } from '../../interfaces/http/cctp/quote.controller.js';
import { RelayController } from '../../interfaces/http/cctp/relay.controller.js';
import { Loops } from '../../interfaces/jobs/loops.js';
import { useCase } from '../use-case.js';
import { createContext } from './context.js';
import { importLegacyDatabase } from './import-legacy-database.js';
import { pushLoops, relayLoops } from './loops.js';
import { ChainSender } from '../sending/chain-sender.js';
import { ChainModule, Followers } from '../chain/chain.module.js';
import { Platform } from '../platform.js';
import { retain } from '../retention.js';
import { Senders, SendingModule } from '../sending/sending.module.js';

const CONFIG = Symbol('CctpConfig');
const CONTEXT = Symbol('CctpContext');
/** A node that hangs must not hold up the start. */
const START_CHECK_MS = 2000;

@Module({
  imports: [SendingModule, ChainModule],
  controllers: [RelayController, EventsController, QuoteController, HealthController],
  providers: [
    { provide: CONFIG, inject: [Platform], useFactory: ({ config }: Platform) => config.cctp },
    {
      provide: ChainSender,
      inject: [Senders, CONFIG],
      useFactory: (senders: Senders, { ethereum }: CctpConfig) => senders.on(ethereum),
    },
    { provide: ReadWallets, inject: [ChainSender], useFactory: ({ wallets }: ChainSender) => wallets },
    { provide: CONTEXT, inject: [Platform, CONFIG, ChainSender], useFactory: createContext },
    useCase(OpenJobs, CONTEXT),
    useCase(RequestRelay, CONTEXT, OpenJobs),
    useCase(QuoteRelay, CONTEXT, OpenJobs, ReadWallets),
    useCase(StreamEvents, CONTEXT),
    useCase(ReadRelays, CONTEXT),
    useCase(InspectJobs, CONTEXT, ReadRelays),
    useCase(OperateJobs, CONTEXT),
  ],
  exports: [ReadRelays, InspectJobs, OperateJobs],
})
export class CctpModule implements OnModuleInit {
  constructor(
    @Inject(CONTEXT) private readonly context: CctpContext,
    @Inject(CONFIG) private readonly config: CctpConfig,
    private readonly ethereum: ChainSender,
    private readonly followers: Followers,
    private readonly loops: Loops,
    private readonly streams: StreamEvents,
    private readonly platform: Platform,
  ) {}

  async onModuleInit(): Promise<void> {
    await Promise.race([this.checkDeployment(), sleep(START_CHECK_MS, undefined, { ref: false })]);
    await importLegacyDatabase(this.platform, this.config.settings);
    this.discoverBurns();
    this.loops.add(...relayLoops(this.context), ...pushLoops(this.context, this.streams, this.config.webhook));
    retain(this.loops, this.platform, junkJobs(this.platform.database.manager));
    publishCctpGauges(this.platform.meter, this.context);
  }

  private discoverBurns(): void {
    const portsOn = pgCctpPorts(this.config.webhook !== null);
    for (const { chainId, cctp } of this.platform.config.chains) {
      if (cctp) this.followers.subscribe(chainId, new DiscoverBurns(this.context, cctp), portsOn);
    }
  }

  /** A wrong chain or router stops the start. A node that is down does not: work waits for it. */
  private async checkDeployment(): Promise<void> {
    try {
      await this.ethereum.verify();
      const { router, deployment, relaying, log } = this.context;
      const findings = [
        ...(await diagnoseSettings(this.ethereum.rpc, await router.variant(), { ...deployment, ...relaying })),
        ...(await this.ethereum.diagnose()),
      ];
      logProblems(log, findings);
    } catch (error) {
      if (error instanceof Misconfigured || !(error instanceof Unavailable)) throw error;
      this.context.log.warn(`Starting without an Ethereum node: ${error.message}`);
    }
  }
}
