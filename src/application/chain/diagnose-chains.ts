import { fail, ok, warn, type Finding } from '../finding.js';
import { stallOf, type Cursor } from '../../domain/chain/cursor.js';

const LAG_BLOCKS = 128;

export function diagnoseChain(name: string, chainId: number, cursor: Cursor | null, now: number): Finding {
  const subject = `Follower of ${name}`;
  if (!cursor) return ok(subject, 'has not started yet');
  if (cursor.halted) {
    const remedy = `If the node is wrong, replace it. If it is right, POST /admin/chains/${chainId}/rewind with a toBlock from before the fork.`;
    return fail(subject, `halted: ${cursor.halted}`, remedy);
  }
  const stall = stallOf(cursor, now);
  if (stall) return warn(subject, stall, 'If the service is running, check its log and the endpoints.');
  const lag = cursor.headNumber - cursor.tip.number;
  if (lag <= LAG_BLOCKS) return ok(subject, `at block ${cursor.tip.number}`);
  return warn(subject, `${lag} blocks behind its node`, 'Look for errors in the log, and add a faster endpoint.');
}
