import { Injectable, Module, type OnModuleDestroy } from '@nestjs/common';
import { type FollowerContext, followerMetrics, HISTORY_COMMITS, tipLoop } from '../../application/chain/context.js';
import { OperateChains } from '../../application/chain/operate-chains.js';
import { publishFollowerGauges, ReadChains } from '../../application/chain/read-chains.js';
import { Streams } from '../../application/chain/streams.js';
import type { Subscription } from '../../application/chain/subscription.js';
import { Turns } from '../../application/read-share.js';
import type { ChainConfig } from '../../infrastructure/config/chain-config.js';
import { EvmBlockSource } from '../../infrastructure/evm/chain/evm-block-source.js';
import { HeadFeed } from '../../infrastructure/evm/chain/head-feed.js';
import { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import {
  PgFollowerWork,
  PgProgressStore,
  PgReorgLog,
  type PortsOn,
} from '../../infrastructure/postgres/chain/pg-progress-store.js';
import { systemClock } from '../../infrastructure/system-clock.js';
import { ChainsController } from '../../interfaces/http/chain/chains.controller.js';
import { FollowerLoops } from '../../interfaces/jobs/engine-loops.js';
import { Housekeeping } from '../../interfaces/jobs/housekeeping.js';
import { Platform } from '../platform.js';
import { provide } from '../provide.js';

type Follower = FollowerContext & { unitOfWork: PgFollowerWork; pollIntervalMs: number; close(): Promise<void> };

/** Holds one follower for each chain that a lane subscribes to. The lanes bring their subscriptions to it. */
@Injectable()
export class Followers implements OnModuleDestroy {
  readonly all: Follower[];
  readonly read: ReadChains;
  private readonly historyCommits = new Turns(HISTORY_COMMITS, systemClock);

  constructor(
    private readonly platform: Platform,
    housekeeping: Housekeeping,
  ) {
    const { config, database, meter, runtime } = platform;
    const reorgs = new PgReorgLog(database.manager);
    this.all = config.chains.filter(({ isFollowed }) => isFollowed).map((chain) => this.follow(chain));
    this.read = new ReadChains(this.all, reorgs);
    if (this.all.length === 0) return;
    publishFollowerGauges(meter, runtime.clock, this.read);
    housekeeping.retain(reorgs, config.reorgRetentionDays);
  }

  /**
   * `portsOn` builds the lane's ports on the follower's transaction, so that its rows commit with the blocks. The result
   * has the keys under which the subscription's coverage is stored.
   */
  subscribe<Ports>(chainId: number, subscription: Subscription<Ports>, portsOn: PortsOn<Ports>): string[] {
    const follower = this.all.find((chain) => chain.chainId === chainId);
    follower?.streams.add(subscription);
    follower?.unitOfWork.bind(subscription, portsOn);
    return follower?.streams.keysOf(subscription) ?? [];
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.all.map((follower) => follower.close()));
  }

  private follow(chain: ChainConfig): Follower {
    const { database, meter, runtime, wakeups, log } = this.platform;
    const { chainId, name, startBlock, webSockets, pollIntervalMs } = chain;
    const rpc = new RpcPool({ ...chain.rpc, meter, priority: 'tip' }, log);
    const historyRpc = new RpcPool({ ...chain.rpc, meter, priority: 'history' }, log);
    const feed =
      webSockets.length > 0 ? new HeadFeed(webSockets, () => wakeups.wakeHere(tipLoop(chainId)), pollIntervalMs) : null;
    return {
      ...runtime,
      chainId,
      name,
      startBlock,
      pollIntervalMs,
      source: new EvmBlockSource(rpc, chain.finality, feed, log, pollIntervalMs),
      history: {
        source: new EvmBlockSource(historyRpc, chain.finality, null, log),
        readers: chain.concurrency,
        widestRange: chain.batchSize ?? Infinity,
        commits: this.historyCommits,
      },
      streams: new Streams(name, log),
      progress: new PgProgressStore(database.manager, chain),
      unitOfWork: new PgFollowerWork(database, wakeups, chain),
      metrics: followerMetrics(meter, chainId, name),
      async close() {
        feed?.close();
        await Promise.all([rpc.close(), historyRpc.close()]);
      },
    };
  }
}

@Module({
  providers: [
    Followers,
    provide(ReadChains, [Followers], ({ read }) => read),
    provide(OperateChains, [Followers], ({ all }) => new OperateChains(all)),
    provide(FollowerLoops, [Followers], ({ all }) => new FollowerLoops(all)),
  ],
  exports: [Followers, ReadChains, OperateChains],
})
export class ChainModule {}

/** The routes are a module of their own, because they exist only when there is a chain to follow. */
@Module({ imports: [ChainModule], controllers: [ChainsController], exports: [ChainModule] })
export class ChainRoutesModule {}
