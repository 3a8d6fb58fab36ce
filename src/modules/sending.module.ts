import { Injectable, Module, type OnModuleDestroy } from '@nestjs/common';
import type { Finding } from '../application/finding.js';
import { Recent } from '../application/recent.js';
import type { SenderContext, WalletPool } from '../application/sending/context.js';
import { diagnoseSender } from '../application/sending/diagnose-sender.js';
import { publishSenderGauges } from '../application/sending/gauges.js';
import { senderLoop } from '../application/sending/intents.js';
import { senderMetrics } from '../application/sending/metrics.js';
import { OperateSender } from '../application/sending/operate-sender.js';
import { ReadWallets } from '../application/sending/read-wallets.js';
import { Sender } from '../application/sending/sender.js';
import { checksummed, keccak, toHex } from '../domain/hex.js';
import { EvmChain } from '../infrastructure/evm/evm-chain.js';
import { RpcPool } from '../infrastructure/evm/rpc-pool.js';
import { PgAdminLog } from '../infrastructure/postgres/pg-admin-log.js';
import { PgControlStore } from '../infrastructure/postgres/sending/pg-control-store.js';
import { PgIntentQueue } from '../infrastructure/postgres/sending/pg-intent-queue.js';
import { PgLedger } from '../infrastructure/postgres/sending/pg-ledger.js';
import { PgSlotStore } from '../infrastructure/postgres/sending/pg-slot-store.js';
import { signedBytes } from '../infrastructure/postgres/sending/signed-bytes.js';
import { Loops } from '../interfaces/jobs/loops.js';
import { Platform } from './platform.js';
import { retain } from './retention.js';

const YOUNG_CHAIN_BLOCKS = 256;

/** Ethereum's endpoints, and the sender to which lanes bring their wallet pools. */
@Injectable()
export class Ethereum implements OnModuleDestroy {
  readonly rpc: RpcPool;
  readonly chain: EvmChain;
  readonly ledger: PgLedger;
  readonly wallets: ReadWallets;
  readonly operate: OperateSender;
  private readonly context: SenderContext;

  constructor(
    { config, database, runtime, meter }: Platform,
    private readonly loops: Loops,
  ) {
    const { rpc, finality, sending: policy } = config.ethereum;
    const { chainId } = rpc;
    this.rpc = new RpcPool({ ...rpc, meter }, runtime.log);
    this.chain = new EvmChain(this.rpc, finality);
    this.ledger = new PgLedger(database.manager, chainId);
    this.context = {
      ...runtime,
      chain: this.chain,
      intents: new PgIntentQueue(database, chainId),
      slots: new PgSlotStore(database, chainId),
      controls: new PgControlStore(database.manager, chainId),
      metrics: senderMetrics(meter, chainId),
      pools: [],
      policy,
    };
    this.wallets = new ReadWallets(this.context, this.ledger);
    this.operate = new OperateSender(
      this.context,
      database.unitOfWork(runtime.wakeups, (db) => ({
        controls: new PgControlStore(db, chainId),
        adminLog: new PgAdminLog(db),
      })),
    );
    const status = new Recent(runtime.clock, 0, () => this.wallets.run());
    publishSenderGauges(meter, () => status.get(null));
  }

  sendFrom(pools: WalletPool[]): void {
    const { context } = this;
    const { chainId } = context.chain;
    context.pools = pools;
    const addresses = pools.flatMap(({ signers }) => signers.map(({ address }) => address));
    context.log.info(`Sending on chain ${chainId} from ${addresses.map(checksummed).join(', ')}`);

    // While keys are being changed, replicas that hold different ones each drive their own.
    const wallets = keccak(toHex(`0x${addresses.toSorted().join('').replaceAll('0x', '')}`)).slice(2, 10);
    this.loops.add({
      name: senderLoop(chainId),
      title: 'Sender',
      intervalMs: context.policy.intervalMs,
      lease: { name: `${senderLoop(chainId)}:${wallets}`, handoverMs: 0 },
      work: new Sender(context),
    });
  }

  /** On a chain of its own, so that the first relay does not go by what was cached at the start. */
  async diagnose(): Promise<Finding[]> {
    const chain = new EvmChain(this.rpc, 'finalized');
    return diagnoseSender(await new ReadWallets({ ...this.context, chain }, this.ledger).run());
  }

  /** Throws Misconfigured for the wrong chain, and Unavailable if no endpoint answers. */
  async verify(): Promise<void> {
    await this.rpc.verify();
    const { number } = await this.chain.head();
    if (number > YOUNG_CHAIN_BLOCKS && (await this.chain.finalNumber(number)) === null) {
      this.context.log.warn('The node has no finalized block, so nothing will become final: set FINALITY to a depth');
    }
  }

  onModuleDestroy(): Promise<void> {
    return this.rpc.close();
  }
}

@Module({
  providers: [
    Ethereum,
    { provide: ReadWallets, inject: [Ethereum], useFactory: ({ wallets }: Ethereum) => wallets },
    { provide: OperateSender, inject: [Ethereum], useFactory: ({ operate }: Ethereum) => operate },
  ],
  exports: [Ethereum, ReadWallets, OperateSender],
})
export class SendingModule {
  constructor(loops: Loops, platform: Platform) {
    retain(loops, platform, signedBytes(platform.database.manager));
  }
}
