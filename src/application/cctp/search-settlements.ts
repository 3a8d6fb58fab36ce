import { maySearch } from '../../domain/cctp/settling.js';
import type { Transfer } from '../../domain/cctp/transfer.js';
import { transition } from '../../domain/cctp/transition.js';
import { Unavailable } from '../errors.js';
import { allEnded, type NextPass } from '../runtime.js';
import type { ServedContract } from './ports.js';
import { commitDecisions, type DecisionPorts } from './save-changes.js';
import { fieldsOf } from './telemetry.js';

/** This many settlement searches run at once. Each makes a bounded number of calls, so the loop's cost is bounded. */
const AT_ONCE = 16;

/**
 * Finds the transactions in which others have settled transfers, and checks them again until they are final.
 * It is a loop of its own, so that a search, which can take dozens of calls, never stands in front of a relay.
 */
export class SearchSettlements {
  constructor(private readonly context: DecisionPorts & Pick<ServedContract, 'routes' | 'queue' | 'receiver'>) {}

  async run(): Promise<NextPass> {
    const { queue, clock } = this.context;
    const due = await queue.dueForSearch(clock.now(), AT_ONCE);
    await allEnded(
      due.map(async (before) => commitDecisions(this.context, [{ before, after: await this.look(before) }])),
    );
    return due.length === AT_ONCE ? 0 : null;
  }

  private async look(transfer: Transfer): Promise<Transfer> {
    const { receiver, clock, log, routes } = this.context;
    // A search depends only on the chain's confirmations, which all the routes of one contract share.
    const relaying = routes[0].policy;
    try {
      const found = await receiver.findSettlement(transfer, maySearch(transfer, clock.now(), relaying));
      const fields = { ...fieldsOf(transfer), isSettled: found.settlement !== null, search: found.search };
      log.debug(fields, 'Looked for a settlement');
      return transition(transfer, { kind: 'searched', ...found }, clock.now(), relaying);
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      return transition(transfer, { kind: 'outage', detail: error.message }, clock.now(), relaying);
    }
  }
}
