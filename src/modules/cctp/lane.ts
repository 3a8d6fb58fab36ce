import { Inject, Module, type OnModuleInit } from '@nestjs/common';
import { ApplyRouteChanges } from '../../application/cctp/apply-route-changes.js';
import { DiscoverBurns } from '../../application/cctp/discover-burns.js';
import { publishCctpGauges } from '../../application/cctp/health.js';
import { ImportLegacyJobs } from '../../application/cctp/import-legacy-jobs.js';
import { InspectJobs } from '../../application/cctp/inspect-jobs.js';
import { OpenJobs } from '../../application/cctp/open-jobs.js';
import { OperateJobs } from '../../application/cctp/operate-jobs.js';
import type { CctpContext } from '../../application/cctp/ports.js';
import { QuoteRelay } from '../../application/cctp/quote-relay.js';
import { ReadRelays } from '../../application/cctp/read-relays.js';
import { RequestRelay } from '../../application/cctp/request-relay.js';
import { StreamEvents } from '../../application/cctp/stream-events.js';
import { messageOf, Misconfigured } from '../../application/errors.js';
import { DEFAULT_ROUTE } from '../../domain/cctp/transfer.js';
import type { CctpConfig } from '../../infrastructure/config/cctp-config.js';
import { DEFAULT_DB_PATH } from '../../infrastructure/config/variables.js';
import { JobEntity, TransferEntity } from '../../infrastructure/postgres/cctp/entities.js';
import { junkJobs, pruneClientOutbox, pruneDisplaced } from '../../infrastructure/postgres/cctp/junk-jobs.js';
import { pgCctpPorts } from '../../infrastructure/postgres/cctp/pg-cctp-stores.js';
import { PgLegacyImport } from '../../infrastructure/postgres/cctp/pg-legacy-import.js';
import { SqliteFile } from '../../infrastructure/sqlite/sqlite-file.js';
import { HealthController } from '../../interfaces/http/cctp/health.controller.js';
import { HistoryController } from '../../interfaces/http/cctp/history.controller.js';
import { JobAdminController } from '../../interfaces/http/cctp/job-admin.controller.js';
import { EventsController, RelayController } from '../../interfaces/http/cctp/relay.controller.js';
import { RouteList } from '../../interfaces/http/cctp/route-list.js';
import { RoutesController } from '../../interfaces/http/cctp/routes.controller.js';
import { WebhookAdminController } from '../../interfaces/http/cctp/webhook-admin.controller.js';
import { CctpLoops } from '../../interfaces/jobs/cctp.js';
import { Housekeeping } from '../../interfaces/jobs/housekeeping.js';
import { ChainModule, Followers } from '../chain/chain.module.js';
import type { Lane } from '../lane.js';
import { Platform } from '../platform.js';
import { provide, token, useCase } from '../provide.js';
import { Senders, SendingModule } from '../sending/sending.module.js';
import { createContext, subscribersOf, webhooksOf } from './context.js';
import { diagnoseCctp, diagnoseDiscovery } from './doctor.js';
import { checkDestinations, refuseRoutesBesideFirstRelease } from './start-checks.js';

const CONFIG = token<CctpConfig>('CctpConfig');
const CONTEXT = token<CctpContext>('CctpContext');

const MIN_DISPLACED_KEPT = 10_000;
const PRUNE_BATCH = 1000;

