import { Injectable, Module, type OnModuleDestroy } from '@nestjs/common';
import { historyLoop, tipLoop, type FollowerContext } from '../../application/chain/context.js';
import { FillHistory } from '../../application/chain/fill-history.js';
import { FollowTip } from '../../application/chain/follow-tip.js';
import { publishFollowerGauges } from '../../application/chain/gauges.js';
import { followerMetrics } from '../../application/chain/metrics.js';
import { ReadChains } from '../../application/chain/read-chains.js';
import { RewindChain } from '../../application/chain/rewind-chain.js';
import { Streams } from '../../application/chain/streams.js';
import type { Subscription } from '../../application/chain/subscription.js';
import type { ChainConfig } from '../../infrastructure/config/chain-config.js';
import { EvmBlockSource } from '../../infrastructure/evm/chain/evm-block-source.js';
import { HeadFeed } from '../../infrastructure/evm/chain/head-feed.js';
import { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import { PgFollowerWork, type PortsOn } from '../../infrastructure/postgres/chain/pg-follower-work.js';
import { PgProgressStore } from '../../infrastructure/postgres/chain/pg-progress-store.js';
import { PgReorgLog } from '../../infrastructure/postgres/chain/pg-reorg-log.js';
import { ChainsController } from '../../interfaces/http/chain/chains.controller.js';
import { Loops } from '../../interfaces/jobs/loops.js';
import { fingerprint } from '../fingerprint.js';
import { Platform } from '../platform.js';
import { retain } from '../retention.js';

/** The tip's loop wakes it when there is a hole. */
const HISTORY_INTERVAL_MS = 1000;

type Follower = FollowerContext & { unitOfWork: PgFollowerWork; close(): Promise<void> };

/** A follower for each chain of `xrelay.yaml`, to which lanes bring their subscriptions. */
@Injectable()
export class Followers implements OnModuleDestroy {
  readonly all: Follower[];
  readonly read: ReadChains;

  constructor(
    private readonly platform: Platform,
    loops: Loops,
  ) {
    const { config, database, meter, runtime } = platform;
    const reorgs = new PgReorgLog(database.manager);
    this.all = config.chains.map((chain) => this.follow(chain, loops));
    this.read = new ReadChains(this.all, reorgs);
    if (this.all.length === 0) return;
    publishFollowerGauges(meter, runtime.clock, this.read);
    retain(loops, platform, reorgs);
  }

  subscribe<Ports>(chainId: number, subscription: Subscription<Ports>, portsOn: PortsOn<Ports>): void {
    const follower = this.all.find((chain) => chain.chainId === chainId);
    follower?.streams.add(subscription);
    follower?.unitOfWork.bind(subscription, portsOn);
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.all.map((follower) => follower.close()));
  }

  private follow(chain: ChainConfig, loops: Loops): Follower {
    const { config, database, meter, runtime, wakeups, log } = this.platform;
    const { chainId, name, startBlock, webSockets, pollIntervalMs } = chain;
    const rpc = new RpcPool({ ...chain.rpc, meter }, log);
    const feed =
      webSockets.length > 0 ? new HeadFeed(webSockets, () => wakeups.wakeHere(tipLoop(chainId)), pollIntervalMs) : null;
    const follower: Follower = {
      ...runtime,
      chainId,
      name,
      startBlock,
      source: new EvmBlockSource(rpc, chain.finality, feed, log),
      streams: new Streams(name, log),
      progress: new PgProgressStore(database.manager, chain),
      unitOfWork: new PgFollowerWork(database, wakeups, chain),
      metrics: followerMetrics(meter, chainId, name),
      close() {
        feed?.close();
        return rpc.close();
      },
    };
    // Replicas that follow the same chains share them out.
    const ids = config.chains.map((other) => String(other.chainId)).sort();
    const share = { group: `chains:${fingerprint(ids)}`, position: ids.indexOf(String(chainId)) };
    const lease = { name: tipLoop(chainId), handoverMs: 0, share };
    loops.add({
      name: tipLoop(chainId),
      title: `Follower of ${name}`,
      intervalMs: pollIntervalMs,
      lease,
      work: new FollowTip(follower),
    });
    loops.add({
      name: historyLoop(chainId),
      title: `History of ${name}`,
      intervalMs: HISTORY_INTERVAL_MS,
      lease,
      work: new FillHistory(follower),
    });
    return follower;
  }
}

@Module({
  providers: [
    Followers,
    { provide: ReadChains, inject: [Followers], useFactory: ({ read }: Followers) => read },
    { provide: RewindChain, inject: [Followers], useFactory: ({ all }: Followers) => new RewindChain(all) },
  ],
  exports: [Followers, ReadChains, RewindChain],
})
export class ChainModule {}

/** Loaded only when there is a chain to follow. */
@Module({ imports: [ChainModule], controllers: [ChainsController] })
export class ChainRoutesModule {}
