import { Module, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { IndexMessages } from '../../application/hyperlane/index-messages.js';
import { IndexReader } from '../../application/hyperlane/index-reader.js';
import { PgIndexReader } from '../../infrastructure/postgres/hyperlane/pg-index-reader.js';
import { PgMessageStore } from '../../infrastructure/postgres/hyperlane/pg-message-store.js';
import { registerDomains } from '../../infrastructure/postgres/hyperlane/register-domains.js';
import { HyperlaneMessagesController } from '../../interfaces/http/hyperlane/messages.controller.js';
import { ChainModule, Followers } from '../chain/chain.module.js';
import { Platform } from '../platform.js';

@Module({
  imports: [ChainModule],
  controllers: [HyperlaneMessagesController],
  providers: [
    { provide: IndexReader, inject: [Platform], useFactory: ({ database }: Platform) => new PgIndexReader(database) },
  ],
})
export class HyperlaneModule implements OnModuleInit {
  constructor(
    private readonly platform: Platform,
    private readonly followers: Followers,
    private readonly reader: IndexReader,
    private readonly http: HttpAdapterHost,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.subscribe();
    // Imported here, so that a service without the lane never loads mercurius.
    const { serveGraphql } = await import('../../interfaces/graphql/route.js');
    await serveGraphql(this.http.httpAdapter.getInstance<FastifyInstance>(), this.reader, this.platform.log);
  }

  private async subscribe(): Promise<void> {
    const { config, database } = this.platform;
    const chains = config.chains.flatMap(({ chainId, name, hyperlane }) =>
      hyperlane ? { chainId, name, ...hyperlane } : [],
    );
    await registerDomains(database.manager, chains);
    for (const chain of chains) {
      this.followers.subscribe(chain.chainId, new IndexMessages(chain), (db) => ({
        messages: new PgMessageStore(db, chain),
      }));
    }
  }
}
