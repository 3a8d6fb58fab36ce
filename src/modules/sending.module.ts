import { Injectable, Module, type OnModuleDestroy } from '@nestjs/common';
import type { WalletPool } from '../application/sending/context.js';
import { senderLoop } from '../application/sending/intents.js';
import { Sender } from '../application/sending/sender.js';
import { checksummed, keccak, toHex } from '../domain/hex.js';
import { EvmChain } from '../infrastructure/evm/evm-chain.js';
import { RpcPool } from '../infrastructure/evm/rpc-pool.js';
import { PgIntentQueue } from '../infrastructure/postgres/sending/pg-intent-queue.js';
import { PgSlotStore } from '../infrastructure/postgres/sending/pg-slot-store.js';
import { Loops } from '../interfaces/jobs/loops.js';
import { Platform } from './platform.js';

/** Ethereum's endpoints, and the sender to which lanes bring their wallet pools. */
@Injectable()
export class Ethereum implements OnModuleDestroy {
  readonly rpc: RpcPool;
  readonly chain: EvmChain;

  constructor(
    private readonly platform: Platform,
    private readonly loops: Loops,
  ) {
    this.rpc = new RpcPool(platform.config.ethereum.rpc, platform.log);
    this.chain = new EvmChain(this.rpc, platform.config.ethereum.finality);
  }

  sendFrom(pools: WalletPool[]): void {
    const { config, database, runtime, log } = this.platform;
    const { chain } = this;
    const policy = config.ethereum.sending;
    const stores = {
      intents: new PgIntentQueue(database, chain.chainId),
      slots: new PgSlotStore(database, chain.chainId),
    };
    const addresses = pools.flatMap(({ signers }) => signers.map(({ address }) => address));
    log.info(`Sending on chain ${chain.chainId} from ${addresses.map(checksummed).join(', ')}`);

    // While keys are being changed, replicas that hold different ones each drive their own.
    const wallets = keccak(toHex(`0x${addresses.toSorted().join('').replaceAll('0x', '')}`)).slice(2, 10);
    this.loops.add({
      name: senderLoop(chain.chainId),
      title: 'Sender',
      intervalMs: policy.intervalMs,
      lease: { name: `${senderLoop(chain.chainId)}:${wallets}`, handoverMs: 0 },
      work: new Sender({ ...runtime, ...stores, chain, pools, policy }),
    });
  }

  onModuleDestroy(): Promise<void> {
    return this.rpc.close();
  }
}

@Module({ providers: [Ethereum], exports: [Ethereum] })
export class SendingModule {}
