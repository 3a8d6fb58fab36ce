import { Injectable, Module, type OnModuleDestroy } from '@nestjs/common';
import { SenderDirectory } from '../../application/sending/operate-sender.js';
import { SourceBlockCheck } from '../../application/sending/source-block-check.js';
import type { ChainAccess } from '../../infrastructure/config/chain-config.js';
import { signedBytes } from '../../infrastructure/postgres/sending/pg-slot-store.js';
import { SenderLoops } from '../../interfaces/jobs/engine-loops.js';
import { Housekeeping } from '../../interfaces/jobs/housekeeping.js';
import { Platform } from '../platform.js';
import { provide } from '../provide.js';
import { ChainSender } from './chain-sender.js';

/** Holds one sender for each chain on which a lane sends. The lanes bring their wallet pools to it. */
@Injectable()
export class Senders implements OnModuleDestroy {
  /** The senders are in the order of the lanes. An admin request that names no chain gets the first sender. */
  readonly all: ChainSender[] = [];

  constructor(platform: Platform, housekeeping: Housekeeping) {
    const { config, lanes, database, runtime } = platform;
    const sourceBlocks = new SourceBlockCheck(
      runtime.clock,
      async (id, number) => (await this.find(id)?.chain.readHash(number)) ?? null,
    );
    for (const access of lanes.flatMap((lane) => lane.sendsOn?.(config) ?? [])) {
      if (!this.find(access.rpc.chainId)) this.all.push(new ChainSender(platform, access, sourceBlocks));
    }
    housekeeping.retain(signedBytes(database.manager));
  }

  on({ rpc: { chainId } }: ChainAccess): ChainSender {
    const sender = this.find(chainId);
    if (!sender) throw new Error(`No lane lists chain ${chainId} in its sendsOn`);
    return sender;
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.all.map(({ rpc }) => rpc.close()));
  }

  private find(chainId: number): ChainSender | undefined {
    return this.all.find((sender) => sender.chainId === chainId);
  }
}

@Module({
  providers: [
    Senders,
    provide(SenderDirectory, [Senders], ({ all }) => new SenderDirectory(all)),
    provide(SenderLoops, [Senders], ({ all }) => new SenderLoops(all)),
  ],
  exports: [Senders, SenderDirectory],
})
export class SendingModule {}
