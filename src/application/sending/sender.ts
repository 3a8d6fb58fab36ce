import type { Address } from '../../domain/hex.js';
import { type Controls, takesWork } from '../../domain/sending/policy.js';
import type { Slot } from '../../domain/sending/slot.js';
import { Unavailable } from '../errors.js';
import { ahead, allEnded, type NextPass } from '../runtime.js';
import { inSharedSpan } from '../telemetry.js';
import { type Anticipated, AssignQueue } from './assign-queue.js';
import type { ChainSnapshot } from './chain.js';
import { CountCheck } from './count-check.js';
import { HeadWatch } from './head-watch.js';
import { reportsLoop } from './intents.js';
import { recheckCalls } from './recheck-calls.js';
import type { ControlStore } from './sender-store.js';
import { TendWallet, type TendWalletPorts } from './tend-wallet.js';
import { BlockWatch } from './watch-blocks.js';

export interface SenderContext extends TendWalletPorts {
  controls: Pick<ControlStore, 'read'>;
}

const addressesOf = ({ pool }: AssignQueue): Address[] => pool.signers.map(({ address }) => address);

/**
 * One chain's transaction sender. It keeps nothing in memory that a crash could lose. Each pass does this:
 *
 * 1. It ends the queued intents that were withdrawn or have expired.
 * 2. It looks at the chain (`HeadWatch`), and meanwhile simulates the intents that it is likely to send.
 * 3. It records what each wallet has had mined, and resends, bumps or cancels the rest (`TendWallet`).
 * 4. It gives queued intents the nonces that are free (`AssignQueue`).
 * 5. It follows the blocks that hold our transactions, until they are final or reorged out (`BlockWatch`).
 * 6. It abandons signed calls that should no longer be mined (`recheckCalls`).
 */
export class Sender {
  private recheckedAt = -Infinity;
  private readonly heads: HeadWatch;
  private readonly blocks: BlockWatch;
  private readonly queues: AssignQueue[];
  private readonly counts: CountCheck;
  private readonly context: SenderContext;

  constructor(context: SenderContext) {
    this.context = { ...context, log: context.log.child({ chainId: context.chain.chainId }) };
    this.queues = context.pools.map((pool) => new AssignQueue(pool));
    this.counts = new CountCheck(this.context);
    this.heads = new HeadWatch(this.context);
    this.blocks = new BlockWatch(this.context, () => this.wakeLanes());
  }

  async run(): Promise<NextPass> {
    const { clock } = this.context;
    const work = await this.context.intents.openWork(clock.now());
    if (work.stopped) {
      await this.context.intents.endStopped(clock.now());
      this.wakeLanes();
    }
    if (work.pools.length === 0 && !work.watching) return null;

    try {
      return await this.drive(this.queues.filter(({ pool }) => work.pools.includes(pool.name)));
    } catch (error) {
      this.heads.forget();
      if (error instanceof Unavailable) await this.context.intents.explain('unmined', 'node_unavailable', clock.now());
      this.wakeLanes();
      throw error;
    }
  }

  drain(): Promise<void> {
    return this.blocks.drain();
  }

  private async drive(queues: AssignQueue[]): Promise<NextPass> {
    const [controls, upcoming] = await Promise.all([
      this.context.controls.read(),
      Promise.all(queues.map((queue) => queue.upcoming(this.context))),
    ]);
    const { policy } = this.context;
    const context = {
      ...this.context,
      policy: { ...policy, maxFeePerGas: controls.maxFeePerGas ?? policy.maxFeePerGas },
    };
    const isAtWork = (address: Address) => takesWork(controls, address);
    const parents = controls.paused ? [] : upcoming.flat().map(({ traceparent }) => traceparent);

    const { snapshot, isNew, sending } = await inSharedSpan(context, 'relay.send', parents, async () => {
      const anticipated = queues.map((queue, at) => queue.anticipate(context, upcoming[at] ?? [], isAtWork));
      const urgent = queues.filter((_, at) => upcoming[at]?.length).flatMap(addressesOf);
      const look = await this.heads.look(urgent);
      const work = ahead(this.send(context, controls, look.snapshot, queues, anticipated));
      await Promise.allSettled([work]);
      return { ...look, sending: work };
    });
    // Blocks are followed after the urgent work, and even if that has failed.
    const needsPass = await allEnded([
      isNew ? this.blocks.follow(snapshot.head) : Promise.resolve(false),
      sending.then(({ inFlight }) => this.recheck(snapshot, inFlight)),
    ]);
    return needsPass.includes(true) ? 0 : (await sending).next();
  }

  private async send(
    context: SenderContext,
    controls: Controls,
    snapshot: ChainSnapshot,
    queues: AssignQueue[],
    anticipated: Anticipated[],
  ) {
    const addresses = new Set([
      ...(await context.slots.busyWallets(snapshot.head.number)),
      ...queues.flatMap(addressesOf),
      ...this.counts.doubtedWallets,
    ]);
    const wallets = await allEnded(
      [...addresses].map((address) => new TendWallet(context, snapshot, address).run(this.counts, controls.paused)),
    );
    if (wallets.some(({ changed }) => changed)) this.wakeLanes();
    const roomsOf = (queue: AssignQueue) =>
      wallets.map(({ room }) => room).filter(({ address }) => addressesOf(queue).includes(address));
    for (const queue of this.queues) queue.noteRooms(roomsOf(queue), (address) => takesWork(controls, address));

    const progress = [];
    for (const [at, queue] of queues.entries()) {
      const rooms = roomsOf(queue).filter(({ address }) => takesWork(controls, address));
      const made = await queue.run(context, snapshot, rooms, anticipated[at] ?? new Map<never, never>());
      if (made.changed) this.wakeLanes();
      progress.push({ ...made, canGoOn: made.backlog && made.changed && queue.hasRoom });
    }
    const inFlight = wallets.flatMap((wallet) => wallet.inFlight);
    this.heads.expect(
      inFlight,
      progress.flatMap(({ signed }) => signed),
    );
    // Full wallets must be refilled early in each block, or the next one goes out empty.
    const awaitsBlock = this.heads.isExpecting || progress.some(({ backlog }) => backlog);
    const canGoOn = progress.some((made) => made.canGoOn);
    return { inFlight, next: (): NextPass => (canGoOn ? 0 : awaitsBlock ? this.heads.nextLookInMs() : null) };
  }

  /** An abandoned call needs its no-op before the next block, so the caller starts another pass at once. */
  private async recheck({ head }: ChainSnapshot, slots: Slot[]): Promise<boolean> {
    const { clock, policy } = this.context;
    if (clock.now() - this.recheckedAt < policy.intervalMs) return false;
    this.recheckedAt = clock.now();
    return recheckCalls(this.context, head, slots);
  }

  private wakeLanes(): void {
    for (const { name } of this.context.pools) this.context.wakeups.wake(reportsLoop(name));
  }
}
