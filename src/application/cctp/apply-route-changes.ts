import { isOutdatedTry, reroute, type RouteRule } from '../../domain/cctp/route.js';
import { isSameDeployment, type Transfer } from '../../domain/cctp/transfer.js';
import { transition, type TransferEvent } from '../../domain/cctp/transition.js';
import type { NextPass } from '../runtime.js';
import type { CctpContext } from './ports.js';
import { commitDecisions, type DecisionPorts } from './save-changes.js';

type Ports = DecisionPorts & Pick<CctpContext, 'transfers' | 'liveRoutes' | 'relaying' | 'serving' | 'wallets'>;

/** A hold may be stored some time after it was decided, so each pass also reads this far into the last one's span. */
const OVERLAP_MS = 60_000;

/**
 * Applies this replica's routes to what was decided under others. It runs before the sender starts, which knows nothing
 * of routes, and then every minute, because a replica with the earlier file goes on working during a rolling restart.
 *
 * - An unsigned try is taken back if its route is gone from every replica, or would no longer start it.
 * - A burn that was not allowed is examined again if it is admitted now.
 */
export class ApplyRouteChanges {
  private lastPassAt: number;

  constructor(private readonly ports: Ports) {
    this.lastPassAt = ports.clock.now();
  }

  async run(): Promise<NextPass> {
    const { transfers, clock, relaying } = this.ports;
    const now = clock.now();
    const [live, unsigned, notAllowed] = await Promise.all([
      this.ports.liveRoutes(),
      transfers.unsigned(),
      transfers.notAllowedSince(this.lastPassAt - OVERLAP_MS),
    ]);
    const decisions = [...unsigned, ...notAllowed].flatMap((before) => {
      const event = this.eventFor(before, live);
      return event ? { before, after: transition(before, event, now, relaying) } : [];
    });
    await commitDecisions(this.ports, decisions);
    this.lastPassAt = now;
    return null;
  }

  private eventFor(transfer: Transfer, live: RouteRule[]): TransferEvent | null {
    const { serving, wallets } = this.ports;
    if (!transfer.admitted) {
      const placed = reroute(transfer, serving, wallets);
      return placed.valid && placed.admitted ? { kind: 'recalled' } : null;
    }
    const isItsRoute = (route: RouteRule) => route.name === transfer.route && isSameDeployment(route, transfer);
    if (!live.some(isItsRoute)) return { kind: 'unrouted', reason: `no route is named ${transfer.route}` };
    return serving.routes.some(isItsRoute) && isOutdatedTry(transfer, serving, wallets) ? { kind: 'recalled' } : null;
  }
}