@Module({
  imports: [SendingModule, ChainModule],
  controllers: [RelayController, EventsController, HistoryController, RoutesController, HealthController],
  providers: [
    provide(CONFIG, [Platform], ({ config }) => {
      if (!config.cctp) throw new Error('The CCTP lane is off');
      return config.cctp;
    }),
    provide(CONTEXT, [Platform, CONFIG, Senders], createContext),
    provide(RouteList, [CONFIG], ({ settings }) => new RouteList(settings.serving.routes, settings.serving.clients)),
    provide(
      CctpLoops,
      [CONTEXT, Platform, CONFIG, StreamEvents],
      (context, platform, config, events) => new CctpLoops(context, events, webhooksOf(platform, config)),
    ),
    useCase(OpenJobs, CONTEXT),
    useCase(RequestRelay, CONTEXT, OpenJobs),
    useCase(QuoteRelay, CONTEXT, OpenJobs),
    useCase(StreamEvents, CONTEXT),
    useCase(ReadRelays, CONTEXT),
    useCase(InspectJobs, CONTEXT, ReadRelays),
    useCase(OperateJobs, CONTEXT),
  ],
  exports: [RouteList, ReadRelays, InspectJobs, OperateJobs],
})
class CctpModule implements OnModuleInit {
  constructor(
    @Inject(CONTEXT) private readonly context: CctpContext,
    @Inject(CONFIG) private readonly config: CctpConfig,
    private readonly senders: Senders,
    private readonly followers: Followers,
    private readonly housekeeping: Housekeeping,
    private readonly platform: Platform,
  ) {}

  async onModuleInit(): Promise<void> {
    const { database, meter } = this.platform;
    const { routesVersion, clients } = this.context.serving;
    if (routesVersion !== '' || clients.length > 0) await refuseRoutesBesideFirstRelease(this.platform, this.context);
    await checkDestinations(this.context, this.config, this.senders);
    await this.importLegacyDatabase();
    const routeChanges = new ApplyRouteChanges(this.context);
    await routeChanges.run();
    this.housekeeping.repeat('route-changes', routeChanges);
    const portsOn = pgCctpPorts(subscribersOf(this.config));
    for (const { route, source } of this.config.discovery) {
      this.followers.subscribe(source.chainId, new DiscoverBurns(this.context, source, route), portsOn);
    }
    // Each post of a flood pushes out an open job, so the number of those kept is capped whatever RETENTION_DAYS says.
    const kept = Math.max(this.context.limits.openJobs, MIN_DISPLACED_KEPT);
    const run = async () => ((await pruneDisplaced(database.manager, kept, PRUNE_BATCH)) < PRUNE_BATCH ? null : 0);
    this.housekeeping.prune('displaced jobs', { run });
    const tidyOutbox = () => pruneClientOutbox(database.manager, this.context.clock.now()).then(() => null);
    this.housekeeping.prune('client events', { run: tidyOutbox });
    this.housekeeping.retain(junkJobs(database.manager));
    publishCctpGauges(meter, this.context);
  }

  /** Imports the SQLite indexer's database, if there is one. A failure stops the start. */
  private async importLegacyDatabase(): Promise<void> {
    const { config, database, log } = this.platform;
    const path = config.database.sqlitePath;
    try {
      const file = SqliteFile.find(path);
      const route = this.context.serving.routes.find(({ name }) => name === DEFAULT_ROUTE);
      if (file && route) await new ImportLegacyJobs({ ...this.context, route }, new PgLegacyImport(database)).run(file);
      else if (file) log.warn({ path }, `${path} is not imported: its jobs need ROUTER_ADDRESS`);
      else if (path !== DEFAULT_DB_PATH) log.warn({ path }, `There is no database at DB_PATH (${path})`);
    } catch (error) {
      throw new Misconfigured(`Cannot import DB_PATH (${path}): ${messageOf(error)}`, { cause: error });
    }
  }
}

export const cctpLane: Lane = {
  isOn: ({ cctp }) => cctp !== null,
  sendsOn: ({ cctp }) => cctp?.destinations.map(({ access }) => access) ?? [],
  module: CctpModule,
  adminControllers: [JobAdminController, WebhookAdminController],
  entities: [JobEntity, TransferEntity],
  consoleTab: 'cctp',
  diagnose: async ({ cctp }, database) => (cctp ? diagnoseCctp(cctp, database) : []),
  diagnoseChain: ({ cctp }, chain, rpc) => diagnoseDiscovery(cctp, chain, rpc),
};
