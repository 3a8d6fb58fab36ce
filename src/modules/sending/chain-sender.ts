import { Misconfigured } from '../../application/errors.js';
import type { Finding } from '../../application/finding.js';
import { Recent } from '../../application/recent.js';
import type { Bases } from '../../application/sending/bases.js';
import type { SenderContext, WalletPool } from '../../application/sending/context.js';
import { diagnoseSender } from '../../application/sending/diagnose-sender.js';
import { publishSenderGauges } from '../../application/sending/gauges.js';
import { senderLoop } from '../../application/sending/intents.js';
import { senderMetrics } from '../../application/sending/metrics.js';
import { OperateSender } from '../../application/sending/operate-sender.js';
import { ReadWallets } from '../../application/sending/read-wallets.js';
import { Sender } from '../../application/sending/sender.js';
import { checksummed } from '../../domain/hex.js';
import type { ChainAccess } from '../../infrastructure/config/chain-config.js';
import { EvmChain } from '../../infrastructure/evm/evm-chain.js';
import { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import { PgAdminLog } from '../../infrastructure/postgres/pg-admin-log.js';
import { PgControlStore } from '../../infrastructure/postgres/sending/pg-control-store.js';
import { PgIntentQueue } from '../../infrastructure/postgres/sending/pg-intent-queue.js';
import { PgLedger } from '../../infrastructure/postgres/sending/pg-ledger.js';
import { PgSlotStore } from '../../infrastructure/postgres/sending/pg-slot-store.js';
import type { LoopSpec } from '../../interfaces/jobs/loop.js';
import { fingerprint } from '../fingerprint.js';
import type { Platform } from '../platform.js';

const YOUNG_CHAIN_BLOCKS = 256;

/** One chain's endpoints, and its sender. */
export class ChainSender {
  readonly chainId: number;
  readonly rpc: RpcPool;
  readonly chain: EvmChain;
  readonly ledger: PgLedger;
  readonly wallets: ReadWallets;
  readonly operate: OperateSender;
  private readonly context: SenderContext;

  constructor(
    { database, runtime, meter }: Platform,
    private readonly access: ChainAccess,
    bases: Bases,
  ) {
    const { chainId } = access.rpc;
    this.chainId = chainId;
    this.rpc = new RpcPool({ ...access.rpc, meter }, runtime.log);
    this.chain = new EvmChain(this.rpc, access.finality);
    this.ledger = new PgLedger(database.manager, chainId);
    this.context = {
      ...runtime,
      chain: this.chain,
      bases,
      intents: new PgIntentQueue(database, chainId),
      slots: new PgSlotStore(database, chainId),
      controls: new PgControlStore(database.manager, chainId),
      metrics: senderMetrics(meter, chainId),
      pools: [],
      policy: access.sending,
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

  sendFrom(pool: WalletPool): void {
    const taken = pool.signers.find(({ address }) => this.operate.holds(address));
    if (taken)
      throw new Misconfigured(`The key of ${checksummed(taken.address)} is in two pools on chain ${this.chainId}`);
    this.context.pools.push(pool);
    const addresses = pool.signers.map(({ address }) => checksummed(address));
    this.context.log.info(`Sending on chain ${this.chainId} from ${addresses.join(', ')}`);
  }

  loop(): LoopSpec {
    const { context } = this;
    const name = senderLoop(this.chainId);
    // While keys are being changed, replicas that hold different ones each drive their own.
    const wallets = fingerprint(context.pools.flatMap(({ signers }) => signers.map(({ address }) => address)));
    return {
      name,
      title: this.access.rpc.name ? `Sender on ${this.access.rpc.name}` : 'Sender',
      intervalMs: context.policy.intervalMs,
      lease: { name: `${name}:${wallets}`, handoverMs: 0 },
      work: new Sender(context),
    };
  }

  /** On a chain of its own, so that the first relay does not go by what was cached at the start. */
  async diagnose(): Promise<Finding[]> {
    const chain = new EvmChain(this.rpc, this.access.finality);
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
}
