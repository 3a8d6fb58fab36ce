import { Injectable, Module, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { CutoverReader } from '../../application/hyperlane/cutover-reader.js';
import { IndexMessages } from '../../application/hyperlane/index-messages.js';
import { IndexReader } from '../../application/hyperlane/index-reader.js';
import { ReadShare } from '../../application/read-share.js';
import { signed } from '../../domain/hyperlane/message.js';
import type { Config } from '../../infrastructure/config/config.js';
import {
  copyDomains,
  domainConflict,
  registerDomains,
  registerStreams,
} from '../../infrastructure/postgres/hyperlane/pg-chain-registry.js';
import { PgIndexReader } from '../../infrastructure/postgres/hyperlane/pg-index-reader.js';
import { PgMessageStore } from '../../infrastructure/postgres/hyperlane/pg-message-store.js';
import { openNonceGaps, TendNonceGaps } from '../../infrastructure/postgres/hyperlane/pg-nonce-gaps.js';
import { PgScraper } from '../../infrastructure/postgres/hyperlane/pg-scraper.js';
import { HyperlaneMessagesController } from '../../interfaces/http/hyperlane/messages.controller.js';
import { Housekeeping } from '../../interfaces/jobs/housekeeping.js';
import { ChainModule, Followers } from '../chain/chain.module.js';
import type { Lane } from '../lane.js';
import { Platform } from '../platform.js';
import { provide } from '../provide.js';
import { diagnoseIndexedChain, diagnoseScraper } from './doctor.js';

const indexedChains = ({ chains }: Config) =>
  chains.flatMap(({ chainId, name, startBlock, hyperlane }) =>
    hyperlane ? { chainId, name, startBlock, ...hyperlane } : [],
  );

/** Holds the scraper's database while a cutover lasts, and keeps our `domain` table in step with the scraper's. */
@Injectable()
class Cutover implements OnModuleInit, OnApplicationShutdown {
  private readonly scraper: PgScraper | null;

  constructor(
    private readonly platform: Platform,
    private readonly housekeeping: Housekeeping,
  ) {
    const { config, log, meter } = platform;
    const count = meter.counter(
      'xrelay_hyperlane_scraper_failures_total',
      "Failed reads of the scraper's database",
      {},
    );
    this.scraper = config.scraperUrl === null ? null : new PgScraper(config.scraperUrl, log, () => count({}));
  }

  reader(): IndexReader {
    const { config, database, runtime } = this.platform;
    const index = new PgIndexReader(database);
    const domains = indexedChains(config).flatMap(({ domain, cutOver }) => (cutOver ? signed(domain) : []));
    return this.scraper ? new CutoverReader(index, this.scraper, domains, runtime.clock) : index;
  }

  async onModuleInit(): Promise<void> {
    const { scraper, platform } = this;
    if (!scraper) return;
    const configured = indexedChains(platform.config).map(({ domain }) => signed(domain));
    const run = async () => {
      // The scraper's reader logs its own failures, and its outage must not stop the start.
      const domains = await scraper.domains().catch(() => []);
      await copyDomains(platform.database.manager, domains, configured);
      return null;
    };
    await run();
    this.housekeeping.repeat('copy-scraper-domains', { run });
  }

  async onApplicationShutdown(): Promise<void> {
    await this.scraper?.close();
  }
}

@Module({
  imports: [ChainModule],
  controllers: [HyperlaneMessagesController],
  providers: [Cutover, provide(IndexReader, [Cutover], (cutover) => cutover.reader())],
})
class HyperlaneModule implements OnModuleInit {
  constructor(
    private readonly platform: Platform,
    private readonly followers: Followers,
    private readonly housekeeping: Housekeeping,
    private readonly reader: IndexReader,
    private readonly share: ReadShare,
    private readonly http: HttpAdapterHost,
  ) {}

  async onModuleInit(): Promise<void> {
    const { config, database, log } = this.platform;
    const chains = indexedChains(config);
    await registerDomains(database.manager, chains);
    for (const chain of chains) {
      const { chainId, name, startBlock } = chain;
      const streams = this.followers.subscribe(chainId, new IndexMessages(chain), (db) => ({
        messages: new PgMessageStore(db, chain),
      }));
      await registerStreams(database.manager, chainId, startBlock, streams);
      const conflict = await domainConflict(database.manager, chain);
      if (conflict)
        log.warn(
          { chainId, chain: name, conflict },
          'Another chain id holds this domain: check chainId and hyperlane.domain',
        );
    }
    this.watchNonceGaps();
    // The GraphQL route is imported only now, so that a service without this lane never loads mercurius.
    const { serveGraphql } = await import('../../interfaces/graphql/route.js');
    await serveGraphql(this.http.httpAdapter.getInstance<FastifyInstance>(), this.reader, this.share, log);
  }

  private watchNonceGaps(): void {
    const { config, database, meter } = this.platform;
    const help = "Gaps in the mailbox's nonces whose blocks have all been read";
    meter.gauge('xrelay_hyperlane_nonce_gaps', help, ['chain_id', 'chain'], async () => {
      const gaps = await openNonceGaps(database.manager);
      return indexedChains(config).map(({ chainId, name }) => ({
        labels: { chain_id: String(chainId), chain: name },
        value: gaps.filter((gap) => gap.chainId === chainId).length,
      }));
    });
    const chainIds = indexedChains(config).map(({ chainId }) => chainId);
    this.housekeeping.repeat('nonce-gaps', new TendNonceGaps(database.manager, chainIds));
  }
}

export const hyperlaneLane: Lane = {
  isOn: ({ chains }) => chains.some(({ hyperlane }) => hyperlane),
  module: HyperlaneModule,
  consoleTab: 'hyperlane',
  diagnose: async ({ scraperUrl }) => (scraperUrl === null ? [] : [await diagnoseScraper(scraperUrl)]),
  diagnoseChain: (_config, chain, rpc, database) => diagnoseIndexedChain(chain, rpc, database),
};
