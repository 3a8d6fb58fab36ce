import type { Diagnosis } from '../../application/diagnosis.js';
import { Misconfigured } from '../../application/errors.js';
import { publishSenderGauges, senderMetrics } from '../../application/sending/metrics.js';
import { OperateSender } from '../../application/sending/operate-sender.js';
import { diagnoseSender, ReadWallets } from '../../application/sending/read-wallets.js';
import type { SenderContext } from '../../application/sending/sender.js';
import type { WalletPool } from '../../application/sending/signer.js';
import type { SourceBlockCheck } from '../../application/sending/source-block-check.js';
import { TtlCache } from '../../application/ttl-cache.js';
import { checksummed } from '../../domain/hex.js';
import type { ChainAccess } from '../../infrastructure/config/chain-config.js';
import { EvmChain } from '../../infrastructure/evm/evm-chain.js';
import { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import { PgAdminLog } from '../../infrastructure/postgres/pg-admin-log.js';
import { PgControlStore } from '../../infrastructure/postgres/sending/pg-control-store.js';
import { PgIntentQueue } from '../../infrastructure/postgres/sending/pg-intents.js';
import { PgLedger } from '../../infrastructure/postgres/sending/pg-ledger.js';
import { PgSlotStore } from '../../infrastructure/postgres/sending/pg-slot-store.js';
import type { Platform } from '../platform.js';

/** A chain with no more blocks than this may rightly have no finalized block yet. */
const YOUNG_CHAIN_BLOCKS = 256;

/** Wires the sender of one chain to that chain's endpoints and to the database. */
export class ChainSender {
  readonly chainId: number;
  readonly name: string | undefined;
  readonly rpc: RpcPool;
  readonly chain: EvmChain;
  private readonly ledger: PgLedger;
  readonly wallets: ReadWallets;
  readonly operate: OperateSender;
  readonly context: SenderContext;

  constructor(
    { database, runtime, meter }: Platform,
    private readonly access: ChainAccess,
    sourceBlocks: SourceBlockCheck,
  ) {
    const { chainId } = access.rpc;
    this.chainId = chainId;
    this.name = access.rpc.name;
    this.rpc = new RpcPool({ ...access.rpc, ...access.senderRpc, meter }, runtime.log);
    this.chain = new EvmChain(this.rpc, access.finality);
    this.ledger = new PgLedger(database.manager);
    this.context = {
      ...runtime,
      chain: this.chain,
      sourceBlocks,
      intents: new PgIntentQueue(database, chainId),
      slots: new PgSlotStore(database, chainId),
      controls: new PgControlStore(database.manager, chainId),
      metrics: senderMetrics(meter, chainId, access.gasToken),
      pools: [],
      policy: access.sending,
    };
    this.wallets = new ReadWallets({ ...this.context, gasToken: access.gasToken }, this.ledger);
    this.operate = new OperateSender(
      this.context,
      database.unitOfWork(runtime.wakeups, (db) => ({
        controls: new PgControlStore(db, chainId),
        adminLog: new PgAdminLog(db),
      })),
    );
    const status = new TtlCache(runtime.clock, 0, () => this.wallets.run());
    publishSenderGauges(meter, () => status.get(null));
  }

  sendFrom(pool: WalletPool): void {
    const taken = pool.signers.find(({ address }) => this.operate.holds(address));
    if (taken)
      throw new Misconfigured(`The key of ${checksummed(taken.address)} is in two pools on chain ${this.chainId}`);
    this.context.pools.push(pool);
    const addresses = pool.signers.map(({ address }) => checksummed(address));
    const fields = { chainId: this.chainId, pool: pool.name, wallets: addresses };
    this.context.log.info(fields, `Sending on chain ${this.chainId} from ${addresses.join(', ')}`);
  }

  /** The sender's checks use an EvmChain of their own, so that the first relay does not use what they cached. */
  async diagnose(): Promise<Diagnosis[]> {
    const chain = new EvmChain(this.rpc, this.access.finality);
    const { gasToken } = this.access;
    return diagnoseSender(await new ReadWallets({ ...this.context, chain, gasToken }, this.ledger).run());
  }

  /** Throws Misconfigured for the wrong chain, and Unavailable if no endpoint answers. */
  async verify(): Promise<void> {
    await this.rpc.verify();
    const { number } = await this.chain.head();
    if (number > YOUNG_CHAIN_BLOCKS && (await this.chain.finalNumber(number)) === null) {
      this.context.log.warn(
        { chainId: this.chainId },
        'The node has no finalized block, so nothing will become final: set FINALITY, or the finality of the chain, to a depth',
      );
    }
  }
}
