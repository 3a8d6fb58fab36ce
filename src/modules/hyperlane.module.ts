import { Module, type OnModuleInit } from '@nestjs/common';
import { IndexMessages } from '../application/hyperlane/index-messages.js';
import { PgMessageStore } from '../infrastructure/postgres/hyperlane/pg-message-store.js';
import { registerDomains } from '../infrastructure/postgres/hyperlane/register-domains.js';
import { ChainModule, Followers } from './chain.module.js';
import { HyperlaneReadModule } from './hyperlane-read.module.js';
import { Platform } from './platform.js';

@Module({ imports: [ChainModule, HyperlaneReadModule] })
export class HyperlaneModule implements OnModuleInit {
  constructor(
    private readonly platform: Platform,
    private readonly followers: Followers,
  ) {}

  async onModuleInit(): Promise<void> {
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
