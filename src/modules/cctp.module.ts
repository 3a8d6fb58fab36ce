import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Module, type InjectionToken, type OnModuleInit, type Provider } from '@nestjs/common';
import { ConfirmTransfers } from '../application/cctp/confirm-transfers.js';
import {
  CONFIRM_LOOP,
  EVENTS_LOOP,
  POLL_LOOP,
  SUBMIT_LOOP,
  WEBHOOK_LOOP,
  type CctpContext,
} from '../application/cctp/context.js';
import { DeliverWebhooks } from '../application/cctp/deliver-webhooks.js';
import { DiscoverBurns } from '../application/cctp/discover-burns.js';
import { publishCctpGauges } from '../application/cctp/gauges.js';
import { InspectJobs } from '../application/cctp/inspect-jobs.js';
import { cctpMetrics } from '../application/cctp/metrics.js';
import { OpenJobs } from '../application/cctp/open-jobs.js';
import { OperateJobs } from '../application/cctp/operate-jobs.js';
import { PollAttestations } from '../application/cctp/poll-attestations.js';
import { QuoteRelay } from '../application/cctp/quote-relay.js';
import { ReadRelays } from '../application/cctp/read-relays.js';
import { RequestRelay } from '../application/cctp/request-relay.js';
import { StreamEvents } from '../application/cctp/stream-events.js';
import { SubmitTransfers } from '../application/cctp/submit-transfers.js';
import { Misconfigured, Unavailable } from '../application/errors.js';
import { logProblems } from '../application/finding.js';
import { ReadWallets } from '../application/sending/read-wallets.js';
import { RATE_MEMORY_MS } from '../domain/cctp/rate-window.js';
import { ZERO_ADDRESS } from '../domain/hex.js';
import type { CctpConfig } from '../infrastructure/config/cctp-config.js';
import { diagnoseSettings } from '../infrastructure/evm/cctp/diagnose-router.js';
import { EvmRouter } from '../infrastructure/evm/cctp/evm-router.js';
import { HttpIris } from '../infrastructure/iris/http-iris.js';
import { junkJobs } from '../infrastructure/postgres/cctp/junk-jobs.js';
import { pgCctpPorts, pgCctpStores } from '../infrastructure/postgres/cctp/pg-cctp-stores.js';
import { StandardWebhook } from '../infrastructure/standard-webhook.js';
import { EventsController } from '../interfaces/http/cctp/events.controller.js';
import { HealthController } from '../interfaces/http/cctp/health.controller.js';
import { QuoteController } from '../interfaces/http/cctp/quote.controller.js';
import { RelayController } from '../interfaces/http/cctp/relay.controller.js';
import { Loops } from '../interfaces/jobs/loops.js';
import { importLegacyDatabase } from './cctp-import.js';
import { cctpPool } from './cctp-pool.js';
import { ChainSender } from './chain-sender.js';
import { ChainModule, Followers } from './chain.module.js';
import { Platform } from './platform.js';
import { retain } from './retention.js';
import { Senders, SendingModule } from './sending.module.js';

const CONTEXT = Symbol('CctpContext');
/** A node that hangs must not hold up the start. */
const START_CHECK_MS = 2000;

const CONFIG = Symbol('CctpConfig');

async function createContext(
  { database, runtime, log, meter }: Platform,
  config: CctpConfig,
  ethereum: ChainSender,
): Promise<CctpContext> {
  const pool = await cctpPool(config);
  ethereum.sendFrom(pool);
  const addresses = {
    router: config.settings.deployment.router,
    transmitter: config.transmitter,
    caller: pool.signers[0]?.address ?? ZERO_ADDRESS,
  };
  return {
    ...runtime,
    ...config.settings,
    ...pgCctpStores(database, runtime.wakeups, config.webhook !== null),
    metrics: cctpMetrics(meter),
    ledger: ethereum.ledger,
    iris: new HttpIris(config.iris.url, config.iris.timeoutMs),
    router: new EvmRouter(ethereum.rpc, ethereum.chain, addresses, log),
  };
}

const useCase = (
  type: new (context: CctpContext, ...needs: never[]) => unknown,
  ...needs: InjectionToken[]
): Provider => ({
  provide: type,
  inject: [CONTEXT, ...needs],
  useFactory: (context: CctpContext, ...injected: never[]) => new type(context, ...injected),
});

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
    useCase(OpenJobs),
    useCase(RequestRelay, OpenJobs),
    useCase(QuoteRelay, OpenJobs, ReadWallets),
    useCase(StreamEvents),
    useCase(ReadRelays),
    useCase(InspectJobs, ReadRelays),
    useCase(OperateJobs),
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
    this.addRelayLoops();
    this.addPushLoops();
    retain(this.loops, this.platform, junkJobs(this.platform.database.manager));
    publishCctpGauges(this.platform.meter, this.context);
  }

  private discoverBurns(): void {
    const portsOn = pgCctpPorts(this.config.webhook !== null);
    for (const { chainId, cctp } of this.platform.config.chains) {
      if (cctp) this.followers.subscribe(chainId, new DiscoverBurns(this.context, cctp), portsOn);
    }
  }

  private addRelayLoops(): void {
    const { context, loops } = this;
    const { chainId, router } = context.deployment;
    loops.add({
      name: POLL_LOOP,
      title: 'Poller',
      intervalMs: context.polling.intervalMs,
      // The next holder does not know of our last requests, so it waits until they no longer count.
      lease: { name: POLL_LOOP, handoverMs: RATE_MEMORY_MS },
      work: new PollAttestations(context),
    });
    loops.add({
      name: SUBMIT_LOOP,
      title: 'Submitter',
      intervalMs: context.relaying.intervalMs,
      lease: { name: `${SUBMIT_LOOP}:${chainId}:${router}`, handoverMs: 0 },
      work: new SubmitTransfers(context),
    });
    loops.add({
      name: CONFIRM_LOOP,
      title: 'Confirmer',
      intervalMs: context.relaying.intervalMs,
      work: new ConfirmTransfers(context),
    });
  }

  private addPushLoops(): void {
    const { context, loops } = this;
    const { intervalMs } = context.polling;
    loops.add({ name: EVENTS_LOOP, title: 'Event streams', intervalMs, work: this.streams });
    const { webhook } = this.config;
    if (!webhook) return;
    const work = new DeliverWebhooks(context, new StandardWebhook(webhook));
    loops.add({
      name: WEBHOOK_LOOP,
      title: 'Webhooks',
      intervalMs,
      lease: { name: WEBHOOK_LOOP, handoverMs: 0 },
      work,
    });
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
