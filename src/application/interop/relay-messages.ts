import { decimal } from '../../domain/bigint.js';
import { checksummed, type Hex } from '../../domain/hex.js';
import { ofKind } from '../../domain/interop/events.js';
import { orphaned, type InteropMessage } from '../../domain/interop/message.js';
import { applyVerdict, type Verdict } from '../../domain/interop/plan-message.js';
import { amountToReserve, spendable, type TankAccount } from '../../domain/interop/tank.js';
import type { IntentRequest } from '../../domain/sending/intent.js';
import { allEnded } from '../all-ended.js';
import { messageOf } from '../errors.js';
import type { NextPass } from '../runtime.js';
import { senderLoop } from '../sending/intents.js';
import { RELAY_POOL, relayLoop, type InteropContext } from './context.js';
import { Examination, type Finding } from './examine-message.js';
import type { InteropChain } from './interop-chain.js';
import type { Change } from './report-change.js';
import { saveMessages } from './save-changes.js';
import type { Attempt, DueMessage, InteropTransaction } from './stores.js';

const BATCH = 128;

/** Hands one destination's messages to the sender, each once someone is known to pay for it. */
export class RelayMessages {
  /** By source. A pass does not wait for them, as one may need a chain that hangs. */
  private readonly batches = new Map<number, Promise<void>>();
  /** Messages whose tank is on a third chain. Their batch does not wait for them, for the same reason. */
  private readonly apart = new Map<Hex, Promise<void>>();

  constructor(
    private readonly context: InteropContext,
    private readonly destination: InteropChain,
  ) {}

  async run(): Promise<NextPass> {
    const { messages, clock } = this.context;
    for (const source of await messages.dueSources(this.destination.chainId, clock.now(), [...this.apart.keys()])) {
      if (this.batches.has(source)) continue;
      this.batches.set(source, this.inBackground(this.relayFrom(source).finally(() => this.batches.delete(source))));
    }
    return null;
  }

  async drain(): Promise<void> {
    await Promise.all(this.batches.values());
    await Promise.all(this.apart.values());
  }

  private inBackground(work: Promise<void>): Promise<void> {
    const { wakeups, log } = this.context;
    return work.then(
      () => wakeups.wake(relayLoop(this.destination.chainId)),
      (error: unknown) => log.error(`Interop relayer error: ${messageOf(error)}`),
    );
  }

  private async relayFrom(source: number): Promise<void> {
    const { context, destination, apart } = this;
    const due = await context.messages.due(source, destination.chainId, context.clock.now(), [...apart.keys()], BATCH);
    const hashes = due.flatMap(({ message: { id, parent } }) => (parent ? [id, parent] : id));
    const events = context.policy.sponsored === 'all' ? new Map<never, never>() : await context.events.about(hashes);
    const examination = new Examination(context, destination, events);

    const needs = due.map(({ message }) => examination.otherChainsOf(message).join());
    const needing = (chains: string) => due.filter((_, at) => needs[at] === chains);
    for (const group of [...new Set(needs)].filter(Boolean).map(needing)) {
      const ids = group.map(({ message }) => message.id);
      const work = this.inBackground(
        this.decide(examination, group).finally(() => ids.forEach((id) => apart.delete(id))),
      );
      for (const id of ids) apart.set(id, work);
    }
    await this.decide(examination, needing(''));
  }

  private async decide(examination: Examination, due: DueMessage[]): Promise<void> {
    if (due.length === 0) return;
    const found = await allEnded(
      due.map(async (each) => ({ seen: each.message, finding: await examination.of(each) })),
    );
    await this.context.unitOfWork.run((tx) => this.commit(tx, found));
  }

  private async commit(tx: InteropTransaction, found: { seen: InteropMessage; finding: Finding }[]): Promise<void> {
    const { context } = this;
    const now = context.clock.now();
    await tx.lockLane();
    const current = new Map(
      (await tx.messages.find(found.map(({ seen }) => seen.id))).map((message) => [message.id, message]),
    );
    // Whatever brought it back, a message whose send is gone must not be tried for ever.
    const again = found.flatMap(({ seen }) => (seen.tries > 0 || seen.relay ? seen.id : []));
    const events = again.length > 0 ? await tx.events.about(again) : null;
    const isGone = (hash: Hex) => again.includes(hash) && ofKind(events?.get(hash) ?? [], 'sent').length === 0;
    const funds = new Map<TankAccount, bigint>();
    const changes: Change<InteropMessage>[] = [];
    const requests: IntentRequest[] = [];
    const attempts: Attempt[] = [];
    for (const { seen, finding } of found) {
      const before = current.get(seen.id);
      // The follower or an operator came between. It is still due, if it should be.
      if (before?.version !== seen.version) continue;
      if (finding.kind !== 'executed' && isGone(before.id)) {
        changes.push({ before, after: orphaned(before) });
        continue;
      }
      const verdict = finding.kind === 'tank' ? await reserve(tx, finding, funds) : finding;
      const after = applyVerdict(before, verdict, context.policy, now);
      changes.push({ before, after });
      if (after.tries === before.tries) continue;
      const error = verdict.kind === 'reverted' ? verdict.reason : null;
      attempts.push({
        messageHash: after.id,
        kind: 'relay',
        number: after.tries,
        at: now,
        result: error === null ? 'queued' : 'reverted',
        txHash: null,
        error,
      });
      if (after.intent) requests.push(this.requestFor(after, after.intent.key, finding.notAfter ?? null));
    }
    await saveMessages(context, tx, changes);
    await tx.attempts.record(attempts);
    await tx.intents.submit(requests, now);
    if (requests.length > 0) tx.wakeups.wake(senderLoop(this.destination.chainId));
  }

  private requestFor(message: InteropMessage, key: string, notAfter: number | null): IntentRequest {
    const { chainId, blockNumber, blockHash } = message.emission;
    return {
      ...this.destination.relayCall(message, message.funding),
      key,
      chainId: this.destination.chainId,
      pool: RELAY_POOL,
      // Messages that keep failing must not stand before a new one.
      priority: BigInt(-message.retries),
      notAfter,
      maxGas: this.context.policy.maxGas,
      unbudgeted: false,
      basis: { chainId, blockNumber, blockHash },
    };
  }
}

/** Sets the cost aside with the first provider that has it. `funds` is what each has left within this batch. */
async function reserve(
  tx: InteropTransaction,
  { quote, accounts }: Extract<Finding, { kind: 'tank' }>,
  funds: Map<TankAccount, bigint>,
): Promise<Verdict> {
  let detail: string | null = null;
  for (const account of accounts) {
    const left = funds.get(account) ?? spendable(account, await tx.events.obligations(account));
    const amount = amountToReserve(quote, account);
    const { chainId, provider } = account;
    funds.set(account, amount <= left ? left - amount : left);
    if (amount <= left) return { kind: 'send', funding: { chainId, provider, amount: String(amount) } };
    detail ??= `${checksummed(provider)} on chain ${chainId} can spend ${decimal(left, 18)} ETH, and it needs ${decimal(amount, 18)}`;
  }
  return { kind: 'wait', code: 'tank_funds', detail };
}
