import { isOutdatedTry, reroute, type Route } from '../../domain/cctp/route.js';
import {
  DEFAULT_ROUTE,
  deliveryOf,
  hasUnsignedTry,
  isOnlyWatched,
  isSameDeployment,
  mayFallBack,
  type RelayPolicy,
  subjectOf,
  type Transfer,
  viewOf,
} from '../../domain/cctp/transfer.js';
import { transition, type TransferEvent } from '../../domain/cctp/transition.js';
import { tryOf } from '../../domain/delivery/delivery.js';
import type { IntentRequest } from '../../domain/sending/intent.js';
import { Unavailable } from '../errors.js';
import { allEnded, type NextPass } from '../runtime.js';
import { inSharedSpan, inSpan } from '../telemetry.js';
import { assess, type Relay } from './assess-transfer.js';
import { CCTP_POOL, type CctpContext, type ServedContract } from './ports.js';
import type { Foresight } from './receiver.js';
import { commitDecisions, type Decision, type DecisionPorts } from './save-changes.js';
import { attributesOf, fieldsOf } from './telemetry.js';

const BATCH = 64;
/** In each interval, this many queued tries are asked about. A long queue must not take the node from those it sends. */
const WATCHED_IN_QUEUE = 16;

type SubmitPorts = DecisionPorts &
  Pick<CctpContext, 'relaying' | 'serving' | 'wallets' | 'mayHaveOldSender'> &
  Pick<ServedContract, 'routes' | 'queue' | 'receiver' | 'gasPrices'>;

/** Hands one contract's due transfers to the sender, or holds or fails them. Those that others settled are searched. */
export class SubmitTransfers {
  private isFirstPass = true;
  private lastWatch = -Infinity;

  constructor(private readonly ports: SubmitPorts) {}

  async run(): Promise<NextPass> {
    const { queue, receiver, clock, relaying } = this.ports;
    const now = clock.now();
    // Held transfers are all rechecked on the first pass, because the limits that hold them change only at a restart.
    if (this.isFirstPass) await queue.wakeHeld(now);
    this.isFirstPass = false;

    const foresight = receiver.foresight();
    const due = await queue.due(now, BATCH);
    await this.decideAll(due, foresight);

    if (now - this.lastWatch >= relaying.intervalMs) {
      this.lastWatch = now;
      await this.decideAll(await queue.dueInQueue(now, WATCHED_IN_QUEUE), foresight);
      // A failed pass makes the loop back off, which would hold up every new transfer for as long as the node is down.
      const recalls = await this.recallFromPause(foresight, now).catch((error: unknown) => {
        if (error instanceof Unavailable) return [];
        throw error;
      });
      await commitDecisions(this.ports, recalls);
    }
    return due.length === BATCH ? 0 : null;
  }

  private async decideAll(transfers: Transfer[], foresight: Foresight): Promise<void> {
    const decide = (transfer: Transfer) => {
      // A wait is checked again and again, and its trace shows only the checks that change it.
      const parent = viewOf(transfer).waitingFor || isOnlyWatched(transfer) ? null : transfer.traceparent;
      return inSpan(this.ports, 'relay.examine', { parent, attributes: attributesOf(transfer) }, () =>
        this.decide(transfer, foresight),
      );
    };
    const decisions = await allEnded(transfers.map(decide));
    const parents = decisions.map(({ intent }) => intent?.traceparent);
    await inSharedSpan(this.ports, 'relay.enqueue', parents, () => commitDecisions(this.ports, decisions));
  }

  private async decide(before: Transfer, foresight: Foresight): Promise<Decision> {
    const { clock, relaying, receiver, serving, wallets } = this.ports;
    const after = (event: TransferEvent, transfer = before) => transition(transfer, event, clock.now(), relaying);
    let current = before;
    try {
      if (isOnlyWatched(before)) {
        if (isOutdatedTry(before, serving, wallets)) return { before, after: after({ kind: 'recalled' }) };
        const isOnlyQueued =
          hasUnsignedTry(before) && (viewOf(before).waitingFor?.code ?? 'node_unavailable') === 'node_unavailable';
        const isSettled = before.admitted && !isOnlyQueued && (await receiver.isSettled(before));
        return { before, after: after({ kind: 'watched', isSettled }) };
      }
      const placed = reroute(before, serving, wallets);
      if (!placed.valid) return { before, after: after({ kind: 'unrouted', reason: placed.reason }) };
      current = after({ kind: 'routed', ...placed });
      // A transfer that a new route has claimed for another contract stays due, for that contract's submitter.
      if (!placed.admitted || !isSameDeployment(before, current)) return { before, after: current };
      return { before, ...(await this.examine(current, placed.route, foresight)) };
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      // Anyone can read the detail, so it leaves out where the route is configured.
      const { name, origin } = this.ports.routes[0];
      const detail = name === DEFAULT_ROUTE ? error.message : error.message.replace(origin, `route ${name}`);
      return { before, after: after({ kind: 'outage', detail }, current) };
    }
  }

  private async examine(transfer: Transfer, { policy }: Route, foresight: Foresight) {
    const { clock, log } = this.ports;
    const { assessment, relay } = await assess(transfer, { ...this.ports, policy, foresight, now: clock.now() });
    const reason =
      'reason' in assessment ? assessment.reason : assessment.kind === 'ready' ? assessment.fallback : null;
    const { tries } = deliveryOf(transfer);
    log.debug({ ...fieldsOf(transfer), tries, assessment: assessment.kind, reason }, 'Examined a transfer');
    const after = transition(transfer, { kind: 'examined', assessment }, clock.now(), policy);
    return { after, intent: relay && intentFor(after, relay, policy) };
  }

  /**
   * xReserve can be paused while a try waits for gas or for a block. If mined then, the try would fall back for good.
   * The sender's rehearsals catch that, so xReserve's getters are asked only while no rehearsal is seen to succeed.
   */
  private async recallFromPause(foresight: Foresight, now: number): Promise<Decision[]> {
    const { queue, relaying, receiver } = this.ports;
    if (this.ports.routes[0].kind !== 'xreserve' || receiver.isRehearsed || relaying.fallbackHoldMs === 0) return [];
    const pausedAfter = now - relaying.fallbackHoldMs;
    const decisions: Decision[] = [];
    for (const remoteDomain of await queue.domainsInFlight(pausedAfter)) {
      const cause = await foresight.obstacleAt(remoteDomain);
      if (!cause) continue;
      for (const before of await queue.inFlightTo(remoteDomain, pausedAfter)) {
        const after = transition(before, { kind: 'fallback_foreseen', cause }, now, relaying);
        if (after === before || (viewOf(before).ethTxHash && (await receiver.isSettled(before)))) continue;
        decisions.push({ before, after });
      }
    }
    return decisions;
  }
}

function intentFor(transfer: Transfer, { expectation: expected, ...call }: Relay, policy: RelayPolicy) {
  const { state, chainId, amount, released, payers, traceparent } = transfer;
  if (state.kind !== 'sending') return undefined;
  return {
    ...call,
    ...tryOf(state.delivery, subjectOf(transfer)),
    chainId,
    pool: CCTP_POOL,
    payers,
    traceparent,
    priority: amount,
    maxGas: released ? null : policy.maxGas,
    unbudgeted: released,
    notAfter: null,
    expectation: expected && (mayFallBack(transfer, policy) ? { ...expected, ifUnmet: 'send' } : expected),
  } satisfies IntentRequest;
}
