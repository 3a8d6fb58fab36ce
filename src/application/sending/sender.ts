import type { Address } from '../../domain/hex.js';
import { takesWork } from '../../domain/sending/controls.js';
import { allEnded } from '../all-ended.js';
import { Unavailable } from '../errors.js';
import type { NextPass } from '../runtime.js';
import { AssignQueue } from './assign-queue.js';
import { ChainSnapshot } from './chain-snapshot.js';
import type { SenderContext } from './context.js';
import { reportsLoop } from './intents.js';
import { TendWallet } from './tend-wallet.js';
import { watchBlocks } from './watch-blocks.js';

/** One chain's transaction sender. It keeps nothing in memory that a crash could lose. */
export class Sender {
  private snapshot: ChainSnapshot | null = null;
  private readonly queues: AssignQueue[];

  constructor(private readonly context: SenderContext) {
    this.queues = context.pools.map((pool) => new AssignQueue(pool));
  }

  async run(): Promise<NextPass> {
    const { clock } = this.context;
    const work = await this.context.intents.openWork(clock.now());
    if (work.stopped) {
      await this.context.intents.endStopped(clock.now());
      this.tellLanes();
    }
    if (work.pools.length === 0 && !work.watching) return null;

    try {
      return await this.drive(this.queues.filter(({ pool }) => work.pools.includes(pool.name)));
    } catch (error) {
      this.snapshot = null;
      if (error instanceof Unavailable) await this.context.intents.explain('unmined', 'node_unavailable', clock.now());
      this.tellLanes();
      throw error;
    }
  }

  private async drive(queues: AssignQueue[]): Promise<NextPass> {
    const controls = await this.context.controls.read();
    const { policy } = this.context;
    const context = {
      ...this.context,
      policy: { ...policy, maxFeePerGas: controls.maxFeePerGas ?? policy.maxFeePerGas },
    };
    const snapshot = await this.look();
    const addressesOf = ({ pool }: AssignQueue): Address[] => pool.signers.map(({ address }) => address);

    const addresses = new Set([
      ...(await this.context.slots.busyWallets(snapshot.head.number)),
      ...queues.flatMap(addressesOf),
    ]);
    const wallets = await allEnded([...addresses].map((address) => new TendWallet(context, snapshot, address).run()));
    if (wallets.some(({ changed }) => changed)) this.tellLanes();

    let next: NextPass = null;
    for (const queue of queues) {
      const rooms = wallets
        .map(({ room }) => room)
        .filter(({ address }) => addressesOf(queue).includes(address) && takesWork(controls, address));
      const { changed, backlog } = await queue.run(context, snapshot, rooms);
      if (changed) this.tellLanes();
      // Full wallets must be refilled early in each block, or the next one goes out empty.
      if (backlog) next = Math.min(next ?? Infinity, changed ? 0 : context.policy.intervalMs / 8);
    }
    return next;
  }

  /** A balance can change, and a block become final, with no new head in sight, so a snapshot also ages. */
  private async look(): Promise<ChainSnapshot> {
    const { chain, clock, policy } = this.context;
    const head = await chain.head();
    const last = this.snapshot;
    if (last?.head.hash === head.hash && clock.now() - last.takenAt < policy.intervalMs) return last;

    const snapshot = new ChainSnapshot(chain, head, clock.now());
    if (await watchBlocks(this.context, head)) this.tellLanes();
    return (this.snapshot = snapshot);
  }

  private tellLanes(): void {
    for (const { name } of this.context.pools) this.context.wakeups.wake(reportsLoop(name));
  }
}
