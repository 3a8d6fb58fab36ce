import { Injectable, Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Bases } from '../../application/sending/bases.js';
import { SenderDirectory } from '../../application/sending/sender-directory.js';
import type { ChainAccess } from '../../infrastructure/config/chain-config.js';
import { signedBytes } from '../../infrastructure/postgres/sending/signed-bytes.js';
import { Loops } from '../../interfaces/jobs/loops.js';
import { ChainSender } from './chain-sender.js';
import { Platform } from '../platform.js';
import { retain } from '../retention.js';

/** One sender for each chain, to which lanes bring their wallet pools. */
@Injectable()
export class Senders implements OnApplicationBootstrap, OnModuleDestroy {
  readonly all: ChainSender[] = [];
  private readonly bases: Bases;

  constructor(
    private readonly platform: Platform,
    private readonly loops: Loops,
  ) {
    const { config, database } = platform;
    this.bases = new Bases(
      platform.runtime.clock,
      async (id, number) => (await this.all.find(({ chainId }) => chainId === id)?.chain.readHash(number)) ?? null,
    );
    // First, so that it is the one meant where no chain is named, and its settings win if a lane shares its chain.
    if (config.cctp) this.on(config.cctp.ethereum);
    retain(loops, platform, signedBytes(database.manager));
  }

  on(access: ChainAccess): ChainSender {
    const known = this.all.find(({ chainId }) => chainId === access.rpc.chainId);
    if (known) return known;
    const sender = new ChainSender(this.platform, access, this.bases);
    this.all.push(sender);
    return sender;
  }

  /** Only now has every lane brought its pools. */
  onApplicationBootstrap(): void {
    for (const sender of this.all) this.loops.add(sender.loop());
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.all.map(({ rpc }) => rpc.close()));
  }
}

@Module({
  providers: [
    Senders,
    { provide: SenderDirectory, inject: [Senders], useFactory: ({ all }: Senders) => new SenderDirectory(all) },
  ],
  exports: [Senders, SenderDirectory],
})
export class SendingModule {}
